package native

import (
	"slices"
	"sync"

	"github.com/edscore-go/edscore/internal/ml/native/kernel"
)

// arena hands out the memory of activations, and reuses it within a call and from one call to the next.
type arena struct {
	memory []float32
	// mapped is where the memory comes from. If it is nil, that is Go's heap.
	mapped mappings
	// live is in order of offset.
	live []block
	// made counts the blocks so far. A block's id is its number, from 1.
	made int
}

type block struct{ id, offset, size int }

// allocate returns memory from the first gap that is large enough. It holds whatever was there before.
func (a *arena) allocate(size int) (memory []float32, id int) {
	offset, i := 0, 0
	for ; i < len(a.live) && a.live[i].offset < offset+size; i++ {
		offset = a.live[i].offset + a.live[i].size
	}
	if end := offset + size; end > len(a.memory) {
		a.grow(end + end/8)
	}
	a.made++
	a.live = slices.Insert(a.live, i, block{id: a.made, offset: offset, size: size})
	return a.memory[offset : offset+size : offset+size], a.made
}

// grow leaves the live blocks in the old memory, which lasts until the arena is reset.
func (a *arena) grow(size int) {
	if a.mapped == nil {
		a.memory = make([]float32, size)
	} else {
		a.memory = allocate[float32](a.mapped, size)
	}
}

// free frees the blocks that were made after the first so many, but for those that are kept.
func (a *arena) free(after int, kept func(id int) bool) {
	a.live = slices.DeleteFunc(a.live, func(b block) bool { return b.id > after && !kept(b.id) })
}

func (a *arena) reset() {
	a.live = a.live[:0]
	a.made = 0
	a.mapped.freeAllBut(a.memory)
}

// grown returns a slice of n elements, in the memory of s if that is large enough.
func grown[T any](s []T, n int) []T { return slices.Grow(s[:0], n)[:n] }

// scratch is memory for one thread's part of an operation.
type scratch struct {
	arena
	levels kernel.Levels
}

var scratches = sync.Pool{New: func() any { return new(scratch) }}

func (s *scratch) matrix(rows, columns int) kernel.Matrix {
	memory, _ := s.allocate(rows * kernel.Padded(columns))
	return kernel.Over(memory, rows, columns)
}

// columns returns n columns of m, as a copy if they aren't whole groups.
func (s *scratch) columns(m kernel.Matrix, start, n int) kernel.Matrix {
	if m.CanShare(start, n) {
		return m.ColumnRange(start, n)
	}
	copied := s.matrix(m.Rows, n)
	copied.Fill(fromColumn(m, start))
	return copied
}
