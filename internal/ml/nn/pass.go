package nn

import (
	"slices"

	"github.com/edscore-go/edscore/internal/ml/torch"
)

// Pass is one run through a model. The zero value predicts: no dropout.
type Pass struct {
	train bool
	seed  uint64
	// recompute holds the backward passes of encoders that stored no activations.
	recompute []func()
}

// NewPass returns a pass whose random choices depend only on the seed. Dropout is on if train is.
func NewPass(train bool, seed uint64) *Pass { return &Pass{train: train, seed: seed} }

// Seed returns the next seed of the pass (SplitMix64).
func (p *Pass) Seed() uint64 {
	p.seed += 0x9e3779b97f4a7c15
	z := (p.seed ^ p.seed>>30) * 0xbf58476d1ce4e5b9
	z = (z ^ z>>27) * 0x94d049bb133111eb
	return z ^ z>>31
}

// NextDropout returns the pass's next dropout, which drops nothing unless it is training.
func (p *Pass) NextDropout(rate float64) torch.Dropout {
	if !p.train {
		rate = 0
	}
	return torch.Dropout{Rate: rate, Seed: p.Seed()}
}

// Dropout drops a share of x while training.
func (p *Pass) Dropout(x torch.Tensor, rate float64) torch.Tensor {
	return p.NextDropout(rate).Apply(x)
}

// Recomputes reports whether [Pass.Backward] will take several backward passes, of which a weight may be in more than one.
func (p *Pass) Recomputes() bool { return len(p.recompute) > 0 }

// Backward adds the loss's gradients to the weights.
func (p *Pass) Backward(loss torch.Tensor) {
	loss.Backward(torch.Tensor{})
	for _, backward := range slices.Backward(p.recompute) {
		backward()
	}
	p.recompute = nil
}
