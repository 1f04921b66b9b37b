package logs

import (
	"slices"
	"time"

	"github.com/edscore-go/edscore/internal/data/history"
	"github.com/edscore-go/edscore/internal/method/linear"
	"github.com/edscore-go/edscore/internal/ml"
	"github.com/edscore-go/edscore/internal/ml/nn"
	"github.com/edscore-go/edscore/pretrain"
)

// networkState is what the network for the next answer keeps of a student's interactions.
type networkState struct {
	Stream nn.Stream `json:"stream"`
	// Length is the number of interactions so far, and State is the network's state after them.
	Length int       `json:"length"`
	State  []float32 `json:"state"`
	// Began is the time of the latest interaction, and Spent the time that it took. They give the next one's idle time.
	Began time.Time     `json:"began,omitzero"`
	Spent time.Duration `json:"spent"`
}

func (s *Service) startNetwork(b ml.Backend) *networkState {
	n := &networkState{}
	var none pretrain.Sequences
	s.model.Codebook.Encode(&none, nil, 0)
	pass := nn.Predicting(b)
	cls, _ := s.next.embed(pass, none, nil, 0)
	n.State = slices.Clone(s.next.states(pass, cls, n.Stream.Continue(b, 1)).Values())
	return n
}

// advance reads some interactions, and returns the probability that each had of being right.
func (n *networkState) advance(b ml.Backend, s *Service, rows Past, priors []Prior) []float64 {
	count := len(rows)
	previous := &history.Interaction{Time: n.Began, Elapsed: &n.Spent}
	var seqs pretrain.Sequences
	s.model.Codebook.Encode(&seqs, append(Past{previous}, rows...), count)

	pass := nn.Predicting(b)
	x, _ := s.next.embed(pass, seqs, priors, n.Length)
	withoutCLS := x.Narrow(0, 1, count)
	after := s.next.states(pass, withoutCLS, n.Stream.Continue(b, count)).Values()
	width := len(n.State)
	before := slices.Concat(n.State, after[:len(after)-width])
	n.State = slices.Clone(after[len(after)-width:])
	n.Length += count
	n.Began = rows[count-1].Time.UTC()
	n.Spent = spentOn(rows[count-1])
	return probabilitiesOf(s.next.head(pass, b.Floats(before, count, width), seqs, priors))
}

// ask returns the probability that each of some exercises has, if it comes next.
func (n *networkState) ask(b ml.Backend, s *Service, asked Past, priors []Prior) []float64 {
	var seqs pretrain.Sequences
	s.model.Codebook.Encode(&seqs, asked, len(asked))
	states := b.Floats(slices.Repeat(n.State, len(asked)), len(asked), len(n.State))
	return probabilitiesOf(s.next.head(nn.Predicting(b), states, seqs, priors))
}

func probabilitiesOf(logits ml.Tensor) (probabilities []float64) {
	for _, logit := range logits.Values() {
		probabilities = append(probabilities, linear.Sigmoid(float64(logit)))
	}
	return probabilities
}
