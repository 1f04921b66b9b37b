package native

import (
	"math"

	"github.com/edscore-go/edscore/internal/ml"
	"github.com/edscore-go/edscore/internal/ml/native/kernel"
	"github.com/edscore-go/edscore/internal/panics"
)

// alongside returns u in the shape of t.
func (t *tensor) alongside(u ml.Tensor) kernel.Matrix {
	m := matrixOf(u)
	if m.Rows == 1 {
		m = m.Repeated(t.matrix.Rows)
	}
	if m.Rows != t.matrix.Rows || m.Columns != t.matrix.Columns {
		panics.Fail("%d rows of %d don't go with %d rows of %d", m.Rows, m.Columns, t.matrix.Rows, t.matrix.Columns)
	}
	return m
}

// rowwise returns a tensor of t's shape, after calling f on runs of its rows.
func (t *tensor) rowwise(f func(dst kernel.Matrix, r run)) *tensor {
	y := t.backend.newLike(t)
	t.backend.inRuns(y.matrix, func(r run) { f(r.of(y.matrix), r) })
	return y
}

func (t *tensor) Add(u ml.Tensor) ml.Tensor {
	b, other := t.backend, t.alongside(u)
	y := t.rowwise(func(dst kernel.Matrix, r run) { b.kernels.Add(dst, r.of(t.matrix), r.of(other)) })
	if s := b.record(y, t, u.(*tensor)); s != nil {
		s.backward = func(dy *tensor) {
			b.accumulate(u.(*tensor), dy.matrix)
			b.hand(t, dy)
		}
	}
	return y
}

// mix sets dst to p·x + q·y.
func (b *backend) mix(dst, x, y kernel.Matrix, p, q float32) {
	b.inRuns(dst, func(r run) { b.kernels.Mix(r.of(dst), r.of(x), r.of(y), p, q) })
}

func (t *tensor) gelu() ml.Tensor {
	b := t.backend
	y := t.rowwise(func(dst kernel.Matrix, r run) { b.kernels.GELU(dst, r.of(t.matrix)) })
	if s := b.record(y, t); s != nil {
		s.reads(t)
		s.backward = func(dy *tensor) {
			b.inRuns(dy.matrix, func(r run) { b.kernels.GELUGradient(r.of(dy.matrix), r.of(t.matrix)) })
			b.hand(t, dy)
		}
	}
	return y
}

func (t *tensor) Dropout(d ml.Dropout) ml.Tensor {
	if d.Rate == 0 {
		return t
	}
	b := t.backend
	drop := func(dst, x kernel.Matrix) {
		b.inRuns(dst, func(r run) {
			b.kernels.Dropout(r.of(dst), r.of(x), kernel.NewMask(d.Rate, d.Seed, r.first, x.Columns))
		})
	}
	y := b.newLike(t)
	drop(y.matrix, t.matrix)
	if s := b.record(y, t); s != nil {
		s.backward = func(dy *tensor) {
			drop(dy.matrix, dy.matrix)
			b.hand(t, dy)
		}
	}
	return y
}

// The operations below have no kernels, since they are taken only of a few values for each target.

// function is one of two numbers. It returns its value, and its slope along each of them.
type function func(x, y float64) (value, byX, byY float64)

// combine applies a function to each value of t and the one alongside it in u.
func (t *tensor) combine(u ml.Tensor, f function) ml.Tensor {
	b, other := t.backend, t.alongside(u)
	each := func(use func(i, j int, value, byX, byY float64)) {
		for i := range other.Rows {
			for j, x := range t.matrix.Row(i) {
				value, byX, byY := f(float64(x), float64(other.Row(i)[j]))
				use(i, j, value, byX, byY)
			}
		}
	}
	y := b.newPadded(other.Rows, other.Columns)
	each(func(i, j int, value, _, _ float64) { y.matrix.Row(i)[j] = float32(value) })
	if s := b.record(y, t, u.(*tensor)); s != nil {
		s.reads(t, u.(*tensor))
		s.backward = func(dy *tensor) {
			du := b.newPadded(other.Rows, other.Columns)
			each(func(i, j int, _, byX, byY float64) {
				du.matrix.Row(i)[j] = dy.matrix.Row(i)[j] * float32(byY)
				dy.matrix.Row(i)[j] *= float32(byX)
			})
			b.hand(u.(*tensor), du)
			b.hand(t, dy)
		}
	}
	return y
}

// apply is combine for a function of one number.
func (t *tensor) apply(f func(x float64) (value, slope float64)) ml.Tensor {
	return t.combine(t.Detach(), func(x, _ float64) (value, byX, byY float64) {
		value, byX = f(x)
		return value, byX, 0
	})
}

func (t *tensor) Sub(u ml.Tensor) ml.Tensor {
	return t.combine(u, func(x, y float64) (value, byX, byY float64) { return x - y, 1, -1 })
}

func (t *tensor) Mul(u ml.Tensor) ml.Tensor {
	return t.combine(u, func(x, y float64) (value, byX, byY float64) { return x * y, y, x })
}

func (t *tensor) BinaryCrossEntropy(truth ml.Tensor) ml.Tensor {
	return t.combine(truth, func(x, y float64) (value, byX, byY float64) {
		return max(x, 0) - x*y + math.Log1p(math.Exp(-math.Abs(x))), sigmoid(x) - y, -x
	})
}

func sigmoid(x float64) float64 { return 1 / (1 + math.Exp(-x)) }

func (t *tensor) Scale(factor float64) ml.Tensor {
	return t.apply(func(x float64) (value, slope float64) { return x * factor, factor })
}

func (t *tensor) Shift(term float64) ml.Tensor {
	return t.apply(func(x float64) (value, slope float64) { return x + term, 1 })
}

func (t *tensor) Exp() ml.Tensor {
	return t.apply(func(x float64) (value, slope float64) {
		value = math.Exp(x)
		return value, value
	})
}

func (t *tensor) Sqrt() ml.Tensor {
	return t.apply(func(x float64) (value, slope float64) {
		value = math.Sqrt(x)
		return value, 0.5 / value
	})
}

func (t *tensor) Sigmoid() ml.Tensor {
	return t.apply(func(x float64) (value, slope float64) {
		value = sigmoid(x)
		return value, value * (1 - value)
	})
}

func (t *tensor) Tanh() ml.Tensor {
	return t.apply(func(x float64) (value, slope float64) {
		value = math.Tanh(x)
		return value, 1 - value*value
	})
}

func (t *tensor) ReLU() ml.Tensor {
	return t.apply(func(x float64) (value, slope float64) {
		if x <= 0 {
			return 0, 0
		}
		return x, 1
	})
}

func (t *tensor) RowSums() ml.Tensor {
	b := t.backend
	y := b.newPadded(t.matrix.Rows, 1)
	for i := range t.matrix.Rows {
		y.matrix.Row(i)[0] = total(t.matrix.Row(i))
	}
	if s := b.record(y, t); s != nil {
		s.backward = func(dy *tensor) {
			dx := b.newLike(t)
			dx.matrix.Fill(kernel.Factor{Data: dy.matrix.Data, RowStride: dy.matrix.Stride})
			b.hand(t, dx)
		}
	}
	return y
}

func total(values []float32) float32 {
	var sum float64
	for _, x := range values {
		sum += float64(x)
	}
	return float32(sum)
}

func (t *tensor) Sum() ml.Tensor {
	b := t.backend
	y := b.Floats([]float32{total(t.Values())}, 1, 1).(*tensor)
	if s := b.record(y, t); s != nil {
		s.backward = func(dy *tensor) {
			b.hand(t, b.Full(float64(dy.matrix.Data[0]), t.matrix.Rows, t.matrix.Columns).(*tensor))
		}
	}
	return y
}
