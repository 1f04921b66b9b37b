package native

import (
	"unsafe"

	"github.com/edscore-go/edscore/internal/ml"
	"github.com/edscore-go/edscore/internal/ml/native/kernel"
)

// leastMapped is the size from which weights get memory of their own from the system. On Go's heap they would
// raise the garbage collector's target by as much again, and the program would come to hold twice their size.
const leastMapped = 64 << 10

// store implements [ml.Store].
type store struct {
	kernels *kernel.Set
	// packers is the number of threads that pack weights.
	packers int
	// mapped has the memory that came from the system, by its address.
	mapped map[unsafe.Pointer][]byte
}

func (s *store) free() {
	for _, memory := range s.mapped {
		unmapMemory(memory)
	}
	clear(s.mapped)
}

func addressOf[T any](values []T) unsafe.Pointer {
	return unsafe.Pointer(unsafe.SliceData(values)) //nolint:gosec // It names the memory, which holds no pointers.
}

// allocate returns zeros that last until they are released, or the store is freed.
func allocate[T int8 | float32](s *store, count int) []T {
	size := count * int(unsafe.Sizeof(T(0)))
	if size < leastMapped {
		return make([]T, count)
	}
	memory, err := mapMemory(size)
	if err != nil {
		ml.Fail("%w: no room for %d bytes of weights: %w", ml.ErrOutOfMemory, size, err)
	}
	s.mapped[addressOf(memory)] = memory
	return unsafe.Slice((*T)(addressOf(memory)), count) //nolint:gosec // The view covers exactly the memory.
}

func (s *store) release(values []float32) {
	if memory, ok := s.mapped[addressOf(values)]; ok {
		unmapMemory(memory)
		delete(s.mapped, addressOf(values))
	}
}

// Blank implements [ml.Store].
func (s *store) Blank(count int) []float32 { return allocate[float32](s, count) }

// Weight implements [ml.Store].
func (s *store) Weight(values []float32, shape []int, _ bool) ml.Tensor {
	columns := shape[len(shape)-1]
	rows := len(values) / columns
	if _, own := s.mapped[addressOf(values)]; own && columns%kernel.Group == 0 {
		return &tensor{matrix: kernel.Over(values, rows, columns)}
	}
	padded := kernel.Over(s.Blank(rows*kernel.Padded(columns)), rows, columns)
	padded.Fill(kernel.Factor{Data: values, RowStride: columns, ColumnStride: 1})
	s.release(values)
	return &tensor{matrix: padded}
}
