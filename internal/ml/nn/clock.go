package nn

import (
	"math"

	"github.com/edscore-go/edscore/internal/ml"
	"github.com/edscore-go/edscore/pretrain"
)

// Four things are read of when an interaction was. Each is scaled onto 0 to 1, and shared between the two nearest of
// some evenly spaced knots. So its embedding is a broken line, which can take any shape.
const (
	knots       = 12
	whenColumns = 4 * knots
)

// when describes each row by its age, its time, the moment of asking, and the number of rows after it.
// The row of cls is left at zero.
func (f Framing) when(s pretrain.Sequences, rows int) []float32 {
	const (
		// Ages are on a logarithmic scale from about this share of the span upward.
		finestAge = 1.0 / 128
		// Times run to this many spans.
		latest = 1.25
	)
	span := f.Schema.Span
	values := make([]float32, rows*whenColumns)
	for i := range s.Len() {
		start, end := s.Span(i)
		for at := start; at < end; at++ {
			time := float64(s.Stamps[at].Time) / span
			age := float64(s.Stamps[at].Age) / span
			row := values[whenColumns*f.Row(i, at):]
			spread(row[:knots], math.Log1p(age/finestAge)/math.Log1p(latest/finestAge))
			spread(row[knots:2*knots], time/latest)
			spread(row[2*knots:3*knots], (time+age)/latest)
			spread(row[3*knots:4*knots], math.Log(float64(end-at))/math.Log1p(float64(f.Schema.MaxLength)))
		}
	}
	return values
}

// spread shares 1 between the two knots that are nearest to x.
func spread(weights []float32, x float64) {
	place := min(max(x, 0), 1) * (knots - 1)
	below := min(int(place), knots-2)
	weights[below+1] = float32(place) - float32(below)
	weights[below] = 1 - weights[below+1]
}

// Clock is what an encoder needs to read times. It embeds when each interaction was, and it counts: a tower's pooled
// state is a mean, which hides how much a student did.
type Clock struct {
	table   ml.Tensor
	detect  ml.Linear
	combine FeedForward
}

// NewClock makes one for a tower.
func NewClock(p Path, s TowerSpec) *Clock {
	return &Clock{
		table:   p.Weight("table", Normal(0.1), whenColumns, s.Embedding),
		detect:  NewLinear(p.Sub("detect"), s.Embedding, s.FeedForward),
		combine: NewFeedForward(p.Sub("combine"), s.FeedForward, s.FeedForward, s.Hidden, s.Dropout),
	}
}

// Embed returns what to add to each row's embedding.
func (c *Clock) Embed(in Input) ml.Tensor { return in.When.MatMul(c.table).Float() }

// Count returns what to add to each sequence's pooled state. It counts the rows of some learned kinds.
func (c *Clock) Count(pass *Pass, embedded ml.Tensor, seqs ml.Packing) ml.Tensor {
	counts := seqs.Sum(c.detect.Forward(embedded).Float().ReLU())
	damped := counts.Shift(1).Sqrt().Sqrt().Shift(-1) // This grows about as a logarithm does.
	return c.combine.Forward(pass, damped).Float()
}
