package answers

import (
	"context"
	"slices"

	"golang.org/x/text/unicode/norm"

	"github.com/edscore-go/edscore/internal/answers/ideas"
	"github.com/edscore-go/edscore/internal/ml"
	"github.com/edscore-go/edscore/internal/ml/nn"
)

const (
	// MostPieces is the length up to which an answer is read whole for its ideas. It bounds what an answer can cost.
	MostPieces = 8192
	// longestWindow is the most word pieces that the encoder reads together. Attention over more costs much, and an
	// idea needs only its neighbours.
	longestWindow = 254
	// piecesHeld bounds the word pieces whose states are held at once.
	piecesHeld = 2 * ideas.EnoughPieces
)

// Ideas is those of one question, in the states of one of the model's encoders.
type Ideas struct {
	Encoder    int `json:"encoder"`
	*ideas.Set `json:"-"`
}

// Reader is a frozen encoder, as ideas read answers with it.
type Reader struct {
	Model    *Model
	Network  Network
	Runner   ml.Runner
	PartSize int
}

// Pieces returns the word pieces of a text that is read alone.
func (m *Model) Pieces(text string) []int32 { return m.Tokenizer.Encode(norm.NFC.String(tidy(text))) }

// States returns those of some answers, given their word pieces. A long answer is read in windows of equal length.
func (r Reader) States(ctx context.Context, answers [][]int32) ([]ideas.States, error) {
	special := r.Model.Tokenizer.Special()
	width := r.Model.BERT.Hidden
	states := make([]ideas.States, len(answers))
	var windows []Sequence
	var targets [][]float32
	for i, pieces := range answers {
		pieces = pieces[:min(len(pieces), MostPieces)]
		states[i] = make(ideas.States, len(pieces)*width)
		rest := states[i]
		for _, window := range CutEvenly(pieces, min(longestWindow, r.Model.MaxLength-2)) {
			windows = append(windows, Sequence{IDs: slices.Concat([]int32{special.CLS}, window, []int32{special.SEP})})
			targets = append(targets, rest[:len(window)*width])
			rest = rest[len(window)*width:]
		}
	}

	length := func(i int) int { return len(windows[i].IDs) }
	err := ml.InParts(ctx, r.Runner, len(windows), r.PartSize, length, func(b ml.Backend, start, end int) {
		values := r.Network.states(nn.Predicting(b), windows[start:end]).Values()
		for i := start; i < end; i++ {
			copy(targets[i], values[width:]) // That leaves out [CLS] and [SEP].
			values = values[length(i)*width:]
		}
	})
	return states, err
}

// CutEvenly divides some word pieces into as few windows as hold them, all of about the same length.
func CutEvenly(ids []int32, window int) (windows [][]int32) {
	count := (len(ids) + window - 1) / window
	for i := range count {
		windows = append(windows, ids[i*len(ids)/count:(i+1)*len(ids)/count])
	}
	return windows
}

// Fill sets the ideas of some answers to one question. Answers that are the same, as for a rubric, are read once.
func (r Reader) Fill(ctx context.Context, set *ideas.Set, batch []*Encoded) error {
	var distinct [][]int32
	places := map[string]int{}
	for _, e := range batch {
		if _, ok := places[e.Text]; !ok {
			places[e.Text] = len(distinct)
			distinct = append(distinct, e.pieces)
		}
	}
	var features [][]float32
	for _, chunk := range ml.Chunks(len(distinct), piecesHeld, func(i int) int { return len(distinct[i]) }) {
		states, err := r.States(ctx, distinct[chunk[0]:chunk[1]])
		if err != nil {
			return err
		}
		own, err := set.Features(ctx, r.Runner, states)
		if err != nil {
			return err
		}
		features = append(features, own...)
	}
	for _, e := range batch {
		e.Ideas = features[places[e.Text]]
	}
	return nil
}
