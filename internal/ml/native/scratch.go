package native

import (
	"sync"

	"github.com/edscore-go/edscore/internal/ml/native/kernel"
)

// scratch is memory for one thread's part of an operation, with the kernels for it.
type scratch struct {
	arena
	*kernel.Set
	product *kernel.Product
	levels  kernel.Levels
	// copies has the columns from writable that are yet to go to their places.
	copies []copiedColumns
}

type copiedColumns struct {
	whole, copied kernel.Matrix
	start         int
}

var scratches = sync.Pool{New: func() any { return new(scratch) }}

// withScratch calls f with memory that no other thread has.
func withScratch(kernels *kernel.Set, product *kernel.Product, f func(s *scratch)) {
	s := scratches.Get().(*scratch)
	defer scratches.Put(s)
	s.reset()
	s.Set, s.product, s.copies = kernels, product, s.copies[:0]
	f(s)
}

// eachWithScratch is [backend.split] for items that each need memory of their own.
func (b *backend) eachWithScratch(n, work int, f func(i int, s *scratch)) {
	b.split(n, work, func(first, end int) {
		for i := first; i < end; i++ {
			withScratch(b.kernels, b.product, func(s *scratch) { f(i, s) })
		}
	})
}

// Matrix implements [kernel.Memory].
func (s *scratch) Matrix(rows, columns int) kernel.Matrix {
	memory, _ := s.allocate(rows * kernel.Padded(columns))
	return kernel.Over(memory, rows, columns)
}

func (s *scratch) zeros(rows, columns int) kernel.Matrix {
	m := s.Matrix(rows, columns)
	clear(m.Data)
	return m
}

// vector returns room for so many numbers.
func (s *scratch) vector(n int) []float32 { return s.Matrix(1, n).Row(0) }

// scoped frees the memory that f takes.
func (s *scratch) scoped(f func()) {
	before := s.made
	f()
	s.free(func(id int) bool { return id > before })
}

// inBlocks calls f on each run of up to so many of the rows, and frees the memory that it takes.
func (s *scratch) inBlocks(rows, size int, f func(block run)) {
	for first := 0; first < rows; first += size {
		s.scoped(func() { f(run{first, min(size, rows-first)}) })
	}
}

// columns returns n columns of m to read, as a copy if they aren't whole groups.
func (s *scratch) columns(m kernel.Matrix, start, n int) kernel.Matrix {
	if m.CanShare(start, n) {
		return m.ColumnRange(start, n)
	}
	copied := s.Matrix(m.Rows, n)
	copied.Fill(m.Factor().From(0, start))
	return copied
}

// writable returns n columns of m to set. They are sure to be in m only after flush.
func (s *scratch) writable(m kernel.Matrix, start, n int) kernel.Matrix {
	if m.CanShare(start, n) {
		return m.ColumnRange(start, n)
	}
	copied := s.Matrix(m.Rows, n)
	s.copies = append(s.copies, copiedColumns{whole: m, copied: copied, start: start})
	return copied
}

func (s *scratch) flush() {
	for _, c := range s.copies {
		c.whole.Paste(c.start, c.copied.Columns, c.copied.Factor())
	}
}
