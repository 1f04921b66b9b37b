// Package ml is the operations that networks are written against.
//
// Package native has them in Go and assembly, for CPUs. Package torch has them on libtorch, for GPUs. Both take
// gradients. An operation that fails calls [panics.Fail], so a network has no error checks.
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
	// Take returns a matrix of the values that index lists, by their numbers in t, row by row.
	Take(index Tensor, rows, columns int) Tensor

	// Add, Sub and Mul work value by value. If u has one row, that goes with every row of t.
	Add(u Tensor) Tensor
	Sub(u Tensor) Tensor
	Mul(u Tensor) Tensor
	// Scale returns t·x, and Shift t + x.
	Scale(x float64) Tensor
	Shift(x float64) Tensor
	// RowSums returns a column with the sum of each row, and Sum a matrix with the one sum of all the values.
	RowSums() Tensor
	Sum() Tensor
	// MatMul returns the matrix product t·u.
	MatMul(u Tensor) Tensor
	// Linear returns t·weightᵀ + bias, for a weight that is also used as a table. The bias may be nil.
	Linear(weight, bias Tensor) Tensor
	Tanh() Tensor
	ReLU() Tensor
	Sigmoid() Tensor
	Exp() Tensor
	Sqrt() Tensor
	Dropout(d Dropout) Tensor

	// LayerNorm standardises each row, then scales and shifts it.
	LayerNorm(n LayerNorm) Tensor
	// AddNorm is the LayerNorm of t + dropout(branch), as after each half of a Transformer's layer.
	AddNorm(branch Tensor, d Dropout, n LayerNorm) Tensor
	// ScaleNorm gives each row the length gain, as Nguyen and Salazar do.
	ScaleNorm(gain Tensor) Tensor

	// LogSoftmax returns the logarithm of each row's softmax.
	LogSoftmax() Tensor
	// CrossEntropy returns a column with the loss of each row of logits, given the index of its class.
	CrossEntropy(classes Tensor) Tensor
	// BinaryCrossEntropy returns the loss of each logit, given a truth from 0 to 1.
	BinaryCrossEntropy(truth Tensor) Tensor

	Choices
}

// Choices is the operations on a [Tensor] through which no gradient flows.
type Choices interface {
	// Detach returns the same values.
	Detach() Tensor
	// SetRows returns t with the rows that index lists replaced by those of u. Both may be vectors of indices.
	SetRows(index, u Tensor) Tensor
	// Matches compares two columns, or two vectors of indices. It returns a column with 1 where they are within
	// the tolerance, and otherwise 0.
	Matches(u Tensor, tolerance float64) Tensor
	// Sample draws an index from the softmax of each row, without the barred columns. It takes the first at which the
	// running sum of the probabilities passes the row's draw, which is from 0 up to 1.
	Sample(draws []float32, barred []int32) Tensor
	// ArgMax copies to the host the column of each row's first maximum.
	ArgMax() []int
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
	// Full returns a matrix with x in every place.
	Full(x float64, rows, columns int) Tensor
	// Pack makes a packing in which sequence i is the rows from offsets[i] up to offsets[i+1].
	Pack(offsets []int64) Packing
	// Cat joins matrices along a dimension.
	Cat(dim int, tensors ...Tensor) Tensor

	// Chain passes a state through n steps, such as a stack of layers. After each step it
	// frees every tensor made so far but the new state, so memory doesn't grow with n.
	Chain(state []Tensor, n int, step func(i int, state []Tensor) []Tensor) []Tensor
	// Recomputed returns forward(), which must put the two halves of x through the layers. No activations are
	// stored for its gradients: they are rebuilt from its result. So while training it must not be inside a
	// Chain, which would free that.
	Recomputed(x Tensor, layers []Coupling, forward func() Tensor) Tensor
}

// Coupling is the two branches of a reversible layer: y1 = x1 + F(x2), and y2 = x2 + G(y1).
// Each must drop the same values whenever it is called.
type Coupling struct {
	F, G func(Tensor) Tensor
}
