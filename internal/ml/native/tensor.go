package native

import (
	"github.com/edscore-go/edscore/internal/ml"
	"github.com/edscore-go/edscore/internal/ml/native/kernel"
	"github.com/edscore-go/edscore/internal/panics"
)

// tensor implements [ml.Tensor]. A vector of numbers is a matrix of one row.
// Each operation is followed, in the same function, by its gradient.
type tensor struct {
	matrix  kernel.Matrix
	indices []int64
	// backend is nil for a weight, which every call shares. So an operation needs one operand that isn't a weight.
	backend *backend
	// block is the id of the arena's block that holds the values, or zero.
	block int

	// tracked is set if the tensor wants a gradient, which is nil until some reaches it.
	tracked  bool
	gradient *tensor
	// room is the memory for a weight's gradient.
	room *tensor
	// A view shares the values and the gradient of a whole tensor, from a row and a column on.
	whole       *tensor
	row, column int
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

// fill is the reverse of Values.
func (t *tensor) fill(values []float32) {
	m := t.matrix
	if len(values) != m.Rows*m.Columns {
		panics.Fail("%d values don't fill %d rows of %d", len(values), m.Rows, m.Columns)
	}
	m.Fill(kernel.Factor{Data: values, RowStride: m.Columns, ColumnStride: 1})
}

func (t *tensor) Float() ml.Tensor { return t }

func (t *tensor) Detach() ml.Tensor { return t.backend.own(tensor{matrix: t.matrix, block: t.block}) }

func (t *tensor) Narrow(dim, start, n int) ml.Tensor {
	switch {
	case start+n > t.Size(dim):
		panics.Fail("%d entries from %d are more than the %d that there are", n, start, t.Size(dim))
	case n == t.Size(dim):
		return t
	case dim == 0:
		return t.view(t.matrix.RowRange(start, n), start, 0)
	case t.matrix.CanShare(start, n):
		return t.view(t.matrix.ColumnRange(start, n), 0, start)
	}
	b := t.backend
	y := b.copyColumns(t, start, n)
	if s := b.record(y, t); s != nil {
		s.backward = func(dy *tensor) {
			dx := b.newZeros(t.matrix.Rows, t.matrix.Columns)
			dx.matrix.Paste(start, n, dy.matrix.Factor())
			b.hand(t, dx)
		}
	}
	return y
}

func (t *tensor) view(m kernel.Matrix, row, column int) *tensor {
	view := tensor{matrix: m, block: t.block, tracked: t.tracked, whole: t, row: row, column: column}
	if t.backend == nil {
		return new(view)
	}
	return t.backend.own(view)
}

func (b *backend) copyColumns(t *tensor, start, n int) *tensor {
	y := b.newTensor(t.matrix.Rows, n)
	b.inRuns(y.matrix, func(r run) { r.of(y.matrix).Fill(t.matrix.Factor().From(r.first, start)) })
	return y
}

func (b *backend) Cat(dim int, tensors ...ml.Tensor) ml.Tensor {
	parts := make([]*tensor, len(tensors))
	shape := [2]int{tensors[0].Size(0), tensors[0].Size(1)}
	shape[dim] = 0
	for i, t := range tensors {
		parts[i] = t.(*tensor)
		shape[dim] += t.Size(dim)
		if t.Size(1-dim) != shape[1-dim] {
			panics.Fail("tensors of %d and %d can't be joined", shape[1-dim], t.Size(1-dim))
		}
	}
	eachPart := func(f func(part *tensor, rows run, column int)) {
		var corner [2]int
		for _, part := range parts {
			f(part, run{corner[0], part.matrix.Rows}, corner[1])
			corner[dim] += part.Size(dim)
		}
	}
	y := b.newPadded(shape[0], shape[1])
	eachPart(func(part *tensor, rows run, column int) {
		b.inRuns(part.matrix, func(r run) {
			r.of(rows.of(y.matrix)).Paste(column, part.matrix.Columns, r.of(part.matrix).Factor())
		})
	})
	if s := b.record(y, parts...); s != nil {
		s.backward = func(dy *tensor) {
			eachPart(func(part *tensor, rows run, column int) {
				if part.tracked {
					b.hand(part, b.copyColumns(&tensor{matrix: rows.of(dy.matrix)}, column, part.matrix.Columns))
				}
			})
		}
	}
	return y
}

func (t *tensor) Rows(index ml.Tensor) ml.Tensor {
	b, rows := index.(*tensor).backend, within(index, t.matrix.Rows, "row")
	y := b.newTensor(len(rows), t.matrix.Columns)
	b.inRuns(y.matrix, func(r run) {
		for i := r.first; i < r.end(); i++ {
			copy(y.matrix.PaddedRow(i), t.matrix.PaddedRow(int(rows[i])))
		}
	})
	if s := b.record(y, t); s != nil {
		s.backward = func(dy *tensor) { b.scatter(b.gradientOf(t), rows, dy.matrix) }
	}
	return y
}

// scatter adds each row of x to the listed row of sums. Each thread takes some rows of the sums.
func (b *backend) scatter(sums kernel.Matrix, rows []int64, x kernel.Matrix) {
	threads := b.count()
	b.split(threads, rowWork*x.Rows*x.Columns, func(first, end int) {
		for i, row := range rows {
			if owner := int(row) % threads; first <= owner && owner < end {
				sum := sums.RowRange(int(row), 1)
				b.kernels.Add(sum, sum, x.RowRange(i, 1))
			}
		}
	})
}

// within returns some indices, which must be below a count of things.
func within(index ml.Tensor, count int, thing string) []int64 {
	indices := index.(*tensor).indices
	for _, i := range indices {
		if i < 0 || i >= int64(count) {
			panics.Fail("there is no %s %d among %d", thing, i, count)
		}
	}
	return indices
}

func (t *tensor) Take(index ml.Tensor, rows, columns int) ml.Tensor {
	b, width := index.(*tensor).backend, t.matrix.Columns
	cells := within(index, t.matrix.Rows*width, "value")
	values := make([]float32, len(cells))
	for i, cell := range cells {
		values[i] = t.matrix.Row(int(cell) / width)[int(cell)%width]
	}
	y := b.Floats(values, rows, columns).(*tensor)
	if s := b.record(y, t); s != nil {
		s.backward = func(dy *tensor) {
			dx := b.gradientOf(t)
			for i, value := range dy.Values() {
				dx.Row(int(cells[i]) / width)[int(cells[i])%width] += value
			}
		}
	}
	return y
}
