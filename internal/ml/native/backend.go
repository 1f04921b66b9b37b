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
	// product multiplies all matrices but a packed layer's.
	product *kernel.Product
	crew
	tape
	arena arena
	// The first so many tensors are in use.
	tensors []*tensor
	used    int
	// levels is the input of the int8 product in progress.
	levels kernel.Levels
}

func newBackend(kernels *kernel.Set, budget *threads) *backend {
	return &backend{kernels: kernels, crew: crew{threads: budget}, arena: arena{mapped: mappings{}}}
}

// call runs f in float32 and without gradients, unless f sets otherwise. The tensors that it makes end with it.
func (b *backend) call(f func()) error {
	defer b.dismiss()
	defer func() {
		for _, t := range b.tensors[:b.used] {
			*t = tensor{}
		}
		b.used = 0
		b.tape = tape{}
	}()
	return panics.Catch(func() error {
		b.product = &b.kernels.Float
		b.arena.reset()
		f()
		return nil
	})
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

// newLike is newTensor in the shape of t.
func (b *backend) newLike(t *tensor) *tensor { return b.newTensor(t.matrix.Rows, t.matrix.Columns) }

// newPadded returns a matrix for the caller to fill, but for its padding.
func (b *backend) newPadded(rows, columns int) *tensor {
	t := b.newTensor(rows, columns)
	t.matrix.ClearPadding()
	return t
}

func (b *backend) newZeros(rows, columns int) *tensor {
	t := b.newTensor(rows, columns)
	b.copy(t.matrix, zerosLike(t.matrix))
	return t
}

func zerosLike(m kernel.Matrix) kernel.Matrix { return kernel.Zeros(m.Rows, m.Columns) }

func (b *backend) copy(dst, x kernel.Matrix) {
	b.inRuns(dst, func(r run) { b.kernels.Copy(r.of(dst), r.of(x)) })
}

// Matrix implements [kernel.Memory].
func (b *backend) Matrix(rows, columns int) kernel.Matrix { return b.newTensor(rows, columns).matrix }

func (b *backend) Ints(data []int64) ml.Tensor {
	return b.own(tensor{matrix: kernel.Matrix{Rows: len(data), Columns: 1}, indices: data})
}

func (b *backend) Floats(data []float32, rows, columns int) ml.Tensor {
	t := b.newTensor(rows, columns)
	t.fill(data)
	return t
}

func (b *backend) Full(x float64, rows, columns int) ml.Tensor {
	t := b.newTensor(rows, columns)
	t.matrix.Fill(kernel.Factor{Data: []float32{float32(x)}})
	return t
}

func (b *backend) Chain(state []ml.Tensor, n int, step func(int, []ml.Tensor) []ml.Tensor) []ml.Tensor {
	before := b.arena.made
	for i := range n {
		state = step(i, state)
		b.arena.free(func(id int) bool {
			holds := func(t ml.Tensor) bool { return t.(*tensor).block == id }
			return id > before && !b.kept[id] && !slices.ContainsFunc(state, holds)
		})
	}
	return state
}
