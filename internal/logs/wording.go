package logs

import (
	"context"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/edscore-go/edscore/internal/data/history"
	"github.com/edscore-go/edscore/internal/data/richtext"
	"github.com/edscore-go/edscore/internal/ml"
	"github.com/edscore-go/edscore/internal/ml/nn"
	"github.com/edscore-go/edscore/internal/text/tokenizer"
)

// WordingName is where the weights hold the encoder that reads exercises' wordings.
const WordingName = "wording"

// Wording describes a frozen text encoder.
type Wording struct {
	BERT      nn.BERTConfig        `json:"bert"`
	Tokenizer *tokenizer.Tokenizer `json:"-"`
}

// WordingReader is such an encoder on a device.
type WordingReader struct {
	*Wording
	bert   nn.BERT
	runner ml.Runner
}

// NewReader takes the weights at a path.
func (w *Wording) NewReader(p nn.Path, runner ml.Runner) *WordingReader {
	return &WordingReader{Wording: w, bert: nn.NewBERT(p, w.BERT, 0), runner: runner}
}

// Read returns the mean state of the start of each exercise's wording. That is nil if it has none, or if the reader is.
func (r *WordingReader) Read(ctx context.Context, exercises []history.Exercise) ([][]float64, error) {
	const mostPieces, piecesAtOnce = 128, 2048
	readings := make([][]float64, len(exercises))
	if r == nil {
		return readings, nil
	}
	special := r.Tokenizer.Special()
	var texts [][]int32
	var owners []int
	for i, e := range exercises {
		if pieces := r.Tokenizer.Encode(richtext.Plain(e.Wording)); len(pieces) > 0 {
			pieces = pieces[:min(len(pieces), mostPieces, r.BERT.Positions-2)]
			texts = append(texts, slices.Concat([]int32{special.CLS}, pieces, []int32{special.SEP}))
			owners = append(owners, i)
		}
	}
	length := func(i int) int { return len(texts[i]) }
	err := ml.InParts(ctx, r.runner, len(texts), piecesAtOnce, length, func(b ml.Backend, start, end int) {
		states := RowsOf(r.states(b, texts[start:end]))
		for i := start; i < end; i++ {
			mean := make([]float64, r.BERT.Hidden)
			for _, state := range states[:length(i)] {
				floats.AddScaled(mean, 1/float64(length(i)), state)
			}
			readings[owners[i]] = mean
			states = states[length(i):]
		}
	})
	return readings, err
}

func (r *WordingReader) states(b ml.Backend, texts [][]int32) ml.Tensor {
	var ids []int64
	offsets := []int64{0}
	for _, text := range texts {
		for _, id := range text {
			ids = append(ids, int64(id))
		}
		offsets = append(offsets, int64(len(ids)))
	}
	return r.bert.Forward(nn.Predicting(b), b.Ints(ids), nil, b.Pack(offsets), nil).Float()
}

// wording returns the model's text encoder, or nil.
func (m *Model) wording() *Wording {
	if m.Curriculum == nil || m.Curriculum.Placement == nil {
		return nil
	}
	return m.Curriculum.Placement.Wording
}
