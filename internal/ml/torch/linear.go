package torch

// #include "bridge.h"
import "C"

import "github.com/sugarme/gotch/libtch"

// Linear returns t·weightᵀ + bias for a matrix t. The bias may be undefined.
func (t Tensor) Linear(weight, bias Tensor) Tensor {
	switch {
	case !t.Device().runs(cpuLinear):
		return t.plainLinear(weight, bias)
	case reduced() && C.ed_has_bfloat16_kernels() == 0:
		return t.LinearBFloat16(weight, bias)
	}
	return t.cpuLinear(weight, bias)
}

// LinearBFloat16 is [Tensor.Linear] by libtorch's own product in bfloat16, in which the weights may already be.
func (t Tensor) LinearBFloat16(weight, bias Tensor) Tensor {
	if bias.Defined() {
		bias = bias.BFloat16()
	}
	y := t.BFloat16().plainLinear(weight.BFloat16(), bias)
	if t.Device().path() == ownPath {
		return y.Float()
	}
	return y
}

func (t Tensor) cpuLinear(weight, bias Tensor) Tensor {
	return own(C.ed_linear(t.ptr(), weight.ptr(), bias.ptr(), C.ed_bfloat16()))
}

func (t Tensor) plainLinear(weight, bias Tensor) Tensor {
	return op(func(o *libtch.Ctensor) { libtch.AtgLinear(o, t.c, weight.c, bias.c) })
}
