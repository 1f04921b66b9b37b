package torch

// #include "bridge.h"
import "C"

import (
	"slices"
	"unsafe"

	"github.com/edscore-go/edscore/internal/ml"
)

// Group implements [ml.Group] on a c10d process group.
type Group struct {
	rank, size int
	c          unsafe.Pointer
}

// Rank implements [ml.Group].
func (g *Group) Rank() int { return g.rank }

// Size implements [ml.Group].
func (g *Group) Size() int { return g.size }

// UsesNCCL reports whether gradients travel by NCCL rather than by Gloo.
func (g *Group) UsesNCCL() bool { return C.ed_uses_nccl(g.c) != 0 }

// Sum implements [ml.Group].
func (g *Group) Sum(values []float64) { sum(g, values, kindFloat64) }

// SumFloats implements [ml.Group].
func (g *Group) SumFloats(values []float32) { sum(g, values, kindFloat32) }

func sum[T any](g *Group, values []T, kind C.int) {
	must(func() {
		C.ed_sum(g.c, unsafe.Pointer(unsafe.SliceData(values)), C.int64_t(len(values)), kind)
		check()
	})
}

// Broadcast implements [ml.Group].
func (g *Group) Broadcast(data []byte) []byte {
	must(func() {
		n := int64(len(data))
		C.ed_broadcast(g.c, unsafe.Pointer(&n), 8)
		check()
		if g.rank > 0 {
			data = make([]byte, n)
		}
		if n > 0 {
			C.ed_broadcast(g.c, unsafe.Pointer(&data[0]), C.int64_t(n))
			check()
		}
	})
	return data
}

// gradientSum implements [ml.GradientSum].
type gradientSum struct {
	learner *Learner
	group   *Group
	weights []Tensor
	c       unsafe.Pointer
}

// BeginSum implements [ml.Learner].
func (l *Learner) BeginSum(g ml.Group, weights []ml.Tensor) ml.GradientSum {
	s := &gradientSum{learner: l, group: g.(*Group), weights: allOf(weights)}
	must(func() {
		s.c = C.ed_begin_sum(s.group.c, pointers(s.weights), C.int(len(weights)))
		check()
	})
	return s
}

func (s *gradientSum) Watch() { s.learner.watcher = s }

// follow has the backward pass from a loss send its gradients.
func (s *gradientSum) follow(loss Tensor) {
	C.ed_watch_backward(s.c, loss.ptr())
	check()
}

func (s *gradientSum) Finish(counts []float64) (early float64) {
	had := make([]float64, len(s.weights))
	must(func() {
		C.ed_finish_sum(s.c, s.learner.losses.ptr(), (*C.double)(unsafe.SliceData(had)), (*C.double)(&early))
		check()
	})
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

func (s *gradientSum) Close() { C.ed_free_sum(s.c) }
