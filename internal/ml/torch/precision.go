package torch

// #include "bridge.h"
import "C"

// WithBFloat16 runs f with matrix products in bfloat16, or not. Weights and their gradients stay in float32.
// This is libtorch's autocast, so activations are in bfloat16 too.
func WithBFloat16(on bool, f func()) {
	defer C.ed_set_bfloat16(C.ed_bfloat16())
	C.ed_set_bfloat16(C.int(flag(on)))
	f()
}

func reduced() bool { return C.ed_bfloat16() != 0 }

// HasBFloat16 reports whether the device is a GPU with instructions that multiply in bfloat16.
func (d Device) HasBFloat16() bool {
	if d == CPU {
		return false
	}
	const ampere = 80
	capability := 0
	// A driver that can't be asked leaves the GPU in float32, which every one has.
	_ = Do(func() error {
		capability = int(C.ed_capability(C.int(d.index())))
		check()
		return nil
	})
	return capability >= ampere
}

// Rounded is a linear layer's weight and bias with their copies in bfloat16. Autocast alone would launch an operator
// to round each of the two, and another to widen each gradient. These are rounded all together, once a step.
type Rounded struct {
	Weight, Bias     Tensor
	weight16, bias16 Tensor
}

// Round brings the copies up to date, where the device has a use for them at the precision in force.
func (d Device) Round(layers []*Rounded) {
	if d.runs(roundedLinear) && len(layers) > 0 {
		round(layers)
	}
}

func round(layers []*Rounded) {
	var copies, originals []Tensor
	for _, l := range layers {
		if !l.weight16.Defined() {
			l.weight16, l.bias16 = l.Weight.Detach().BFloat16().Keep(), l.Bias.Detach().BFloat16().Keep()
		}
		copies = append(copies, l.weight16, l.bias16)
		originals = append(originals, l.Weight, l.Bias)
	}
	C.ed_copy_all(pointers(copies), pointers(originals), C.int(len(copies)))
	check()
}

// Forward is [Tensor.Linear], through the copies if [Device.Round] has made them.
func (l *Rounded) Forward(x Tensor) Tensor {
	if l.weight16.Defined() && reduced() {
		return l.fromCopies(x)
	}
	return x.Linear(l.Weight, l.Bias)
}

func (l *Rounded) fromCopies(x Tensor) Tensor {
	return own(C.ed_rounded_linear(x.ptr(), l.Weight.ptr(), l.Bias.ptr(), l.weight16.ptr(), l.bias16.ptr()))
}

// Free releases the copies.
func (l *Rounded) Free() {
	l.weight16.Free()
	l.bias16.Free()
	l.weight16, l.bias16 = Tensor{}, Tensor{}
}
