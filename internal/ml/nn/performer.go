package nn

import (
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/edscore-go/edscore/internal/ml"
)

// favor is multi-head attention by FAVOR+ with the ReLU kernel.
type favor struct {
	qkv, out ml.Linear
	features ml.Tensor
	heads    int
	dropout  float64
	causal   bool
}

func newFavor(p Path, width int, s TowerSpec) favor {
	inner := s.Heads * s.HeadWidth
	return favor{
		qkv:      NewLinear(p.Sub("qkv"), width, 3*inner),
		out:      NewLinear(p.Sub("out"), inner, width),
		features: p.Random("features", orthogonalFeatures(s.HeadWidth), s.RandomFeatures, s.HeadWidth),
		heads:    s.Heads,
		dropout:  s.Dropout,
		causal:   s.Causal,
	}
}

func (f favor) Forward(pass *Pass, x ml.Tensor, seqs ml.Packing) ml.Tensor {
	attend := seqs.FavorAttention
	if f.causal {
		attend = seqs.CausalFavorAttention
	}
	attended := attend(f.qkv.Forward(x), f.heads, f.features)
	return pass.Dropout(f.out.Forward(attended), f.dropout)
}

// orthogonalFeatures draws rows that are orthogonal within each block of d, by
// Gram-Schmidt. Each has the length of a Gaussian vector, times the kernel's d^-¼.
func orthogonalFeatures(d int) Init {
	return func(rng *rand.Rand, values []float32) {
		var block [][]float64
		for out := range slices.Chunk(values, d) {
			row := make([]float64, d)
			for i := range row {
				row[i] = rng.NormFloat64()
			}
			length := floats.Norm(row, 2) * math.Pow(float64(d), -0.25)
			block = block[:len(block)%d]
			for _, earlier := range block {
				floats.AddScaled(row, -floats.Dot(row, earlier), earlier)
			}
			floats.Scale(1/floats.Norm(row, 2), row)
			block = append(block, row)
			for i, x := range row {
				out[i] = float32(x * length)
			}
		}
	}
}

// reversible is the layer of Kim et al., section 4.2.
type reversible struct {
	attentionNorm, feedForwardNorm scaleNorm
	attention                      favor
	feedForward                    FeedForward
}

func newReversible(p Path, s TowerSpec) reversible {
	width := s.Hidden / 2
	return reversible{
		attentionNorm:   newScaleNorm(p.Sub("attention_norm"), width),
		attention:       newFavor(p.Sub("attention"), width, s),
		feedForwardNorm: newScaleNorm(p.Sub("feed_forward_norm"), width),
		feedForward:     NewFeedForward(p.Sub("feed_forward"), width, s.FeedForward, width, s.Dropout),
	}
}

// coupling returns the layer's two branches.
// Each run of a branch has a pass of its own, so that it always drops the same values.
func (l reversible) coupling(pass *Pass, seqs ml.Packing) ml.Coupling {
	seed := pass.Seed()
	return ml.Coupling{
		F: func(x2 ml.Tensor) ml.Tensor {
			return l.attention.Forward(pass.withSeed(seed), l.attentionNorm.Forward(x2), seqs)
		},
		G: func(y1 ml.Tensor) ml.Tensor {
			return l.feedForward.Forward(pass.withSeed(^seed), l.feedForwardNorm.Forward(y1))
		},
	}
}

// performer is a stack of reversible layers.
type performer struct {
	layers []reversible
	// recompute trades time for memory: no activations are kept for the backward pass.
	recompute bool
}

func newPerformer(p Path, s TowerSpec) performer {
	e := performer{recompute: s.Recompute}
	for i := range s.Layers {
		e.layers = append(e.layers, newReversible(p.Sub("layer", i), s))
	}
	return e
}

func (e performer) Forward(pass *Pass, x ml.Tensor, seqs ml.Packing) ml.Tensor {
	x = x.Float() // the streams are sums, from which recomputing subtracts again
	layers := make([]ml.Coupling, len(e.layers))
	for i, layer := range e.layers {
		layers[i] = layer.coupling(pass, seqs)
	}
	forward := func() ml.Tensor {
		half := x.Size(1) / 2
		streams := []ml.Tensor{x.Narrow(1, 0, half), x.Narrow(1, half, half)}
		streams = pass.Chain(streams, len(layers), func(i int, streams []ml.Tensor) []ml.Tensor {
			x1, x2 := streams[0], streams[1]
			y1 := x1.Add(layers[i].F(x2))
			y2 := x2.Add(layers[i].G(y1))
			return []ml.Tensor{y1, y2}
		})
		return pass.Cat(1, streams...)
	}
	if e.recompute {
		return pass.Recomputed(x, layers, forward)
	}
	return forward()
}
