package native

import "slices"

// arena hands out the memory of activations, and reuses it within a call and from one call to the next.
type arena struct {
	slabs []slab
	// mapped is where the memory comes from. If it is nil, that is Go's heap.
	mapped mappings
	// made counts the blocks so far. A block's id is its number, from 1.
	made int
}

// slab is one piece of memory, with the blocks that are in use there, in order of offset.
type slab struct {
	memory []float32
	live   []block
}

type block struct{ id, offset, size int }

// allocate returns memory from the first gap that is large enough. It holds whatever was there before.
func (a *arena) allocate(size int) (memory []float32, id int) {
	a.made++
	for i := 0; ; i++ {
		if i == len(a.slabs) {
			a.addSlab(max(size, a.size()/2))
		}
		if memory, fits := a.slabs[i].allocate(a.made, size); fits {
			return memory, a.made
		}
	}
}

func (s *slab) allocate(id, size int) (memory []float32, fits bool) {
	offset, i := 0, 0
	for ; i < len(s.live) && s.live[i].offset < offset+size; i++ {
		offset = s.live[i].offset + s.live[i].size
	}
	if offset+size > len(s.memory) {
		return nil, false
	}
	s.live = slices.Insert(s.live, i, block{id: id, offset: offset, size: size})
	return s.memory[offset : offset+size : offset+size], true
}

func (a *arena) size() (total int) {
	for _, s := range a.slabs {
		total += len(s.memory)
	}
	return total
}

func (a *arena) addSlab(size int) {
	if a.mapped == nil {
		a.slabs = append(a.slabs, slab{memory: make([]float32, size)})
	} else {
		a.slabs = append(a.slabs, slab{memory: allocate[float32](a.mapped, size)})
	}
}

// free frees the blocks that are done with.
func (a *arena) free(done func(id int) bool) {
	for i := range a.slabs {
		a.slabs[i].live = slices.DeleteFunc(a.slabs[i].live, func(b block) bool { return done(b.id) })
	}
}

// reset frees every block. It joins the slabs, so that the next call leaves fewer gaps.
func (a *arena) reset() {
	a.made = 0
	if len(a.slabs) == 1 {
		a.slabs[0].live = a.slabs[0].live[:0]
		return
	}
	size := a.size()
	a.mapped.freeAll()
	a.slabs = nil
	a.addSlab(size)
}

// grown returns a slice of n elements, in the memory of s if that is large enough.
func grown[T any](s []T, n int) []T { return slices.Grow(s[:0], n)[:n] }
