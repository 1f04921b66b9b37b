package nn

import (
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/edscore-go/edscore/internal/ml/torch"
)

// favor is multi-head attention by FAVOR+ with the ReLU kernel.
type favor struct {
	qkv, out Linear
	features torch.Tensor
	heads    int
	dropout  float64
}

func newFavor(p Path, width int, s TowerSpec) favor {
	inner := s.Heads * s.HeadWidth
	return favor{
		qkv:      NewLinear(p.Sub("qkv"), width, 3*inner),
		out:      NewLinear(p.Sub("out"), inner, width),
		features: p.Random("features", orthogonalFeatures(s.HeadWidth), s.RandomFeatures, s.HeadWidth),
		heads:    s.Heads,
		dropout:  s.Dropout,
	}
}

func (f favor) Forward(pass *Pass, x torch.Tensor, seqs torch.Packing) torch.Tensor {
	attention := torch.FavorAttention{Seqs: seqs, Heads: f.heads, Features: f.features}
	return pass.Dropout(f.out.Forward(attention.Apply(f.qkv.Forward(x))), f.dropout)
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

// f and g are the layer's two branches. Each has a pass of its own, so that it drops
// the same values whenever it is run with the same seed.
func (l reversible) f(train bool, seed uint64, x2 torch.Tensor, seqs torch.Packing) torch.Tensor {
	return l.attention.Forward(NewPass(train, seed), l.attentionNorm.Forward(x2), seqs)
}

func (l reversible) g(train bool, seed uint64, y1 torch.Tensor) torch.Tensor {
	return l.feedForward.Forward(NewPass(train, ^seed), l.feedForwardNorm.Forward(y1))
}

// Forward returns y1 and y2.
func (l reversible) Forward(train bool, seed uint64, x1, x2 torch.Tensor, seqs torch.Packing) []torch.Tensor {
	y1 := x1.Add(l.f(train, seed, x2, seqs))
	y2 := x2.Add(l.g(train, seed, y1))
	return []torch.Tensor{y1, y2}
}

// Backward rebuilds the inputs from the outputs, adds to the weights' gradients,
// and returns x1, x2 and their gradients.
func (l reversible) Backward(train bool, seed uint64, y1, y2, dy1, dy2 torch.Tensor, seqs torch.Packing) []torch.Tensor {
	tracked := y1.Detach().Track(true)
	g := l.g(train, seed, tracked)
	g.Backward(dy2)
	x2, dx1 := y2.Sub(g.Detach()), dy1.Add(tracked.Grad())

	tracked = x2.Detach().Track(true)
	f := l.f(train, seed, tracked, seqs)
	f.Backward(dx1)
	return []torch.Tensor{y1.Sub(f.Detach()), x2, dx1, dy2.Add(tracked.Grad())}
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

// releaseEvery is how many layers are recomputed before freed pages go back to the system. Gradients settle in the
// holes that activations leave, so the C heap would grow with depth; but taking the pages again costs time.
const releaseEvery = 4

func halves(x torch.Tensor) []torch.Tensor {
	half := x.Size(1) / 2
	return []torch.Tensor{x.Narrow(1, 0, half), x.Narrow(1, half, half)}
}

func (e performer) Forward(pass *Pass, x torch.Tensor, seqs torch.Packing) torch.Tensor {
	x = x.Float() // the streams are sums, from which recomputing subtracts again
	recompute := e.recompute && torch.GradEnabled()
	seeds := make([]uint64, len(e.layers))
	var y torch.Tensor
	torch.WithGrad(torch.GradEnabled() && !recompute, func() {
		y = torch.Cat(1, torch.Chain(halves(x), len(e.layers), func(i int, s []torch.Tensor) []torch.Tensor {
			seeds[i] = pass.Seed()
			return e.layers[i].Forward(pass.train, seeds[i], s[0], s[1], seqs)
		})...)
	})
	if !recompute {
		return y
	}
	y = y.Track(true)
	pass.recompute = append(pass.recompute, func() {
		dy := y.Grad()
		if !dy.Defined() {
			return
		}
		s := torch.Chain(append(halves(y.Detach()), halves(dy)...), len(e.layers), func(i int, s []torch.Tensor) []torch.Tensor {
			if i > 0 && i%releaseEvery == 0 && x.Device() == torch.CPU {
				torch.ReleaseMemory()
			}
			i = len(e.layers) - 1 - i
			return e.layers[i].Backward(pass.train, seeds[i], s[0], s[1], s[2], s[3], seqs)
		})
		x.Backward(torch.Cat(1, s[2], s[3]))
	})
	return y
}
