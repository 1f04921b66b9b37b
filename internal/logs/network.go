package logs

import (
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

// ensemble is all of a model's networks.
type ensemble struct {
	// frozen is the pre-trained encoder that the probes read. It is nil unless the model is a blend.
	frozen  *Encoder
	members []Network
}

func (m *Model) newEnsemble(root nn.Path) (e ensemble) {
	schema := m.Codebook.Schema(m.Window)
	if m.FrozenInputs != nil {
		frozen := NewEncoder(root.Sub(FrozenName), m.Tower, schema, m.FrozenInputs)
		e.frozen = &frozen
	}
	for k := range m.Members {
		at := root.Sub("member", k)
		e.members = append(e.members, NewNetwork(NewEncoder(at.Sub("encoder"), m.Tower, schema, m.Inputs), at.Sub("head")))
	}
	return e
}

// fill sets the value of each reading.
func (m *Model) fill(pass *nn.Pass, e ensemble, readings []Reading) {
	var seqs pretrain.Sequences
	for _, r := range readings {
		seqs.Append(r.examples.Seqs, 0, r.examples.Length(0))
	}
	pooled := make([][]float64, len(readings))
	if e.frozen != nil {
		pooled = RowsOf(pass.Scoped(func() ml.Tensor { return e.frozen.Pool(pass, e.frozen.Framing.Frame(pass, seqs)) }))
	}
	in := e.members[0].Framing.Frame(pass, seqs) // every member reads the same features
	values := make([]float64, len(readings))
	for k, member := range m.Members {
		outputs := pass.Scoped(func() ml.Tensor { return e.members[k].Forward(pass, in) })
		for i, output := range outputs.Values() {
			parts := member.Parts(readings[i].examples.Summaries[0], pooled[i], member.Scaling.Score(float64(output)))
			values[i] += Mixed(member.Mix, parts) / float64(len(m.Members))
		}
	}
	for i, value := range values {
		readings[i].value = value
	}
}
