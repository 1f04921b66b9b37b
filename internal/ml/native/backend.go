package native

import (
	"slices"

	"github.com/edscore-go/edscore/internal/ml"
	"github.com/edscore-go/edscore/internal/ml/native/kernel"
	"github.com/edscore-go/edscore/internal/panics"
)

// backend is the state of one call. It is used again by later ones, so a steady call allocates little.
type backend struct {
	kernels *kernel.Set
	threads chan struct{}
	arena   arena
	// The first so many tensors are in use.
	tensors []*tensor
	used    int
	// levels is the input of the int8 product in progress.
	levels kernel.Levels
}

func (b *backend) reset() {
	for _, t := range b.tensors[:b.used] {
		*t = tensor{}
	}
	b.used = 0
	b.arena.reset()
}

// own returns a tensor that lasts as long as the call.
func (b *backend) own(t tensor) *tensor {
	if b.used == len(b.tensors) {
		b.tensors = append(b.tensors, new(tensor))
	}
	owned := b.tensors[b.used]
	b.used++
	*owned = t
	owned.backend = b
	return owned
}

// strideFor keeps rows from being a multiple of 1 KiB apart, when they would all compete for a few lines of the cache.
func strideFor(words int) int {
	if words%256 == 0 {
		return words + kernel.Group
	}
	return words
}

// newTensor returns a matrix for the caller to fill, padding included.
func (b *backend) newTensor(rows, columns int) *tensor {
	stride := strideFor(kernel.Padded(columns))
	memory, id := b.arena.allocate(rows * stride)
	return b.own(tensor{matrix: kernel.Matrix{Data: memory, Rows: rows, Columns: columns, Stride: stride}, block: id})
}

func (b *backend) Ints(data []int64) ml.Tensor {
	return b.own(tensor{matrix: kernel.Matrix{Rows: len(data), Columns: 1}, indices: data})
}

func (b *backend) Floats(data []float32, rows, columns int) ml.Tensor {
	if len(data) != rows*columns {
		panics.Fail("%d values don't fill %d rows of %d", len(data), rows, columns)
	}
	t := b.newTensor(rows, columns)
	t.matrix.Fill(kernel.Factor{Data: data, RowStride: columns, ColumnStride: 1})
	return t
}

func (b *backend) Cat(dim int, tensors ...ml.Tensor) ml.Tensor {
	shape := [2]int{tensors[0].Size(0), tensors[0].Size(1)}
	for _, t := range tensors[1:] {
		shape[dim] += t.Size(dim)
		if t.Size(1-dim) != shape[1-dim] {
			panics.Fail("tensors of %d and %d can't be joined", shape[1-dim], t.Size(1-dim))
		}
	}
	joined := b.newTensor(shape[0], shape[1])
	if shape[1]%kernel.Group != 0 {
		clear(joined.matrix.Data) // for the padding
	}
	var corner [2]int
	for _, t := range tensors {
		joined.matrix.RowRange(corner[0], t.Size(0)).Paste(corner[1], t.Size(1), matrixOf(t).Factor())
		corner[dim] += t.Size(dim)
	}
	return joined
}

func (b *backend) Chain(state []ml.Tensor, n int, step func(int, []ml.Tensor) []ml.Tensor) []ml.Tensor {
	mark := b.arena.made
	for i := range n {
		state = step(i, state)
		b.arena.free(mark, func(id int) bool {
			return slices.ContainsFunc(state, func(t ml.Tensor) bool { return t.(*tensor).block == id })
		})
	}
	return state
}

func (b *backend) Recomputed(_ ml.Tensor, _ []ml.Coupling, forward func() ml.Tensor) ml.Tensor {
	return forward()
}
