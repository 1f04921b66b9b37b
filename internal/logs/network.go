package logs

import (
	"context"
	"slices"

	"github.com/edscore-go/edscore/internal/eval/stats"
	"github.com/edscore-go/edscore/internal/method"
	"github.com/edscore-go/edscore/internal/ml"
	"github.com/edscore-go/edscore/internal/ml/nn"
	"github.com/edscore-go/edscore/pretrain"
)

// TokensPerGiB is about how many positions have activations that take 1 GiB, at the paper's sizes.
// Larger batches than the device has room for are cut into parts.
const TokensPerGiB = 8192

// EmbeddingPrefix comes before a feature's name in the name of its embedding among an encoder's weights.
const EmbeddingPrefix = "embedding.feature."

// ForecasterName is where an encoder's weights hold the layer that gives its forecasts.
const ForecasterName = "forecaster"

// Encoder is the interaction embedding with a tower on top.
type Encoder struct {
	Embedding nn.InteractionEmbedding
	Tower     nn.Tower
	Spec      nn.TowerSpec
	Framing   nn.Framing
	// clock is nil unless it reads times, and forecaster unless it has forecasts.
	clock      *nn.Clock
	forecaster ml.Linear
}

// NewEncoder makes an encoder of a schema's sequences.
func NewEncoder(p nn.Path, schema pretrain.Schema, described Encoding) Encoder {
	spec := described.Tower
	schema.Span = described.Span
	e := Encoder{
		Embedding: nn.NewInteractionEmbedding(p.Sub("embedding"), schema.Features, schema.MaxLength+1, spec.Embedding),
		Tower:     nn.NewTower(p.Sub("tower"), spec),
		Spec:      spec,
		Framing:   nn.Framing{Schema: schema, Inputs: described.Inputs, Timed: described.Span > 0},
	}
	if described.Span > 0 {
		e.clock = nn.NewClock(p.Sub("clock"), spec)
	}
	if count := len(described.Forecasts); count > 0 {
		e.forecaster = nn.NewLinear(p.Sub(ForecasterName).In(ml.FP32), spec.Hidden, count)
	}
	return e
}

// Encode returns the states of an input's rows and of its sequences. Each is computed when it is asked for.
func (e Encoder) Encode(pass *nn.Pass, in nn.Input) (states, pooled func() ml.Tensor) {
	x := e.Embedding.Forward(pass, in)
	if in.When == nil {
		return e.Tower(pass, x, in.Seqs)
	}
	x = x.Add(e.clock.Embed(in))
	counted := e.clock.Count(pass, x, in.Seqs)
	states, mean := e.Tower(pass, x, in.Seqs)
	return states, func() ml.Tensor { return mean().Float().Add(counted) }
}

// outcomeNetwork is a member's network, or an outcome's frozen encoder.
type outcomeNetwork struct {
	// outcome is the outcome's index.
	outcome int
	// output is the place of the network's row among the outputs of an [Encoded].
	output  int
	framing nn.Framing
	forward func(*nn.Pass, nn.Input) ml.Tensor
}

// newNetworks makes those that each outcome needs: its members' own, and the frozen encoder.
func (m *Model) newNetworks(root nn.Path) (networks []outcomeNetwork) {
	schema := m.Codebook.Schema(m.Window)
	for i, o := range m.Outcomes {
		own := root
		if i > 0 {
			own = root.Sub("outcome", i)
		}
		for k := range o.networks() {
			at := own.Sub("member", k)
			n := NewNetwork(NewEncoder(at.Sub("encoder"), schema, o.Finetuned()), at.Sub("head"))
			networks = append(networks, outcomeNetwork{outcome: i, output: k, framing: n.Framing, forward: n.Forward})
		}
		if o.Needs(method.Encoder) {
			frozen := NewEncoder(own.Sub(FrozenName), schema, o.Frozen())
			networks = append(networks, outcomeNetwork{
				outcome: i,
				output:  o.networks(),
				framing: frozen.Framing,
				forward: frozen.Describe,
			})
		}
	}
	return networks
}

// fill sets the network's output in each history that asks for its outcome.
// It takes at most partSize positions at a time.
func (n outcomeNetwork) fill(ctx context.Context, r ml.Runner, partSize int, batch []Encoded) error {
	isOther := func(e Encoded) bool { return e.outcome != n.outcome }
	if slices.ContainsFunc(batch, isOther) {
		batch = slices.DeleteFunc(slices.Clone(batch), isOther) // The copies share their outputs with the originals.
	}
	framedLength := func(i int) int { return batch[i].examples.Length(0) + 1 }
	return ml.InParts(ctx, r, len(batch), partSize, framedLength, func(b ml.Backend, start, end int) {
		in := n.framing.Frame(b, join(batch[start:end]))
		for i, row := range RowsOf(n.forward(nn.Predicting(b), in)) {
			batch[start+i].outputs[n.output] = row
		}
	})
}

// Pool returns a vector for each sequence of an input that the encoder's framing has made.
func (e Encoder) Pool(pass *nn.Pass, in nn.Input) ml.Tensor {
	_, pooled := e.Encode(pass, in)
	return pooled()
}

// Describe is [Encoder.Pool], with any forecasts after each vector.
func (e Encoder) Describe(pass *nn.Pass, in nn.Input) ml.Tensor {
	pooled := e.Pool(pass, in).Float()
	if e.forecaster == nil {
		return pooled
	}
	return pass.Cat(1, pooled, e.forecaster.Forward(pooled).Float())
}

// Network is an encoder with a head.
type Network struct {
	Encoder
	head ml.Linear
}

// NewNetwork gives an encoder a head, which is always in fp32.
func NewNetwork(e Encoder, head nn.Path) Network {
	return Network{Encoder: e, head: nn.NewLinearFrom(head.In(ml.FP32), e.Spec.Hidden, 1, nn.Constant(0))}
}

// Forward returns a standardised score for each sequence.
func (n Network) Forward(pass *nn.Pass, in nn.Input) ml.Tensor {
	return n.head.Forward(n.Pool(pass, in)).Float()
}

// RowsOf copies a matrix to the host.
func RowsOf(t ml.Tensor) [][]float64 {
	return slices.Collect(slices.Chunk(stats.Convert[float64](t.Values()), t.Size(1)))
}
