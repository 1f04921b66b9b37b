package native

import (
	"math"

	"github.com/edscore-go/edscore/internal/ml"
	"github.com/edscore-go/edscore/internal/ml/native/kernel"
)

// normRows is the number of rows whose parts of a LayerNorm's gradients are added up together. It is fixed, so that the
// sums are the same on any number of threads.
const normRows = 32

func (t *tensor) LayerNorm(n ml.LayerNorm) ml.Tensor {
	b, x, epsilon := t.backend, t.matrix, float32(n.Epsilon)
	weight, bias := t.alongside(n.Weight).PaddedRow(0), t.alongside(n.Bias).PaddedRow(0)
	y := t.rowwise(func(dst kernel.Matrix, r run) { b.kernels.LayerNorm(dst, r.of(x), weight, bias, epsilon) })
	if s := b.record(y, t, n.Weight.(*tensor), n.Bias.(*tensor)); s != nil {
		s.reads(t)
		s.backward = func(dy *tensor) {
			blocks := (x.Rows + normRows - 1) / normRows
			dWeight, dBias := b.newZeros(blocks, x.Columns).matrix, b.newZeros(blocks, x.Columns).matrix
			b.split(blocks, 2*rowWork*x.Rows*x.Columns, func(first, end int) {
				for i := first; i < end; i++ {
					r := run{i * normRows, min(normRows, x.Rows-i*normRows)}
					dx := r.of(dy.matrix)
					b.kernels.LayerNormGradient(dx, r.of(x), weight, dWeight.PaddedRow(i), dBias.PaddedRow(i), epsilon)
					dx.ClearPadding()
				}
			})
			b.accumulate(n.Weight.(*tensor), dWeight)
			b.accumulate(n.Bias.(*tensor), dBias)
			b.hand(t, dy)
		}
	}
	return y
}

func (t *tensor) AddNorm(branch ml.Tensor, d ml.Dropout, n ml.LayerNorm) ml.Tensor {
	return t.Add(branch.Dropout(d)).LayerNorm(n)
}

func (t *tensor) ScaleNorm(gain ml.Tensor) ml.Tensor {
	b, x, g := t.backend, t.matrix, matrixOf(gain).Data[0]
	y := t.rowwise(func(dst kernel.Matrix, r run) { b.kernels.ScaleNorm(dst, r.of(x), g) })
	if s := b.record(y, t, gain.(*tensor)); s != nil {
		s.reads(t, gain.(*tensor))
		s.backward = func(dy *tensor) {
			squares, along := b.Matrix(1, x.Rows).Row(0), b.Matrix(1, x.Rows).Row(0)
			b.inRuns(x, func(r run) {
				b.kernels.Dots(squares[r.first:], r.of(x), r.of(x))
				b.kernels.Dots(along[r.first:], r.of(x), r.of(dy.matrix))
				// The part of dy that lies along a row goes to the gain, and the rest to the row.
				for i := r.first; i < r.end(); i++ {
					length := float32(max(math.Sqrt(float64(squares[i])), kernel.LeastLength))
					along[i] /= length
					dx := dy.matrix.RowRange(i, 1)
					b.kernels.Mix(dx, dx, x.RowRange(i, 1), g/length, -g*along[i]/(length*length))
				}
			})
			b.hand(gain.(*tensor), b.Full(float64(total(along)), 1, 1).(*tensor))
			b.hand(t, dy)
		}
	}
	return y
}
