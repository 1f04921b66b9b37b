package torch

import "github.com/sugarme/gotch/libtch"

// Linear returns t·weightᵀ + bias for a matrix t. The bias may be undefined.
func (t Tensor) Linear(weight, bias Tensor) Tensor {
	return op(func(o *libtch.Ctensor) { libtch.AtgLinear(o, t.c, weight.c, bias.c) })
}
