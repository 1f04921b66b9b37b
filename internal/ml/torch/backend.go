package torch

import (
	"slices"

	"github.com/edscore-go/edscore/internal/ml"
)

// Backend implements [ml.Backend] for one run through a network, and takes that run's gradients.
type Backend struct {
	Device Device
	// recompute holds the backward passes of the layers that stored no activations.
	recompute []func()
}

// Ints implements [ml.Backend].
func (b *Backend) Ints(data []int64) ml.Tensor { return b.Device.Ints(data).ML() }

// Floats implements [ml.Backend].
func (b *Backend) Floats(data []float32, rows, columns int) ml.Tensor {
	return b.Device.Floats(data, rows, columns).ML()
}

// Full implements [ml.Backend].
func (b *Backend) Full(x float64, rows, columns int) ml.Tensor {
	full := b.Device.Zeros(rows, columns)
	if x != 0 {
		full = full.Shift(x)
	}
	return full.ML()
}

// Pack implements [ml.Backend].
func (b *Backend) Pack(offsets []int64) ml.Packing { return adaptedPacking{b.Device.Pack(offsets...)} }

// Cat implements [ml.Backend].
func (b *Backend) Cat(dim int, tensors ...ml.Tensor) ml.Tensor {
	return Cat(dim, allOf(tensors)...).ML()
}

// Chain implements [ml.Backend].
func (b *Backend) Chain(state []ml.Tensor, n int, step func(int, []ml.Tensor) []ml.Tensor) []ml.Tensor {
	return allML(Chain(allOf(state), n, func(i int, state []Tensor) []Tensor { return allOf(step(i, allML(state))) }))
}

// Recomputed implements [ml.Backend].
func (b *Backend) Recomputed(x ml.Tensor, layers []ml.Coupling, forward func() ml.Tensor) ml.Tensor {
	if !GradEnabled() {
		return forward()
	}
	var y Tensor
	WithGrad(false, func() { y = Of(forward()) })
	y = y.Track(true)
	b.recompute = append(b.recompute, func() {
		dy := y.Grad()
		if !dy.Defined() {
			return
		}
		state := slices.Concat(halves(y.Detach()), halves(dy))
		state = Chain(state, len(layers), func(i int, state []Tensor) []Tensor {
			return reverse(layers[len(layers)-1-i], state[0], state[1], state[2], state[3])
		})
		Of(x).Backward(Cat(1, state[2], state[3]))
	})
	return y.ML()
}

func halves(x Tensor) []Tensor {
	half := x.Size(1) / 2
	return []Tensor{x.Narrow(1, 0, half), x.Narrow(1, half, half)}
}

// reverse rebuilds a layer's inputs from its outputs, and adds to its weights' gradients.
// It returns x1, x2 and their gradients.
func reverse(layer ml.Coupling, y1, y2, dy1, dy2 Tensor) []Tensor {
	tracked := y1.Detach().Track(true)
	g := Of(layer.G(tracked.ML()))
	g.Backward(dy2)
	x2 := y2.Sub(g.Detach())
	dx1 := dy1.Add(tracked.Grad())

	tracked = x2.Detach().Track(true)
	f := Of(layer.F(tracked.ML()))
	f.Backward(dx1)
	x1 := y1.Sub(f.Detach())
	dx2 := dy2.Add(tracked.Grad())
	return []Tensor{x1, x2, dx1, dx2}
}

// Recomputes reports whether [Backend.Backward] will take several backward passes.
// A weight may then be in more than one of them.
func (b *Backend) Recomputes() bool { return len(b.recompute) > 0 }

// Backward adds the loss's gradients to the weights.
func (b *Backend) Backward(loss Tensor) {
	loss.Backward(Tensor{})
	for _, backward := range slices.Backward(b.recompute) {
		backward()
	}
	b.recompute = nil
}
