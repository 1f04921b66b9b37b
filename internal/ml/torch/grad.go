package torch

// #include "bridge.h"
import "C"

import (
	"unsafe"

	"github.com/sugarme/gotch/libtch"

	"github.com/edscore-go/edscore/internal/ml"
)

// Detach returns t's values, cut off from whatever computed them.
func (t Tensor) Detach() Tensor { return op(func(o *libtch.Ctensor) { libtch.AtgDetach(o, t.c) }) }

// Track sets whether gradients gather in t, which must be detached, and returns it.
func (t Tensor) Track(on bool) Tensor {
	return op(func(o *libtch.Ctensor) { libtch.AtgSetRequiresGrad(o, t.c, flag(on)) })
}

// Backward adds t's gradients to the tracked tensors it came from. grad is the
// gradient at t, and may be undefined if t is a single number.
func (t Tensor) Backward(grad Tensor) {
	C.ed_backward(t.ptr(), grad.ptr())
	check()
}

// Grad returns the gradient that has gathered in t, undefined if there is none.
func (t Tensor) Grad() Tensor {
	grad := op(func(o *libtch.Ctensor) { libtch.AtgGrad(o, t.c) })
	if !libtch.AtDefined(grad.c) {
		return Tensor{}
	}
	return grad
}

// DropGrad forgets the gradient that has gathered in t.
func (t Tensor) DropGrad() { C.ed_drop_grad(t.ptr()) }

// adamStep applies libtorch's fused AdamW, drops the gradients, and returns their norm before clipping.
func adamStep(a ml.Adam, updates []ml.Update) Tensor {
	n := len(updates)
	weights, first, second := make([]Tensor, n), make([]Tensor, n), make([]Tensor, n)
	rates, decays, steps := make([]C.double, n), make([]C.double, n), make([]C.int64_t, n)
	for i, u := range updates {
		weights[i] = Of(u.Weight)
		first[i] = Of(u.First)
		second[i] = Of(u.Second)
		rates[i] = C.double(u.Rate)
		decays[i] = C.double(u.Decay)
		steps[i] = C.int64_t(u.Step)
	}
	norm := gradientNorm(weights, weights[0].Device().runs(jointNorm))
	var divisor Tensor
	if a.Clip > 0 {
		divisor = norm.Shift(ml.ClipMargin).Scale(1 / a.Clip).AtLeast(1)
	}
	C.ed_adam(pointers(weights), pointers(first), pointers(second),
		unsafe.SliceData(rates), unsafe.SliceData(decays), unsafe.SliceData(steps), C.int(n),
		C.double(a.Beta1), C.double(a.Beta2), C.double(a.Epsilon), divisor.ptr())
	check()
	return norm
}

// gradientNorm takes the norm of all the weights' gradients: together in one operator, or with one for each.
func gradientNorm(weights []Tensor, together bool) Tensor {
	return own(C.ed_gradient_norm(pointers(weights), C.int(len(weights)), C.int(flag(together))))
}
