// Package kernel holds the arithmetic of scoring: matrix products, and functions of a matrix's rows.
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
	Float FloatProduct
	Int8  Int8Product
}

// Rowwise is the kernels that work on each row of a matrix by itself. plain_rows.go defines them.
// A matrix must have at least one row. The result may be written over an operand.
type Rowwise struct {
	Add           func(dst, x, y Matrix)
	GELU          func(dst, x Matrix)
	LayerNorm     func(dst, x Matrix, weight, bias []float32, epsilon float32)
	ScaleNorm     func(dst, x Matrix, gain float32)
	Softmax       func(x Matrix, scale float32)
	Phi           func(x Matrix)
	NormalizedPhi func(x Matrix, totals []float32)
	LSTMCell      func(hidden, cell Matrix, input, forget, candidate, output []float32)
}

// Supported returns the sets that this processor can run, fastest first. The plain one is always the last.
// GODEBUG hides instructions from it, as in GODEBUG=cpu.avx512f=off.
func Supported() []*Set { return append(slices.Clone(accelerated()), &plain) }

// Best returns the fastest set that this processor can run.
func Best() *Set { return Supported()[0] }

var plain = Set{
	Name: "plain",
	Rowwise: Rowwise{
		Add:           add,
		GELU:          gelu,
		LayerNorm:     layerNorm,
		ScaleNorm:     scaleNorm,
		Softmax:       softmax,
		Phi:           phi,
		NormalizedPhi: normalizedPhi,
		LSTMCell:      lstmCell,
	},
	Float: plainFloat,
	Int8:  plainInt8,
}
