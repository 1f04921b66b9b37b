package native

import (
	"unsafe"

	"github.com/edscore-go/edscore/internal/ml"
	"github.com/edscore-go/edscore/internal/panics"
)

// leastMapped is the size from which memory comes straight from the system. On Go's heap it would raise the
// garbage collector's target by as much again, and the program would come to hold twice the size of its model.
const leastMapped = 64 << 10

// mappings is memory that came from the system, by its address.
type mappings map[unsafe.Pointer][]byte

func addressOf[T any](values []T) unsafe.Pointer {
	return unsafe.Pointer(unsafe.SliceData(values)) // It names the memory, which holds no pointers.
}

// allocate returns zeros that last until they are released, or all are freed.
func allocate[T int8 | float32](m mappings, count int) []T {
	size := count * int(unsafe.Sizeof(T(0)))
	if size < leastMapped {
		return make([]T, count)
	}
	memory, err := mapMemory(size)
	if err != nil {
		panics.Fail("%w: no room for %d bytes: %w", ml.ErrOutOfMemory, size, err)
	}
	m[addressOf(memory)] = memory
	return unsafe.Slice((*T)(addressOf(memory)), count) // The view covers exactly the memory.
}

func (m mappings) holds(values []float32) bool { return m[addressOf(values)] != nil }

// release does nothing to memory that came from elsewhere.
func (m mappings) release(values []float32) {
	if m.holds(values) {
		unmapMemory(m[addressOf(values)])
		delete(m, addressOf(values))
	}
}

func (m mappings) freeAll() {
	for _, memory := range m {
		unmapMemory(memory)
	}
	clear(m)
}
