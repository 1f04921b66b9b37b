package nn

import "github.com/edscore-go/edscore/internal/ml"

// Pass is one run through a model.
type Pass struct {
	ml.Backend
	train bool
	seed  uint64
}

// NewPass returns a pass whose random choices depend only on the seed. Dropout is on if train is.
func NewPass(b ml.Backend, train bool, seed uint64) *Pass {
	return &Pass{Backend: b, train: train, seed: seed}
}

// Predicting returns a pass without dropout.
func Predicting(b ml.Backend) *Pass { return &Pass{Backend: b} }

// Seed returns the next seed of the pass (SplitMix64).
func (p *Pass) Seed() uint64 {
	p.seed += 0x9e3779b97f4a7c15
	z := (p.seed ^ p.seed>>30) * 0xbf58476d1ce4e5b9
	z = (z ^ z>>27) * 0x94d049bb133111eb
	return z ^ z>>31
}

// withSeed returns a pass like p that makes its own random choices.
func (p *Pass) withSeed(seed uint64) *Pass { return NewPass(p.Backend, p.train, seed) }

// NextDropout returns the pass's next dropout, which drops nothing unless it is training.
func (p *Pass) NextDropout(rate float64) ml.Dropout {
	if !p.train {
		rate = 0
	}
	return ml.Dropout{Rate: rate, Seed: p.Seed()}
}

// Dropout drops a share of x while training.
func (p *Pass) Dropout(x ml.Tensor, rate float64) ml.Tensor { return x.Dropout(p.NextDropout(rate)) }

// Scoped frees the tensors that f makes, except the one it returns.
func (p *Pass) Scoped(f func() ml.Tensor) ml.Tensor {
	return p.Chain(nil, 1, func(int, []ml.Tensor) []ml.Tensor { return []ml.Tensor{f()} })[0]
}
