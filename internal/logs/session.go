package logs

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/edscore-go/edscore/internal/data/history"
	"github.com/edscore-go/edscore/internal/method/linear"
	"github.com/edscore-go/edscore/internal/ml"
	"github.com/edscore-go/edscore/internal/ml/nn"
	"github.com/edscore-go/edscore/internal/panics"
	"github.com/edscore-go/edscore/pretrain"
)

// ErrNoNextAnswer is the error of a model that predicts only scores.
var ErrNoNextAnswer = errors.New(
	"the model was not trained to predict the next answer; train it with next_answer: true")

// rowsAtOnce bounds the rows that a session puts through the network together.
const rowsAtOnce = 256

// Session follows one student's work as it happens. It is for one goroutine at a time.
type Session struct {
	service *Service
	counts  *AnswerCounts
	stream  nn.Stream
	// length is the number of interactions so far, and state is the network's state after them.
	length int
	state  []float32
	// previous has the times of the latest interaction, from which the next one's idle time is derived.
	previous Past
	// siblings finds the rows that only copy another. given has the chances of the rows since the latest occasion
	// began, the first of which was row number first.
	siblings Siblings
	given    []float64
	first    int
}

// NewSession returns the session of a student who has done nothing yet.
func (s *Service) NewSession(ctx context.Context) (*Session, error) {
	if s.next == nil {
		return nil, ErrNoNextAnswer
	}
	session := &Session{service: s, counts: NewAnswerCounts()}
	var none pretrain.Sequences
	s.model.Codebook.Encode(&none, nil, 0)
	err := s.device.Do(ctx, func(b ml.Backend) {
		pass := nn.Predicting(b)
		cls, _ := s.next.embed(pass, none, nil, 0)
		session.state = slices.Clone(s.next.states(pass, cls, session.stream.Continue(b, 1)).Values())
	})
	if err != nil {
		return nil, err
	}
	return session, nil
}

// Add takes interactions in the order in which they happened. For each, it returns the probability that it would be
// right, from the earlier ones alone. If it fails, it has taken as many as it returns probabilities for.
func (s *Session) Add(ctx context.Context, interactions ...history.Interaction) (chances []float64, err error) {
	for i := range interactions {
		if err := history.CheckInteraction(&interactions[i]); err != nil {
			return nil, fmt.Errorf("interaction %d: %w", i+1, err)
		}
	}
	for some := range slices.Chunk(interactions, rowsAtOnce) {
		err := s.service.device.Do(ctx, func(b ml.Backend) { chances = append(chances, s.take(b, some)...) })
		if err != nil {
			return chances, err
		}
	}
	return chances, nil
}

// take is [Session.advance] for rows of which some may be copies. A copy gets the probability of its original.
func (s *Session) take(b ml.Backend, rows []history.Interaction) []float64 {
	m := s.service.model
	var originals []history.Interaction
	siblings := make([]Sibling, len(rows))
	for i := range rows {
		row := m.Codebook.respell(&rows[i])
		siblings[i] = s.siblings.Add(row)
		if !m.Next.Copies.Includes(siblings[i]) {
			originals = append(originals, *row)
		}
	}
	var fresh []float64
	if len(originals) > 0 {
		fresh = s.advance(b, originals)
	}
	for _, sibling := range siblings {
		if m.Next.Copies.Includes(sibling) {
			s.given = append(s.given, s.given[sibling.Index-s.first])
		} else {
			s.given = append(s.given, fresh[0])
			fresh = fresh[1:]
		}
	}
	chances := slices.Clone(s.given[len(s.given)-len(rows):])
	s.given = s.given[s.siblings.began-s.first:]
	s.first = s.siblings.began
	return chances
}

// advance adds some interactions to the session, and returns the probability that each had of being right.
func (s *Session) advance(b ml.Backend, interactions []history.Interaction) []float64 {
	count := len(interactions)
	past := s.previous
	priors := make([]Prior, count)
	for i, row := range interactions {
		priors[i] = s.prior(&row)
		s.counts.Add(&row)
		past = append(past, &row)
	}
	var seqs pretrain.Sequences
	s.service.model.Codebook.Encode(&seqs, past, count)

	network := s.service.next
	pass := nn.Predicting(b)
	x, _ := network.embed(pass, seqs, priors, s.length)
	withoutCLS := x.Narrow(0, 1, count)
	after := network.states(pass, withoutCLS, s.stream.Continue(b, count)).Values()
	width := len(s.state)
	before := slices.Concat(s.state, after[:len(after)-width])
	s.state = slices.Clone(after[len(after)-width:])
	s.length += count
	s.previous = Past{timesOf(interactions[count-1])}
	return probabilitiesOf(network.head(pass, b.Floats(before, count, width), seqs, priors))
}

// prior applies the regression to a row. It first fills in the row's part, if that is missing.
func (s *Session) prior(row *history.Interaction) Prior {
	next := s.service.model.Next
	next.FillPart(row)
	terms := s.counts.Terms(nil, row.Exercise, row.Part)
	return NewPrior(next.Logit(terms), Credit(row))
}

func probabilitiesOf(logits ml.Tensor) (probabilities []float64) {
	for _, logit := range logits.Values() {
		probabilities = append(probabilities, linear.Sigmoid(float64(logit)))
	}
	return probabilities
}

// timesOf copies what [Past.inactive] reads of the row before, since the caller may use its memory again.
func timesOf(row history.Interaction) *history.Interaction {
	times := &history.Interaction{Time: row.Time}
	if row.Elapsed != nil {
		times.Elapsed = new(*row.Elapsed)
	}
	if row.Explanation != nil {
		times.Explanation = new(*row.Explanation)
	}
	return times
}

// Chances returns the probability that the student gets each candidate right, if it comes next.
// Only a candidate's Exercise and Part are read, and the session stays as it is.
func (s *Session) Chances(ctx context.Context, candidates ...history.Interaction) (chances []float64, err error) {
	defer panics.Recover(&err)
	for chunk := range slices.Chunk(candidates, rowsAtOnce) {
		var asked Past
		var priors []Prior
		for _, candidate := range chunk {
			raw := history.Interaction{Exercise: candidate.Exercise, Part: candidate.Part}
			row := s.service.model.Codebook.respell(&raw)
			priors = append(priors, s.prior(row))
			asked = append(asked, row)
		}
		var seqs pretrain.Sequences
		s.service.model.Codebook.Encode(&seqs, asked, len(asked))
		err := s.service.device.Do(ctx, func(b ml.Backend) {
			states := b.Floats(slices.Repeat(s.state, len(asked)), len(asked), len(s.state))
			logits := s.service.next.head(nn.Predicting(b), states, seqs, priors)
			chances = append(chances, probabilitiesOf(logits)...)
		})
		if err != nil {
			return nil, err
		}
	}
	return chances, nil
}

// Mastery returns, for each part, the student's mean chance on its commonest exercises.
func (s *Session) Mastery(ctx context.Context) (map[string]float64, error) {
	samples := s.service.model.Next.Samples
	var candidates []history.Interaction
	for _, part := range slices.Sorted(maps.Keys(samples)) {
		for _, exercise := range samples[part] {
			candidates = append(candidates, history.Interaction{Exercise: exercise, Part: part})
		}
	}
	chances, err := s.Chances(ctx, candidates...)
	if err != nil {
		return nil, err
	}
	mastery := map[string]float64{}
	for i, c := range candidates {
		mastery[c.Part] += chances[i] / float64(len(samples[c.Part]))
	}
	return mastery, nil
}
