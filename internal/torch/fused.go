package torch

// #include "bridge.h"
import "C"

import (
	"math"
	"sync/atomic"

	"github.com/sugarme/gotch/libtch"
)

var plainOnly atomic.Bool

// Plainly runs f with the CPU on the plain operators that a GPU uses, in the whole
// process. It lets tests on any machine cover that path.
func Plainly(f func()) {
	defer plainOnly.Store(plainOnly.Swap(true))
	f()
}

// fused reports whether t goes to the kernels of fused.cpp.
func (t Tensor) fused() bool { return t.Device() == CPU && !plainOnly.Load() }

// Linear returns t·weightᵀ + bias for a matrix t. The bias may be undefined.
func (t Tensor) Linear(weight, bias Tensor) Tensor {
	if t.fused() && !reduced() {
		return own(C.ed_linear(t.ptr(), weight.ptr(), bias.ptr()))
	}
	return op(func(o *libtch.Ctensor) { libtch.AtgLinear(o, t.factor().c, weight.factor().c, bias.factor().c) }).Float()
}

// GELU returns t·Φ(t).
func (t Tensor) GELU() Tensor {
	if t.fused() {
		return own(C.ed_gelu(t.ptr()))
	}
	// gotch's own GELU leaks the string that it passes to C.
	erf := op(func(o *libtch.Ctensor) { libtch.AtgErf(o, t.Scale(1/math.Sqrt2).c) })
	return t.Mul(erf.Shift(1)).Scale(0.5)
}

// Dropout zeroes a share p of t and scales up the rest. The same seed drops the same elements.
func (t Tensor) Dropout(p float64, seed uint64) Tensor {
	switch {
	case p == 0:
		return t
	case t.fused():
		return own(C.ed_dropout(t.ptr(), C.double(p), C.uint64_t(seed)))
	}
	return t.Fill(t.Device().Uniform(seed, t.Shape()...).Above(1-p), 0).Scale(1 / (1 - p))
}

func fusedAttention(qkv Tensor, seqs Packing, heads int, features Tensor, causal bool, p float64, seed uint64) Tensor {
	return own(C.ed_attention(qkv.ptr(), CPU.Ints(seqs).ptr(), C.int64_t(heads), features.ptr(),
		C.int(flag(causal)), C.double(p), C.uint64_t(seed)))
}
