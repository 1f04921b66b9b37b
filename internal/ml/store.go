package ml

import (
	"fmt"
	"slices"
)

// Store holds the weights of networks, in whatever form its back end computes with.
type Store interface {
	// Blank returns zeros for the caller to fill and pass to Weight, which then needs no copy of it.
	Blank(count int) []float32
	// Weight makes a vector or a matrix. A trained one gathers gradients, in a [Learner].
	Weight(values []float32, shape []int, trained bool) Tensor
	// Linear makes a layer from a matrix that has a row for each output. The two may be used for nothing else.
	Linear(weight, bias Tensor, precision Precision) Linear
	// LSTM makes one direction of one layer. The weights may be used for nothing else.
	LSTM(weights LSTMWeights, precision Precision) LSTM
}

// Linear is a fully connected layer.
type Linear interface {
	// Forward returns x·weightᵀ + bias.
	Forward(x Tensor) Tensor
	// ForwardGELU returns the GELU of that, which is z·Φ(z).
	ForwardGELU(x Tensor) Tensor
}

// LSTMWeights are laid out as PyTorch's are, with the input, forget, cell and output gates in that order.
type LSTMWeights struct {
	Input, Hidden, InputBias, HiddenBias Tensor
}

// LSTM reads each sequence from its first row to its last, from a state of zeros, and returns every hidden state.
type LSTM func(x Tensor, seqs Packing) Tensor

// Precision is the type of number in which a model for prediction holds and multiplies its matrices.
type Precision int

// The precisions. The zero value rounds nothing.
const (
	FP32 Precision = iota
	BF16
	// Int8 rounds each row of the weights, and each row of the input, to 255 levels of its own.
	Int8
)

var precisionNames = []string{FP32: "fp32", BF16: "bf16", Int8: "int8"}

func (p Precision) String() string { return precisionNames[p] }

// ParsePrecision reads fp32, bf16 or int8.
func ParsePrecision(name string) (Precision, error) {
	i := slices.Index(precisionNames, name)
	if i < 0 {
		return FP32, fmt.Errorf("precision %q is not fp32, bf16 or int8", name)
	}
	return Precision(i), nil
}
