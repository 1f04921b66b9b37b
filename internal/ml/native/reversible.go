package native

import (
	"slices"

	"github.com/edscore-go/edscore/internal/ml"
)

func (b *backend) Recomputed(input ml.Tensor, layers []ml.Coupling, forward func() ml.Tensor) ml.Tensor {
	if !b.recording {
		return forward()
	}
	b.recording = false
	y := forward().(*tensor)
	b.recording, b.recomputes = true, true

	x := input.(*tensor)
	s := b.addStep(y, []*tensor{x})
	s.reads(y)
	s.backward = func(dy *tensor) {
		half := y.matrix.Columns / 2
		var streams [2]*tensor
		for i := range streams {
			streams[i] = b.copyColumns(y, i*half, half)
			streams[i].gradient = b.copyColumns(dy, i*half, half)
			streams[i].tracked = true
		}
		for _, layer := range slices.Backward(layers) {
			b.undo(layer.G, streams[0], streams[1])
			b.undo(layer.F, streams[1], streams[0])
		}
		b.hand(x, b.Cat(1, streams[0].gradient, streams[1].gradient).(*tensor))
	}
	return y
}

// undo takes branch(x) away from a sum that it was added to, and passes the sum's gradient back through the branch.
func (b *backend) undo(branch func(ml.Tensor) ml.Tensor, x, sum *tensor) {
	start := b.mark()
	added := branch(x).(*tensor)
	b.mix(sum.matrix, sum.matrix, added.matrix, 1, -1)
	b.accumulate(added, sum.gradient.matrix)
	b.unwind(start, nil)
}
