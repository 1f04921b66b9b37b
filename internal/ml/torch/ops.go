package torch

// #include "bridge.h"
import "C"

import "github.com/sugarme/gotch/libtch"

// Add returns t + u.
func (t Tensor) Add(u Tensor) Tensor {
	return op(func(o *libtch.Ctensor) { libtch.AtgAdd(o, t.c, u.c) })
}

// Sub returns t − u.
func (t Tensor) Sub(u Tensor) Tensor {
	return op(func(o *libtch.Ctensor) { libtch.AtgSub(o, t.c, u.c) })
}

// Mul returns t · u, element by element.
func (t Tensor) Mul(u Tensor) Tensor {
	return op(func(o *libtch.Ctensor) { libtch.AtgMul(o, t.c, u.c) })
}

// Div returns t / u.
func (t Tensor) Div(u Tensor) Tensor {
	return op(func(o *libtch.Ctensor) { libtch.AtgDiv(o, t.c, u.c) })
}

// MatMul returns the matrix product over the last two dimensions.
func (t Tensor) MatMul(u Tensor) Tensor {
	return op(func(o *libtch.Ctensor) { libtch.AtgMatmul(o, t.c, u.c) })
}

// BFloat16 converts t to bfloat16.
func (t Tensor) BFloat16() Tensor {
	return op(func(o *libtch.Ctensor) { libtch.AtgTotype(o, t.c, kindBFloat16) })
}

// Abs returns |t|.
func (t Tensor) Abs() Tensor {
	return op(func(o *libtch.Ctensor) { libtch.AtgAbs(o, t.c) })
}

// Square returns t².
func (t Tensor) Square() Tensor {
	return op(func(o *libtch.Ctensor) { libtch.AtgSquare(o, t.c) })
}

// Sqrt returns √t.
func (t Tensor) Sqrt() Tensor {
	return op(func(o *libtch.Ctensor) { libtch.AtgSqrt(o, t.c) })
}

// Exp returns eᵗ.
func (t Tensor) Exp() Tensor {
	return op(func(o *libtch.Ctensor) { libtch.AtgExp(o, t.c) })
}

// ReLU returns max(t, 0).
func (t Tensor) ReLU() Tensor {
	return op(func(o *libtch.Ctensor) { libtch.AtgRelu(o, t.c) })
}

// Sigmoid returns 1 / (1 + e⁻ᵗ).
func (t Tensor) Sigmoid() Tensor {
	return op(func(o *libtch.Ctensor) { libtch.AtgSigmoid(o, t.c) })
}

// Tanh returns tanh t.
func (t Tensor) Tanh() Tensor {
	return op(func(o *libtch.Ctensor) { libtch.AtgTanh(o, t.c) })
}

// Float converts t to float32.
func (t Tensor) Float() Tensor {
	return op(func(o *libtch.Ctensor) { libtch.AtgTotype(o, t.c, kindFloat32) })
}

// Softmax normalises the last dimension.
func (t Tensor) Softmax() Tensor {
	return op(func(o *libtch.Ctensor) { libtch.AtgSoftmax(o, t.c, -1, kindFloat32) })
}

// LogSoftmax is the logarithm of [Tensor.Softmax].
func (t Tensor) LogSoftmax() Tensor {
	return op(func(o *libtch.Ctensor) { libtch.AtgLogSoftmax(o, t.c, -1, kindFloat32) })
}

// Sum adds up every element.
func (t Tensor) Sum() Tensor {
	return op(func(o *libtch.Ctensor) { libtch.AtgSum(o, t.c, kindFloat32) })
}

// SumOver adds up along a dimension, and removes it.
func (t Tensor) SumOver(dim int) Tensor {
	return op(func(o *libtch.Ctensor) { libtch.AtgSumDimIntlist(o, t.c, []int64{int64(dim)}, 1, 0, kindFloat32) })
}

// CumulativeSum returns the running sums along the last dimension.
func (t Tensor) CumulativeSum() Tensor {
	return op(func(o *libtch.Ctensor) { libtch.AtgCumsum(o, t.c, -1, kindFloat32) })
}

// MaxOver takes the maximum along a dimension, and removes it.
func (t Tensor) MaxOver(dim int) Tensor {
	return op(func(o *libtch.Ctensor) { libtch.AtgAmax(o, t.c, []int64{int64(dim)}, 1, 0) })
}

// ArgMax returns the place of the first maximum in the last dimension.
func (t Tensor) ArgMax() Tensor {
	return op(func(o *libtch.Ctensor) { libtch.AtgArgmax(o, t.c, -1, 0, 0) })
}

// Reshape returns the same elements in another shape, in which one size may be -1.
func (t Tensor) Reshape(shape ...int) Tensor {
	return op(func(o *libtch.Ctensor) { libtch.AtgReshape(o, t.c, wide(shape), len(shape)) })
}

// Permute reorders the dimensions.
func (t Tensor) Permute(order ...int) Tensor {
	return op(func(o *libtch.Ctensor) { libtch.AtgPermute(o, t.c, wide(order), len(order)) })
}

// T swaps the last two dimensions.
func (t Tensor) T() Tensor {
	return op(func(o *libtch.Ctensor) { libtch.AtgTranspose(o, t.c, -2, -1) })
}

// Narrow returns n entries of a dimension, from start.
func (t Tensor) Narrow(dim, start, n int) Tensor {
	return op(func(o *libtch.Ctensor) { libtch.AtgNarrow(o, t.c, int64(dim), int64(start), int64(n)) })
}

// Rows returns the rows that index lists.
func (t Tensor) Rows(index Tensor) Tensor {
	return op(func(o *libtch.Ctensor) { libtch.AtgIndexSelect(o, t.c, 0, index.c) })
}

// AddRows returns t with each row of u added to the row that index gives for it. t is in float32.
func (t Tensor) AddRows(index, u Tensor) Tensor {
	return op(func(o *libtch.Ctensor) { libtch.AtgIndexAdd(o, t.c, 0, index.c, u.Float().c) })
}

// SetRows returns t with the rows that index lists replaced by those of u.
func (t Tensor) SetRows(index, u Tensor) Tensor {
	return op(func(o *libtch.Ctensor) { libtch.AtgIndexCopy(o, t.c, 0, index.c, u.c) })
}

// CrossEntropy returns each row's loss, for logits t and a class or class probabilities.
func (t Tensor) CrossEntropy(target Tensor) Tensor {
	return op(func(o *libtch.Ctensor) { libtch.AtgCrossEntropyLoss(o, t.c, target.c, nil, 0, -100, 0) })
}

// BinaryCrossEntropy returns each element's loss, for logits t and targets from 0 to 1.
func (t Tensor) BinaryCrossEntropy(target Tensor) Tensor {
	return op(func(o *libtch.Ctensor) { libtch.AtgBinaryCrossEntropyWithLogits(o, t.c, target.c, nil, nil, 0) })
}

// Scale returns t · x.
func (t Tensor) Scale(x float64) Tensor {
	return scalarOp(x, func(o *libtch.Ctensor, s libtch.Cscalar) { libtch.AtgMulScalar(o, t.c, s) })
}

// Shift returns t + x.
func (t Tensor) Shift(x float64) Tensor {
	return scalarOp(x, func(o *libtch.Ctensor, s libtch.Cscalar) { libtch.AtgAddScalar(o, t.c, s) })
}

// AtLeast returns max(t, x).
func (t Tensor) AtLeast(x float64) Tensor {
	return scalarOp(x, func(o *libtch.Ctensor, s libtch.Cscalar) { libtch.AtgClampMin(o, t.c, s) })
}

// Above returns where t > x.
func (t Tensor) Above(x float64) Tensor {
	return scalarOp(x, func(o *libtch.Ctensor, s libtch.Cscalar) { libtch.AtgGt(o, t.c, s) })
}

// Fill returns t with x wherever mask is true.
func (t Tensor) Fill(mask Tensor, x float64) Tensor {
	return scalarOp(x, func(o *libtch.Ctensor, s libtch.Cscalar) { libtch.AtgMaskedFill(o, t.c, mask.c, s) })
}

// Norm returns the Euclidean length over the last dimension, which it keeps with size 1.
func (t Tensor) Norm() Tensor {
	return scalarOp(2, func(o *libtch.Ctensor, s libtch.Cscalar) {
		libtch.AtgNormScalaroptDim(o, t.c, s, []int64{-1}, 1, 1)
	})
}

// Cat joins tensors along a dimension.
func Cat(dim int, tensors ...Tensor) Tensor {
	return op(func(o *libtch.Ctensor) { libtch.AtgCat(o, handles(tensors), len(tensors), int64(dim)) })
}

// LSTM runs one forward layer over t, shaped [sequences, positions, inputs], from a zero state, in float32.
// The weights are PyTorch's: input and hidden matrices, then input and hidden biases.
func (t Tensor) LSTM(weights [4]Tensor) Tensor {
	return own(C.ed_lstm(t.ptr(), pointers(weights[:])))
}

func scalarOp(x float64, call func(*libtch.Ctensor, libtch.Cscalar)) Tensor {
	s := libtch.AtsFloat(x)
	defer libtch.AtsFree(s)
	return op(func(o *libtch.Ctensor) { call(o, s) })
}

func handles(tensors []Tensor) []libtch.Ctensor {
	out := make([]libtch.Ctensor, len(tensors))
	for i, t := range tensors {
		out[i] = t.c
	}
	return out
}
