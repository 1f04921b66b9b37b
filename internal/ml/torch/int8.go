package torch

// #include "bridge.h"
import "C"

import "github.com/sugarme/gotch/libtch"

// Int8 is a matrix of weights, each rounded to one of 255 levels, with a step between levels for each row.
// It is for prediction: no gradient passes through it.
type Int8 struct {
	// Levels holds whole numbers: as floats, or in the layout of int8.cpp if packed is set.
	Levels, Steps Tensor
	packed        bool
}

// FastInt8 reports whether the CPU has the instructions that make [Tensor.LinearInt8] faster than [Tensor.Linear].
func FastInt8() bool { return C.ed_has_int8() != 0 }

// Quantize rounds a matrix of weights.
func Quantize(weight Tensor) Int8 {
	if weight.Device().path() == ownPath && FastInt8() {
		steps := CPU.Zeros(weight.Size(0))
		return Int8{own(C.ed_int8_pack(weight.ptr(), steps.ptr())), steps, true}
	}
	levels, steps := weight.Detach().levels()
	return Int8{Levels: levels, Steps: steps.Reshape(-1)}
}

// LinearInt8 is [Tensor.Linear] with t rounded as the weights are. Each row of t has its
// own step, so no result depends on the other rows.
func (t Tensor) LinearInt8(weight Int8, bias Tensor) Tensor {
	if weight.packed {
		return own(C.ed_int8_linear(t.ptr(), weight.Levels.ptr(), weight.Steps.ptr(), bias.ptr()))
	}
	levels, steps := t.levels()
	return levels.Linear(weight.Levels, Tensor{}).Mul(steps.Mul(weight.Steps)).Add(bias)
}

// levels writes each row as whole numbers from −127 to 127, times a step.
func (t Tensor) levels() (levels, steps Tensor) {
	steps = t.Abs().MaxOver(1).AtLeast(1e-30).Scale(1.0/127).Reshape(-1, 1)
	return op(func(o *libtch.Ctensor) { libtch.AtgRound(o, t.Div(steps).c) }), steps
}
