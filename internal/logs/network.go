package logs

import (
	"context"
	"slices"

	"github.com/edscore-go/edscore/internal/ml"
	"github.com/edscore-go/edscore/internal/ml/nn"
	"github.com/edscore-go/edscore/pretrain"
)

// TokensPerGiB is about how many positions have activations that take 1 GiB, at the paper's sizes.
// Larger batches than the device has room for are cut into parts.
const TokensPerGiB = 8192

// Encoder is the interaction embedding with a tower on top.
type Encoder struct {
	Embedding nn.InteractionEmbedding
	Tower     nn.Tower
	Spec      nn.TowerSpec
	Framing   nn.Framing
}

// NewEncoder makes one that reads the named features.
func NewEncoder(p nn.Path, spec nn.TowerSpec, schema pretrain.Schema, inputs []string) Encoder {
	return Encoder{
		Embedding: nn.NewInteractionEmbedding(p.Sub("embedding"), schema.Features, schema.MaxLength+1, spec.Embedding),
		Tower:     nn.NewTower(p.Sub("tower"), spec),
		Spec:      spec,
		Framing:   nn.Framing{Schema: schema, Inputs: inputs},
	}
}

// Pool returns a vector for each sequence of an input that the encoder's framing has made.
func (e Encoder) Pool(pass *nn.Pass, in nn.Input) ml.Tensor {
	_, pooled := e.Tower(pass, e.Embedding.Forward(pass, in), in.Seqs)
	return pooled()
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
	var rows [][]float64
	for values := range slices.Chunk(t.Values(), t.Size(1)) {
		row := make([]float64, len(values))
		for j, x := range values {
			row[j] = float64(x)
		}
		rows = append(rows, row)
	}
	return rows
}

// predictor is one of an outcome's networks.
type predictor struct {
	// outcome is the outcome's index, and output the place of the network's row in a reading's outputs.
	outcome, output int
	framing         nn.Framing
	forward         func(*nn.Pass, nn.Input) ml.Tensor
}

// newPredictors makes each outcome's networks: the members', and in a blend the frozen encoder that the probes read.
func (m *Model) newPredictors(root nn.Path) (predictors []predictor) {
	schema := m.Codebook.Schema(m.Window)
	for i, o := range m.Outcomes() {
		own := root
		if i > 0 {
			own = root.Sub("outcome", i)
		}
		for k := range o.Members {
			at := own.Sub("member", k)
			n := NewNetwork(NewEncoder(at.Sub("encoder"), o.Tower, schema, o.Inputs), at.Sub("head"))
			predictors = append(predictors, predictor{i, k, n.Framing, n.Forward})
		}
		if o.FrozenInputs != nil {
			frozen := NewEncoder(own.Sub(FrozenName), o.Tower, schema, o.FrozenInputs)
			predictors = append(predictors, predictor{i, len(o.Members), frozen.Framing, frozen.Pool})
		}
	}
	return predictors
}

// fill sets its output in the readings that ask for its outcome. It takes at most partSize positions at a time.
func (p predictor) fill(ctx context.Context, r ml.Runner, partSize int, readings []Encoded) error {
	isOther := func(r Encoded) bool { return r.outcome != p.outcome }
	if slices.ContainsFunc(readings, isOther) {
		readings = slices.DeleteFunc(slices.Clone(readings), isOther) // the copies share their outputs
	}
	framedLength := func(i int) int { return readings[i].examples.Length(0) + 1 }
	return ml.InParts(ctx, r, len(readings), partSize, framedLength, func(b ml.Backend, start, end int) {
		in := p.framing.Frame(b, join(readings[start:end]))
		for i, row := range RowsOf(p.forward(nn.Predicting(b), in)) {
			readings[start+i].outputs[p.output] = row
		}
	})
}
