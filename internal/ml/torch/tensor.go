package torch

// #include "bridge.h"
import "C"

import (
	"unsafe"

	"github.com/sugarme/gotch/libtch"

	"github.com/edscore-go/edscore/internal/panics"
)

// Tensor is a handle on a libtorch tensor. The zero value is no tensor.
type Tensor struct{ c libtch.Ctensor }

// libtorch's scalar types.
const (
	kindInt32    = 3
	kindInt64    = 4
	kindFloat32  = 6
	kindFloat64  = 7
	kindBool     = 11
	kindBFloat16 = 15
)

// Floats copies data to the device, without waiting for it. Without a shape it is a vector.
func (d Device) Floats(data []float32, shape ...int) Tensor {
	return upload(d, data, shape, kindFloat32)
}

// Ints copies data to the device. Without a shape it is a vector.
func (d Device) Ints(data []int64, shape ...int) Tensor { return upload(d, data, shape, kindInt64) }

// Bools copies data to the device. Without a shape it is a vector.
func (d Device) Bools(data []bool, shape ...int) Tensor { return upload(d, data, shape, kindBool) }

func upload[T any](d Device, data []T, shape []int, kind C.int) Tensor {
	if len(shape) == 0 {
		shape = []int{len(data)}
	}
	if count(shape) != len(data) {
		panics.Fail("%d values don't fill shape %v", len(data), shape)
	}
	values := unsafe.Pointer(unsafe.SliceData(data))
	return own(C.ed_tensor(values, dims(shape), C.int(len(shape)), kind, C.int(d.index())))
}

// To returns t if it is on the device, and otherwise a copy that is.
func (t Tensor) To(d Device) Tensor {
	return op(func(out *libtch.Ctensor) { libtch.AtgTo(out, t.c, d.index()) })
}

// Zeros makes a float tensor of zeros.
func (d Device) Zeros(shape ...int) Tensor {
	return op(func(out *libtch.Ctensor) { libtch.AtgZeros(out, wide(shape), len(shape), kindFloat32, d.index()) })
}

// Uniform makes a tensor of random numbers in [0, 1) that depend only on the seed and the kind of device.
func (d Device) Uniform(seed uint64, shape ...int) Tensor {
	return own(C.ed_uniform(dims(shape), C.int(len(shape)), C.uint64_t(seed), C.int(d.index())))
}

// Defined reports whether t is a tensor at all.
func (t Tensor) Defined() bool { return t.c != nil }

// Device returns where t lives.
func (t Tensor) Device() Device { return Device(C.ed_device(t.ptr()) + 1) }

// Shape returns t's size in each dimension.
func (t Tensor) Shape() []int {
	n := libtch.AtDim(t.c)
	shape := make([]int, n+1) // 64 bits wide wherever libtorch runs
	libtch.AtShape(t.c, unsafe.Pointer(&shape[0]))
	return shape[:n]
}

// Size returns t's size in one dimension.
func (t Tensor) Size(dim int) int { return t.Shape()[dim] }

// Values copies t to the host, in row-major order. It waits until the device has computed it.
func (t Tensor) Values() []float32 {
	values := make([]float32, count(t.Shape()))
	if len(values) > 0 {
		C.ed_count_wait()
		libtch.AtCopyData(t.Float().c, unsafe.Pointer(&values[0]), uint(len(values)), 4)
		check()
	}
	return values
}

// Item returns the value of a tensor that has one element.
func (t Tensor) Item() float64 { return float64(t.Values()[0]) }

// Keep returns a handle on the same tensor that no scope owns. It lasts until [Tensor.Free].
func (t Tensor) Keep() Tensor { return Tensor{libtch.AtShallowClone(t.c)} }

// Free releases a handle from [Tensor.Keep].
func (t Tensor) Free() {
	if t.Defined() {
		libtch.AtFree(t.c)
	}
}

// Assign overwrites t's values, outside of any gradient.
func (t Tensor) Assign(from Tensor) {
	C.ed_assign(t.ptr(), from.ptr())
	check()
}

// MoveToward moves each tensor's values a share of the way to its target's, outside of any gradient.
func MoveToward(tensors, targets []Tensor, share float64) {
	C.ed_move_toward(pointers(tensors), pointers(targets), C.int(len(tensors)), C.double(share))
	check()
}

func (t Tensor) ptr() unsafe.Pointer { return unsafe.Pointer(t.c) }

func count(shape []int) int {
	n := 1
	for _, size := range shape {
		n *= size
	}
	return n
}

func wide(shape []int) []int64 {
	out := make([]int64, len(shape))
	for i, size := range shape {
		out[i] = int64(size)
	}
	return out
}

func dims(shape []int) *C.int64_t { return (*C.int64_t)(unsafe.SliceData(wide(shape))) }

func flag(on bool) int32 {
	if on {
		return 1
	}
	return 0
}
