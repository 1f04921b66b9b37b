package torch

// #include "bridge.h"
import "C"

import "sync/atomic"

// operator is a fast way to compute something that also has a plain version.
type operator uint

const (
	nativeGELU operator = iota
	nativeDropout
	jointNorm
	efficientAttention

	flashAttention
	roundedLinear
	favorKernel
	addNormKernel
	scaleNormKernel

	operatorCount
)

// inBFloat16 reports whether o is used only inside [WithBFloat16].
func (o operator) inBFloat16() bool { return o >= flashAttention }

// disabled has, for each device, a bit for every operator that it must not use.
var disabled [mostGPUs + 1]atomic.Uint32

// The ways in which the CPU can compute. Outside tests, models use package native there.
const (
	nativePath int32 = iota
	plainPath
	gpuPath
)

var cpuPath atomic.Int32

// HasTheCPU reports whether models on the CPU are to use libtorch, as they do inside [Plainly] and [AsOnGPU].
func HasTheCPU() bool { return cpuPath.Load() != nativePath }

// Plainly runs f with the CPU on the plain operators, in the whole process.
func Plainly(f func()) {
	before := cpuPath.Swap(plainPath)
	defer cpuPath.Store(before)
	f()
}

// AsOnGPU runs f with the CPU on a GPU's code path, in the whole process. So any machine can test that path and
// count its operators. An operator that exists only for a GPU is computed by its plain version, and counts as one.
func AsOnGPU(f func()) {
	before := cpuPath.Swap(gpuPath)
	defer cpuPath.Store(before)
	f()
}

// ActsAsGPU reports whether d is a GPU, or the CPU inside [AsOnGPU].
func (d Device) ActsAsGPU() bool { return d != CPU || cpuPath.Load() == gpuPath }

// runs reports whether the device uses a fast operator, at the precision in force.
func (d Device) runs(o operator) bool {
	return d.ActsAsGPU() && disabled[d].Load()&(1<<o) == 0 && (!o.inBFloat16() || reduced())
}

// standIn computes an operator that exists only for a GPU by its plain version. See [AsOnGPU].
func standIn(plain func(inputs []Tensor) Tensor, inputs ...Tensor) Tensor {
	C.ed_enter_operator()
	defer C.ed_leave_operator()
	leaves, widened := make([]Tensor, len(inputs)), make([]Tensor, len(inputs))
	for i, input := range inputs {
		leaves[i] = input.Detach().Track(true)
		widened[i] = leaves[i].Float()
	}
	var result Tensor
	WithBFloat16(false, func() { result = plain(widened) })
	if reduced() {
		result = result.BFloat16()
	}
	return own(C.ed_graft(result.ptr(), pointers(leaves), pointers(inputs), C.int(len(inputs))))
}
