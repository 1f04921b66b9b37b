package torch

// #include "bridge.h"
import "C"

import (
	"slices"
	"unsafe"
)

// Group is the processes of a c10d process group. All must make the same calls in the same order, inside [Do].
type Group struct {
	Rank, Size int
	c          unsafe.Pointer
}

// UsesNCCL reports whether gradients travel by NCCL rather than by Gloo.
func (g *Group) UsesNCCL() bool { return C.ed_uses_nccl(g.c) != 0 }

// Sum replaces each value with its sum over the processes.
func (g *Group) Sum(values []float64) {
	C.ed_sum(g.c, (*C.double)(unsafe.SliceData(values)), C.int64_t(len(values)))
	check()
}

// Broadcast returns rank 0's values.
func Broadcast[T byte | float32 | float64](g *Group, values []T) []T {
	n := int64(len(values))
	C.ed_broadcast(g.c, unsafe.Pointer(&n), 8)
	check()
	if g.Rank > 0 {
		values = make([]T, n)
	}
	if n > 0 {
		C.ed_broadcast(g.c, unsafe.Pointer(&values[0]), C.int64_t(n)*C.int64_t(unsafe.Sizeof(values[0])))
		check()
	}
	return values
}

// GradientSum adds up one step's gradients over the processes.
type GradientSum struct {
	group   *Group
	weights []Tensor
	c       unsafe.Pointer
}

// BeginSum starts a sum for these weights, which must be the same in every process. It lasts until [GradientSum.Free].
func (g *Group) BeginSum(weights []Tensor) *GradientSum {
	c := C.ed_begin_sum(g.c, pointers(weights), C.int(len(weights)))
	check()
	return &GradientSum{g, weights, c}
}

// Watch has the backward pass from loss send gradients as soon as it has made them. It must be the step's last. If
// it fails, the step's gradients may be made afresh: what has been sent by then is kept, and is not sent again.
func (s *GradientSum) Watch(loss Tensor) {
	C.ed_watch_backward(s.c, loss.ptr())
	check()
}

// Finish gives each weight the sum of its gradients, and leaves it none if no process had one. It replaces the loss
// and each count with their sums too. It returns the share of the gradients that were sent before the last was made.
func (s *GradientSum) Finish(loss Tensor, counts []float64) (early float64) {
	had := make([]float64, len(s.weights))
	C.ed_finish_sum(s.c, loss.ptr(), (*C.double)(unsafe.SliceData(had)), (*C.double)(&early))
	check()
	sums := slices.Concat(had, counts)
	s.group.Sum(sums)
	for i, weight := range s.weights {
		if sums[i] == 0 {
			weight.DropGrad()
		}
	}
	copy(counts, sums[len(had):])
	return early
}

// Free ends the sum.
func (s *GradientSum) Free() { C.ed_free_sum(s.c) }
