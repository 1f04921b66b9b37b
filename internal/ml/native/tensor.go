package native

import (
	"math"

	"github.com/edscore-go/edscore/internal/ml"
	"github.com/edscore-go/edscore/internal/ml/native/kernel"
	"github.com/edscore-go/edscore/internal/panics"
)

// tensor implements [ml.Tensor]. A vector of numbers is a matrix of one row.
type tensor struct {
	matrix  kernel.Matrix
	indices []int64
	// backend is nil for a weight, which every call shares. So an operation needs one operand that isn't a weight.
	backend *backend
	// block is the id of the arena's block that holds the values, or zero.
	block int
}

func matrixOf(t ml.Tensor) kernel.Matrix { return t.(*tensor).matrix }

func (t *tensor) Size(dim int) int {
	if dim == 0 {
		return t.matrix.Rows
	}
	return t.matrix.Columns
}

func (t *tensor) Values() []float32 {
	values := make([]float32, 0, t.matrix.Rows*t.matrix.Columns)
	if t.indices != nil {
		for _, index := range t.indices {
			values = append(values, float32(index))
		}
		return values
	}
	for i := range t.matrix.Rows {
		values = append(values, t.matrix.Row(i)...)
	}
	return values
}

func (t *tensor) Float() ml.Tensor { return t }

func (t *tensor) Dropout(d ml.Dropout) ml.Tensor {
	refuseDropout(d)
	return t
}

func refuseDropout(d ml.Dropout) {
	if d.Rate > 0 {
		panics.Fail("dropout is for training, which needs libtorch")
	}
}

func (t *tensor) Narrow(dim, start, n int) ml.Tensor {
	switch {
	case start+n > t.Size(dim):
		panics.Fail("%d entries from %d are more than the %d that there are", n, start, t.Size(dim))
	case dim == 0:
		return t.view(t.matrix.RowRange(start, n))
	case t.matrix.CanShare(start, n):
		return t.view(t.matrix.ColumnRange(start, n))
	}
	narrowed := t.backend.newTensor(t.matrix.Rows, n)
	narrowed.matrix.Fill(fromColumn(t.matrix, start))
	return narrowed
}

// view returns a tensor that shares the memory of t.
func (t *tensor) view(m kernel.Matrix) *tensor {
	if t.backend == nil {
		return &tensor{matrix: m}
	}
	return t.backend.own(tensor{matrix: m, block: t.block})
}

// fromColumn returns the columns of m from start on.
func fromColumn(m kernel.Matrix, start int) kernel.Factor {
	m.Data = m.Data[start:]
	return m.Factor()
}

func (t *tensor) Rows(index ml.Tensor) ml.Tensor {
	list := index.(*tensor)
	picked := list.backend.newTensor(len(list.indices), t.matrix.Columns)
	from, to, width := &t.matrix, &picked.matrix, kernel.Padded(t.matrix.Columns)
	for i, row := range list.indices {
		if row < 0 || row >= int64(from.Rows) {
			panics.Fail("there is no row %d among %d", row, from.Rows)
		}
		copy(to.Data[i*to.Stride:][:width], from.Data[int(row)*from.Stride:][:width])
	}
	return picked
}

// rowWork is about how many multiply-adds of a product take as long as one element of a kernel that works on rows.
const rowWork = 16

// rowwise returns a tensor of t's shape, after calling f on runs of its rows and of t's.
func (t *tensor) rowwise(f func(dst, x kernel.Matrix, first int)) *tensor {
	x := t.matrix
	result := t.backend.newTensor(x.Rows, x.Columns)
	t.backend.split(x.Rows, rowWork*x.Rows*x.Columns, func(first, end int) {
		f(result.matrix.RowRange(first, end-first), t.matrix.RowRange(first, end-first), first)
	})
	return result
}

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

func (t *tensor) Add(u ml.Tensor) ml.Tensor {
	y := t.alongside(u)
	return t.rowwise(func(dst, x kernel.Matrix, first int) { t.backend.kernels.Add(dst, x, y.RowRange(first, x.Rows)) })
}

func (t *tensor) Tanh() ml.Tensor {
	return t.each(func(x float32) float32 { return float32(math.Tanh(float64(x))) })
}

func (t *tensor) ReLU() ml.Tensor { return t.each(func(x float32) float32 { return max(x, 0) }) }

// each applies f to every value. It has no kernel, since it is taken only of one row for each sequence.
func (t *tensor) each(f func(float32) float32) ml.Tensor {
	return t.rowwise(func(dst, x kernel.Matrix, _ int) {
		for i := range x.Rows {
			out := dst.PaddedRow(i)
			for j, value := range x.PaddedRow(i) {
				out[j] = f(value)
			}
		}
	})
}

func (t *tensor) LayerNorm(n ml.LayerNorm) ml.Tensor {
	weight, bias := t.alongside(n.Weight).PaddedRow(0), t.alongside(n.Bias).PaddedRow(0)
	return t.rowwise(func(dst, x kernel.Matrix, _ int) {
		t.backend.kernels.LayerNorm(dst, x, weight, bias, float32(n.Epsilon))
	})
}

func (t *tensor) AddNorm(branch ml.Tensor, d ml.Dropout, n ml.LayerNorm) ml.Tensor {
	y := t.alongside(branch.Dropout(d))
	weight, bias := t.alongside(n.Weight).PaddedRow(0), t.alongside(n.Bias).PaddedRow(0)
	return t.rowwise(func(dst, x kernel.Matrix, first int) {
		t.backend.kernels.Add(dst, x, y.RowRange(first, x.Rows))
		t.backend.kernels.LayerNorm(dst, dst, weight, bias, float32(n.Epsilon))
	})
}

func (t *tensor) ScaleNorm(gain ml.Tensor) ml.Tensor {
	length := matrixOf(gain).Data[0]
	return t.rowwise(func(dst, x kernel.Matrix, _ int) { t.backend.kernels.ScaleNorm(dst, x, length) })
}

func (t *tensor) MatMul(u ml.Tensor) ml.Tensor {
	right := matrixOf(u)
	if right.Rows != t.matrix.Columns {
		panics.Fail("%d columns can't be multiplied by %d rows", t.matrix.Columns, right.Rows)
	}
	product := t.backend.newTensor(t.matrix.Rows, right.Columns)
	t.backend.multiply(product.matrix, t.matrix.Factor(), right)
	return product
}

// multiply sets c to a·right.
func (b *backend) multiply(c kernel.Matrix, a kernel.Factor, right kernel.Matrix) {
	b.kernels.Float.Multiply(c, kernel.Zeros(c.Rows, c.Columns), a, right, nil)
}

func (t *tensor) Linear(weight, bias ml.Tensor) ml.Tensor {
	product := t.MatMul(t.backend.transposed(matrixOf(weight)))
	if bias == nil {
		return product
	}
	return product.Add(bias)
}

func (b *backend) transposed(m kernel.Matrix) *tensor {
	t := b.newTensor(m.Columns, m.Rows)
	t.matrix.Fill(m.Factor().T())
	return t
}
