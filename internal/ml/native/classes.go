package native

import (
	"math"
	"slices"

	"github.com/edscore-go/edscore/internal/ml"
	"github.com/edscore-go/edscore/internal/ml/native/kernel"
)

// softmax sets p to the softmax of the logits' rows, with zeros for padding.
func softmax(kernels *kernel.Set, p, logits kernel.Matrix) {
	for i := range p.Rows { // a row at a time, since a vocabulary's fills much of the cache
		copy(p.Row(i), logits.Row(i))
		mask(p.PaddedRow(i)[p.Columns:])
		kernels.Softmax(p.RowRange(i, 1), 1)
	}
	p.ClearPadding()
}

// mask gives some scores no part in a softmax.
func mask(scores []float32) {
	for j := range scores {
		scores[j] = -math.MaxFloat32
	}
}

func (t *tensor) probabilities() *tensor {
	return t.rowwise(func(dst kernel.Matrix, r run) { softmax(t.backend.kernels, dst, r.of(t.matrix)) })
}

// leastExact is a probability above those that the softmax's kernel rounds up.
const leastExact = 1e-12

// logSumExp returns log Σ exp(logits), from the probability of a class. If that is too small, it takes the likeliest.
func logSumExp(logits, probabilities []float32, class int) float64 {
	if probabilities[class] < leastExact {
		class = argMax(logits)
	}
	return float64(logits[class]) - math.Log(float64(probabilities[class]))
}

func argMax(values []float32) (best int) {
	for j, x := range values {
		if x > values[best] {
			best = j
		}
	}
	return best
}

func (t *tensor) LogSoftmax() ml.Tensor {
	b, p := t.backend, t.probabilities()
	y := b.newPadded(t.matrix.Rows, t.matrix.Columns)
	b.inRuns(y.matrix, func(r run) {
		for i := r.first; i < r.end(); i++ {
			logits, out := t.matrix.Row(i), y.matrix.Row(i)
			logSum := logSumExp(logits, p.matrix.Row(i), argMax(logits))
			for j, logit := range logits {
				out[j] = float32(float64(logit) - logSum)
			}
		}
	})
	if s := b.record(y, t); s != nil {
		s.reads(p)
		s.backward = func(dy *tensor) {
			b.inRuns(dy.matrix, func(r run) {
				for i := r.first; i < r.end(); i++ {
					dx := dy.matrix.RowRange(i, 1)
					b.kernels.Mix(dx, dx, p.matrix.RowRange(i, 1), 1, -total(dx.Row(0)))
				}
			})
			b.hand(t, dy)
		}
	}
	return y
}

func (t *tensor) CrossEntropy(index ml.Tensor) ml.Tensor {
	b, p, classes := t.backend, t.probabilities(), within(index, t.matrix.Columns, "class")
	losses := make([]float32, len(classes))
	for i, class := range classes {
		logits := t.matrix.Row(i)
		losses[i] = float32(logSumExp(logits, p.matrix.Row(i), int(class)) - float64(logits[class]))
	}
	y := b.Floats(losses, t.matrix.Rows, 1).(*tensor)
	if s := b.record(y, t); s != nil {
		s.reads(p)
		s.backward = func(dy *tensor) {
			for i, class := range classes {
				p.matrix.Row(i)[class]--
			}
			weights := dy.Values()
			b.hand(t, p.rowwise(func(dst kernel.Matrix, r run) {
				b.kernels.ScaleRows(dst, r.of(p.matrix), weights[r.first:])
			}))
		}
	}
	return y
}

func (t *tensor) ArgMax() []int {
	best := make([]int, t.matrix.Rows)
	for i := range best {
		best[i] = argMax(t.matrix.Row(i))
	}
	return best
}

func (t *tensor) Sample(draws []float32, barred []int32) ml.Tensor {
	samples := make([]int64, t.matrix.Rows)
	t.backend.eachWithScratch(len(samples), 4*rowWork*len(samples)*t.matrix.Columns, func(i int, s *scratch) {
		p := s.Matrix(1, t.matrix.Columns)
		s.Copy(p, t.matrix.RowRange(i, 1))
		for _, class := range barred {
			mask(p.Row(0)[class:][:1])
		}
		softmax(s.Set, p, p)
		for _, class := range barred {
			p.Row(0)[class] = 0
		}
		samples[i] = int64(pick(p.Row(0), float64(draws[i])))
	})
	return t.backend.Ints(samples)
}

// pick returns the first class at which the running sum passes the draw. Rounding may leave the whole sum short of the
// draw, which then picks the last class that is possible.
func pick(probabilities []float32, draw float64) (picked int) {
	for class, p := range probabilities {
		if p > 0 {
			picked = class
		}
		draw -= float64(p)
		if draw < 0 {
			break
		}
	}
	return picked
}

func (t *tensor) SetRows(index, u ml.Tensor) ml.Tensor {
	b, rows := t.backend, within(index, t.matrix.Rows, "row")
	if t.indices != nil {
		indices := slices.Clone(t.indices)
		for i, row := range rows {
			indices[row] = u.(*tensor).indices[i]
		}
		return b.Ints(indices)
	}
	y := b.newLike(t)
	b.copy(y.matrix, t.matrix)
	for i, row := range rows {
		copy(y.matrix.Row(int(row)), matrixOf(u).Row(i))
	}
	return y
}

func (t *tensor) Matches(u ml.Tensor, tolerance float64) ml.Tensor {
	values, others := t.Values(), u.Values()
	matches := make([]float32, len(values))
	for i, x := range values {
		if max(x-others[i], others[i]-x) <= float32(tolerance) {
			matches[i] = 1
		}
	}
	return t.backend.Floats(matches, len(matches), 1)
}
