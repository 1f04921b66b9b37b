// Package kernel holds the arithmetic of networks: matrix products, and functions of a matrix's rows.
//
// Each kernel has a plain version in Go, which says what it computes and runs anywhere. The folder gen
// writes the versions in assembly. Within one [Set], a row's result never depends on the other rows of a call.
package kernel

import "slices"

//go:generate go run -tags purego ./gen

// Set is the kernels for one kind of processor.
type Set struct {
	Name string
	Rowwise
	Float, BF16 Product
	Int8        Int8Product
	// FastBF16 is set if a product takes less time in bfloat16 than in float32.
	FastBF16 bool
}

// Rowwise is the kernels that work on each row of a matrix by itself. The files plain_*.go define them.
// A matrix must have at least one row. The result may be written over an operand.
type Rowwise struct {
	Copy      func(dst, x Matrix)
	Add       func(dst, x, y Matrix)
	Mix       func(dst, x, y Matrix, a, b float32)
	ScaleRows func(dst, x Matrix, factors []float32)
	Dots      func(dots []float32, x, y Matrix)
	Dropout   func(dst, x Matrix, mask Mask)
	ScaleNorm func(dst, x Matrix, gain float32)
	Adam      func(weight, first, second, gradient Matrix, step AdamStep)

	// A gradient's kernel replaces dy, the gradient at a function's result, with the one at its input.
	GELU              func(dst, x Matrix)
	GELUGradient      func(dy, x Matrix)
	LayerNorm         func(dst, x Matrix, weight, bias []float32, epsilon float32)
	LayerNormGradient func(dy, x Matrix, weight, dWeight, dBias []float32, epsilon float32)
	Softmax           func(x Matrix, scale float32)
	SoftmaxGradient   func(dy, y Matrix, scale float32)
	Phi               func(x Matrix)
	PhiGradient       func(dy, y Matrix)
	LSTMCell          func(hidden, cell Matrix, input, forget, candidate, output []float32)
	LSTMGradient      func(dCell Matrix, dHidden, before, input, forget, candidate, output []float32)

	// These lay out the factors of a product.
	Pair      func(dst, x, y Matrix)
	Transpose func(dst, strip Matrix)
}

// Supported returns the sets that this processor can run, fastest first. The plain one is always the last.
// GODEBUG hides instructions from it, as in GODEBUG=cpu.avx512f=off.
func Supported() []*Set { return append(slices.Clone(accelerated()), &plain) }

// Best returns the fastest set that this processor can run.
func Best() *Set { return Supported()[0] }

var plain = Set{Name: "plain", Rowwise: plainRowwise, Float: plainFloat, BF16: plainBF16, Int8: plainInt8}

var plainRowwise = Rowwise{
	Copy:              copyRows,
	Add:               add,
	Mix:               mix,
	ScaleRows:         scaleRows,
	Dots:              dots,
	Dropout:           dropout,
	ScaleNorm:         scaleNorm,
	Adam:              adam,
	GELU:              gelu,
	GELUGradient:      geluGradient,
	LayerNorm:         layerNorm,
	LayerNormGradient: layerNormGradient,
	Softmax:           softmax,
	SoftmaxGradient:   softmaxGradient,
	Phi:               phi,
	PhiGradient:       phiGradient,
	LSTMCell:          lstmCell,
	LSTMGradient:      lstmGradient,
	Pair:              pair,
	Transpose:         transpose,
}
