package dpa

import (
	"slices"

	"github.com/edscore-go/edscore/internal/ml/nn"
	"github.com/edscore-go/edscore/internal/ml/torch"
	"github.com/edscore-go/edscore/internal/ml/train"
	"github.com/edscore-go/edscore/pretrain"
)

// tokensPerGiB is about how many positions have activations that take 1 GiB, at the paper's sizes.
// Larger batches than the device has room for are cut into parts whose gradients add up.
const tokensPerGiB = 8192

// encoder is the interaction embedding with a tower on top.
type encoder struct {
	embedding nn.InteractionEmbedding
	tower     nn.Tower
	spec      nn.TowerSpec
	framing   nn.Framing
	device    torch.Device
	// partSize is the most positions that it predicts from at once.
	partSize int
}

func newEncoder(p nn.Path, spec nn.TowerSpec, schema pretrain.Schema, inputs []string) encoder {
	return encoder{
		embedding: nn.NewInteractionEmbedding(p.Sub("embedding"), schema.Features, schema.MaxLength+1, spec.Embedding),
		tower:     nn.NewTower(p.Sub("tower"), spec),
		spec:      spec,
		framing:   nn.Framing{Schema: schema, Inputs: inputs},
		device:    p.Device(),
		partSize:  p.Device().PartSize(tokensPerGiB),
	}
}

// withTower returns an encoder that shares this one's embedding.
func (e encoder) withTower(p nn.Path, spec nn.TowerSpec) encoder {
	e.tower, e.spec = nn.NewTower(p, spec), spec
	return e
}

// forPretraining describes the encoder to the trainer.
func (e encoder) forPretraining() train.Tower {
	return train.Tower{
		Width: e.spec.Hidden,
		Encode: func(pass *nn.Pass, in nn.Input, rows torch.Tensor, pool bool) (states, pooled torch.Tensor) {
			allStates, allPooled := e.tower(pass, e.embedding.Forward(in), in.Seqs)
			if rows.Defined() {
				states = allStates().Rows(rows)
			}
			if pool {
				pooled = allPooled()
			}
			return states, pooled
		},
		Tied: func(p nn.Path, feature int) train.Output {
			leave := nn.NewLinear(p, e.spec.Hidden, e.spec.Embedding)
			return func(h torch.Tensor) torch.Tensor { return e.embedding.Logits(feature, leave.Forward(h)) }
		},
	}
}

// pool returns a vector for each sequence.
func (e encoder) pool(pass *nn.Pass, seqs pretrain.Sequences) torch.Tensor {
	in := e.framing.Frame(e.device, seqs)
	_, pooled := e.tower(pass, e.embedding.Forward(in), in.Seqs)
	return pooled()
}

// network is an encoder with a head that gives a standardised score.
type network struct {
	encoder
	head nn.Linear
}

func newNetwork(e encoder, head nn.Path) network {
	return network{e, nn.NewLinearFrom(head, e.spec.Hidden, 1, nn.Constant(0))}
}

func (n network) score(pass *nn.Pass, seqs pretrain.Sequences) torch.Tensor {
	return n.head.Forward(n.pool(pass, seqs)).Float()
}

// framedLength returns a function that gives the rows of a sequence, with its cls.
func framedLength(seqs pretrain.Sequences) func(i int) int {
	return func(i int) int { return int(seqs.Offsets[i+1]-seqs.Offsets[i]) + 1 }
}

// between returns the sequences from first up to end.
func between(seqs pretrain.Sequences, first, end int) (run pretrain.Sequences) {
	for i := first; i < end; i++ {
		start, end := seqs.Span(i)
		run.Append(seqs, start, end)
	}
	return run
}

// subset returns the listed sequences.
func subset(seqs pretrain.Sequences, which []int) (picked pretrain.Sequences) {
	for _, i := range which {
		start, end := seqs.Span(i)
		picked.Append(seqs, start, end)
	}
	return picked
}

// apply returns f's row for each sequence, without dropout or gradients.
func (e encoder) apply(f func(*nn.Pass, pretrain.Sequences) torch.Tensor, seqs pretrain.Sequences) (rows [][]float64) {
	err := train.InParts(seqs.Len(), e.partSize, framedLength(seqs), func(first, end int) error {
		return torch.Do(func() error {
			var values []float32
			torch.WithGrad(false, func() { values = f(&nn.Pass{}, between(seqs, first, end)).Values() })
			for row := range slices.Chunk(values, len(values)/(end-first)) {
				wide := make([]float64, len(row))
				for j, x := range row {
					wide[j] = float64(x)
				}
				rows = append(rows, wide)
			}
			return nil
		})
	})
	if err != nil {
		torch.Fail("%w", err)
	}
	return rows
}
