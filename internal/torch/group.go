package torch

// #include <stdlib.h>
// #include "bridge.h"
import "C"

import (
	"time"
	"unsafe"
)

// Rendezvous says where the processes of a group find each other.
type Rendezvous struct {
	Host string
	Port int
	// Serve is set for the one process, if any, that runs the store at that address. Prefix names the group in it.
	Serve      bool
	Prefix     string
	Rank, Size int
	// Timeout is the longest wait for the others, in joining and in every exchange.
	Timeout time.Duration
}

// Group is the processes of a c10d process group. All must make the same calls in the same order, inside [Do].
type Group struct {
	Rank, Size int
	c          unsafe.Pointer
}

// Join waits for all the processes. The group lasts as long as this one does.
func Join(r Rendezvous, d Device) *Group {
	host, prefix := C.CString(r.Host), C.CString(r.Prefix)
	defer C.free(unsafe.Pointer(host))
	defer C.free(unsafe.Pointer(prefix))
	c := C.ed_join(host, C.int(r.Port), C.int(flag(r.Serve)), prefix, C.int(r.Rank), C.int(r.Size), C.int64_t(r.Timeout.Milliseconds()), C.int(d.index()))
	check()
	return &Group{r.Rank, r.Size, c}
}

// UsesNCCL reports whether gradients travel by NCCL rather than by Gloo.
func (g *Group) UsesNCCL() bool { return C.ed_uses_nccl(g.c) != 0 }

// Sum replaces each value with its sum over the processes.
func (g *Group) Sum(values []float64) {
	C.ed_sum(g.c, (*C.double)(unsafe.SliceData(values)), C.int64_t(len(values)))
	check()
}

// SumGradients gives each weight the sum of its gradients. A process that has none adds zero.
func (g *Group) SumGradients(weights []Tensor) {
	C.ed_sum_gradients(g.c, pointers(weights), C.int(len(weights)))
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
