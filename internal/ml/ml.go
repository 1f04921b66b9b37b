// Package ml is the operations that networks are written against.
//
// Package native has them in Go and assembly, for prediction. Package torch has them on libtorch, with
// gradients and GPUs. An operation that fails calls [panics.Fail], so a network has no error checks.
package ml

// Tensor is a matrix of numbers, or a vector of indices. A matrix of activations
// has a row for each position of each sequence, with no padding between them.
type Tensor interface {
	// Size returns the number of rows for dimension 0, and of columns for dimension 1.
	Size(dim int) int
	// Values copies the tensor to the host, row by row.
	Values() []float32
	// Float converts a tensor that a device holds in fewer bits to float32.
	Float() Tensor

	// Narrow returns n rows or columns, from start.
	Narrow(dim, start, n int) Tensor
	// Rows returns the rows that index lists.
	Rows(index Tensor) Tensor

	// Add returns t + u. If u has one row, it is added to every row.
	Add(u Tensor) Tensor
	// MatMul returns the matrix product t·u.
	MatMul(u Tensor) Tensor
	// Linear returns t·weightᵀ + bias, for a weight that is also used as a table. The bias may be nil.
	Linear(weight, bias Tensor) Tensor
	Tanh() Tensor
	ReLU() Tensor
	Dropout(d Dropout) Tensor

	// LayerNorm standardises each row, then scales and shifts it.
	LayerNorm(n LayerNorm) Tensor
	// AddNorm is the LayerNorm of t + dropout(branch), as after each half of a Transformer's layer.
	AddNorm(branch Tensor, d Dropout, n LayerNorm) Tensor
	// ScaleNorm gives each row the length gain, as Nguyen and Salazar do.
	ScaleNorm(gain Tensor) Tensor
}

// Dropout says how to zero a share of some values and scale up the rest. The same seed drops the same ones.
type Dropout struct {
	Rate float64
	Seed uint64
}

// LayerNorm holds the weights of [Tensor.LayerNorm].
type LayerNorm struct {
	Weight, Bias Tensor
	Epsilon      float64
}

// Packing says how the rows of a matrix divide into sequences, none of them empty.
type Packing interface {
	// Rows returns the number of rows in all.
	Rows() int
	// Longest returns the number of rows in the longest sequence.
	Longest() int
	// Index returns a vector with f(sequence, place in the sequence) for each row.
	// It is made once, so a name must always come with the same f.
	Index(name string, f func(seq int, place int64) int64) Tensor
	// Owners returns the number of each row's sequence.
	Owners() Tensor

	// Sum, Mean and Max return a row for each sequence.
	Sum(x Tensor) Tensor
	Mean(x Tensor) Tensor
	Max(x Tensor) Tensor
	// Reverse returns x with the rows of each sequence in reverse order.
	Reverse(x Tensor) Tensor

	// SoftmaxAttention is multi-head softmax(qkᵀ/√d)·v within each sequence.
	// A row of qkv holds every head's query, then every key, then every value.
	SoftmaxAttention(qkv Tensor, heads int, causal bool, d Dropout) Tensor
	// RelativeAttention is DeBERTa's: the score of position i for position j is (qᵢkⱼ + qᵢK[j−i] + kⱼQ[i−j]) / √(3d).
	// K is keys and Q is queries.
	// Each has a row for every distance from 1 − Longest up to Longest − 1, with all its heads.
	RelativeAttention(qkv Tensor, heads int, keys, queries Tensor, d Dropout) Tensor
	// FavorAttention is multi-head FAVOR+ within each sequence: φ(q)(φ(k)ᵀv) / φ(q)Σφ(k),
	// where φ(x) = ReLU(features·x) + 1e-3.
	FavorAttention(qkv Tensor, heads int, features Tensor) Tensor
	// CausalFavorAttention is the same with sums over a position and those before it, as [FavorSums] keeps them.
	CausalFavorAttention(qkv Tensor, heads int, features Tensor) Tensor
}

// Backend makes the tensors of one run through a network, and owns them.
type Backend interface {
	// Ints and Floats take values from the host, which must not change afterwards.
	Ints(data []int64) Tensor
	Floats(data []float32, rows, columns int) Tensor
	// Pack makes a packing in which sequence i is the rows from offsets[i] up to offsets[i+1].
	Pack(offsets []int64) Packing
	// Cat joins matrices along a dimension.
	Cat(dim int, tensors ...Tensor) Tensor

	// Chain passes a state through n steps, such as a stack of layers. After each step it
	// frees every tensor made so far but the new state, so memory doesn't grow with n.
	Chain(state []Tensor, n int, step func(i int, state []Tensor) []Tensor) []Tensor
	// Recomputed returns forward(), which must put the two halves of x through the layers. A back end
	// that takes gradients stores no activations for it, and rebuilds them from its result. So while
	// training it must not be inside a Chain, which would free that.
	Recomputed(x Tensor, layers []Coupling, forward func() Tensor) Tensor
}

// Coupling is the two branches of a reversible layer: y1 = x1 + F(x2), and y2 = x2 + G(y1).
// Each must drop the same values whenever it is called.
type Coupling struct {
	F, G func(Tensor) Tensor
}
