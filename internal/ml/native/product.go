package native

import (
	"github.com/edscore-go/edscore/internal/ml"
	"github.com/edscore-go/edscore/internal/ml/native/kernel"
	"github.com/edscore-go/edscore/internal/panics"
)

// factor is one side of a product.
type factor struct {
	kernel.Factor
	rows, columns int
}

func of(m kernel.Matrix) factor { return factor{m.Factor(), m.Rows, m.Columns} }

// T returns the transposed factor.
func (f factor) T() factor { return factor{f.Factor.T(), f.columns, f.rows} }

// part returns some rows and columns, each from the start of a group.
func (f factor) part(row, rows, column, columns int) factor {
	return factor{f.From(row, column), rows, columns}
}

// pack prepares the right side of several products.
func (s *scratch) pack(right factor) kernel.Panels {
	return s.product.Right(s, right.Factor, right.rows, right.columns)
}

// addPacked sets c to start + left·right.
func (s *scratch) addPacked(c, start kernel.Matrix, left factor, right kernel.Panels) {
	s.product.Multiply(c, start, s.product.Left(s, left.Factor, left.rows, left.columns), right, nil)
}

// timesPacked returns left·right.
func (s *scratch) timesPacked(left factor, right kernel.Panels) kernel.Matrix {
	c := s.Matrix(left.rows, right.Columns)
	s.addPacked(c, zerosLike(c), left, right)
	return c
}

// times returns left·right.
func (s *scratch) times(left, right factor) kernel.Matrix {
	c := s.Matrix(left.rows, right.columns)
	s.multiply(c, zerosLike(c), left, right)
	return c
}

const (
	// mostDepth keeps a tile's rows of the left side in the first cache, while the right side streams past them.
	// A transposed tile has a line of the cache for each step of the depth.
	mostDepth, mostTransposedDepth = 256, 128
	// mostPanelRows is the rows of panels that are packed at once, which stay in the second cache. The processors that
	// have wider panels have more of that.
	mostPanelRows = 2048
	// blockUnit is a multiple of every set's panel, and of two groups.
	blockUnit = 2 * kernel.Group
)

// evenly returns the size of so many blocks that cover a length, as a multiple of a unit.
func evenly(length, blocks, unit int) int { return ceiling(ceiling(length, blocks), unit) * unit }

func ceiling(n, divisor int) int { return (n + divisor - 1) / divisor }

// blockDepth doesn't depend on how the result is cut, so neither does the order of a sum.
func blockDepth(left factor) int {
	most := mostDepth
	if left.ColumnStride != 1 {
		most = mostTransposedDepth
	}
	return evenly(left.columns, ceiling(left.columns, most), blockUnit)
}

// multiply sets c to start + left·right, on one thread.
func (s *scratch) multiply(c, start kernel.Matrix, left, right factor) {
	step := blockDepth(left)
	for k := 0; k < left.columns; k += step {
		depth := min(step, left.columns-k)
		s.scoped(func() {
			s.addPacked(c, start, left.part(0, left.rows, k, depth), s.pack(right.part(k, depth, 0, right.columns)))
		})
		start = c
	}
}

// multiply sets c to start + left·right. Threads share its blocks.
func (b *backend) multiply(c, start kernel.Matrix, left, right factor) {
	if left.columns != right.rows {
		panics.Fail("%d columns can't be multiplied by %d rows", left.columns, right.rows)
	}
	work := max(c.Rows, leastRows) * c.Columns * left.columns
	height, width := b.blocksOf(c, blockDepth(left), min(b.count(), ceiling(work, 2*leastShare)))
	across := ceiling(c.Columns, width)
	b.eachWithScratch(ceiling(c.Rows, height)*across, work, func(i int, s *scratch) {
		row, column := i/across*height, i%across*width
		rows, columns := min(height, c.Rows-row), min(width, c.Columns-column)
		block := func(m kernel.Matrix) kernel.Matrix { return m.RowRange(row, rows).ColumnRange(column, columns) }
		someRows, someColumns := left.part(row, rows, 0, left.columns), right.part(0, right.rows, column, columns)
		s.multiply(block(c), block(start), someRows, someColumns)
	})
}

// blocksOf returns the size of the blocks of a product's result, so that each thread has as many. Each block packs its
// own columns of the right side, so they are cut across the columns for as long as they stay wide.
func (b *backend) blocksOf(c kernel.Matrix, depth, threads int) (height, width int) {
	const leastWidth, amortisingRows = 96, 1024
	across := ceiling(c.Columns*b.product.Words(depth), mostPanelRows*b.product.PanelWidth())
	down := max(1, min(c.Rows/amortisingRows, 4*threads/across))
	for range threads {
		switch {
		case across*down%threads == 0:
		case c.Columns/(across+1) >= leastWidth:
			across++
		default:
			down++
		}
	}
	return evenly(max(c.Rows, 1), down, kernel.Group), evenly(c.Columns, across, blockUnit)
}

func (t *tensor) MatMul(other ml.Tensor) ml.Tensor {
	b, u := t.backend, other.(*tensor)
	y := b.newTensor(t.matrix.Rows, u.matrix.Columns)
	b.multiply(y.matrix, zerosLike(y.matrix), of(t.matrix), of(u.matrix))
	if s := b.record(y, t, u); s != nil {
		s.reads(t, u)
		s.backward = func(dy *tensor) {
			b.accumulateProduct(t, of(dy.matrix), of(u.matrix).T())
			b.accumulateProduct(u, of(t.matrix).T(), of(dy.matrix))
		}
	}
	return y
}

func (t *tensor) Linear(weight, bias ml.Tensor) ml.Tensor {
	b, w := t.backend, weight.(*tensor)
	y := b.newTensor(t.matrix.Rows, w.matrix.Rows)
	start := zerosLike(y.matrix)
	offset, _ := bias.(*tensor)
	if offset != nil {
		start = y.alongside(offset)
	}
	b.multiply(y.matrix, start, of(t.matrix), of(w.matrix).T())
	if s := b.record(y, t, w, offset); s != nil {
		s.reads(t, w)
		s.backward = func(dy *tensor) {
			b.accumulate(offset, dy.matrix)
			b.accumulateProduct(w, of(dy.matrix).T(), of(t.matrix))
			b.accumulateProduct(t, of(dy.matrix), of(w.matrix))
		}
	}
	return y
}

// accumulateProduct adds left·right to t's gradient, if it wants one.
func (b *backend) accumulateProduct(t *tensor, left, right factor) {
	if t.tracked {
		dst, start := b.slot(t)
		b.multiply(dst, start, left, right)
	}
}
