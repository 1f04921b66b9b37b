package logs

import (
	"math"

	"github.com/edscore-go/edscore/internal/method/linear"
	"github.com/edscore-go/edscore/internal/ml"
	"github.com/edscore-go/edscore/internal/ml/nn"
	"github.com/edscore-go/edscore/pretrain"
)

// Next is the part of a model that predicts the next answer: a logistic regression, and a network that corrects it.
type Next struct {
	Encoding
	// Weights has the regression's, by the key of a [Term]. It is empty if the network predicts alone.
	Weights map[uint64]float32 `json:"weights,omitempty"`

	Provenance
}

// Logit applies the regression.
func (n *Next) Logit(terms []Term) (logit float64) {
	for _, term := range terms {
		if term.Value != 0 {
			logit += float64(n.Weights[term.Key]) * term.Value
		}
	}
	return logit
}

// Prior is what the regression predicted for an interaction, and how far off that turned out to be.
type Prior struct {
	Logit float32
	// Residual is the credit that was earned, less the predicted probability. It is 0 if the credit is unknown.
	Residual float32
}

// NewPrior compares a logit with the credit that was then earned, which is NaN if unknown.
func NewPrior(logit, credit float64) Prior {
	prior := Prior{Logit: float32(logit)}
	if !math.IsNaN(credit) {
		prior.Residual = float32(credit - linear.Sigmoid(logit))
	}
	return prior
}

// NextNetwork reads a history with causal attention. Its head sees the state before an interaction, and of the
// interaction itself only the exercise, the part and the regression's logit.
type NextNetwork struct {
	Encoder
	// query frames what the head may see of the interaction that it predicts.
	query nn.Framing
	// embedPrior adds each earlier interaction's [Prior] to its embedding.
	embedPrior     ml.Linear
	norm           ml.LayerNorm
	hidden, output ml.Linear
}

// NewNextNetwork gives a causal encoder a head, which starts by agreeing with the regression.
// The names of the weights are a part of the model's format.
func NewNextNetwork(e Encoder, p nn.Path) *NextNetwork {
	p = p.In(ml.FP32)
	width := 2 * e.Spec.Hidden
	return &NextNetwork{
		Encoder:    e,
		query:      nn.Framing{Schema: e.Framing.Schema, Inputs: []string{pretrain.Exercise, pretrain.Part}},
		embedPrior: nn.NewLinearFrom(p.Sub("guess"), 2, e.Spec.Embedding, nn.Normal(0.1)),
		norm:       nn.NewLayerNorm(p.Sub("norm"), e.Spec.Hidden, 1e-5),
		hidden:     nn.NewLinear(p.Sub("hidden"), e.Spec.Hidden+e.Spec.Embedding+1, width),
		output:     nn.NewLinearFrom(p.Sub("output"), width, 1, nn.Constant(0)),
	}
}

// Forward returns a logit for each interaction, from those before it in its sequence. Each interaction needs a prior.
func (n *NextNetwork) Forward(pass *nn.Pass, seqs pretrain.Sequences, priors []Prior) ml.Tensor {
	x, packing := n.embed(pass, seqs, priors, 0)
	var rowsBefore []int64
	for i := range seqs.Len() {
		start, end := seqs.Span(i)
		for at := start; at < end; at++ {
			rowsBefore = append(rowsBefore, n.Framing.Row(i, at)-1)
		}
	}
	states := n.states(pass, x, packing).Rows(pass.Ints(rowsBefore))
	return n.head(pass, states, seqs, priors)
}

// embed returns a row for each sequence's cls and for each interaction.
// offset is the number of interactions that came before these.
func (n *NextNetwork) embed(
	pass *nn.Pass, seqs pretrain.Sequences, priors []Prior, offset int,
) (ml.Tensor, ml.Packing) {
	const residualScale = 4 // This gives a residual about the spread of a logit.
	in := n.Framing.Frame(pass, seqs)
	packing := in.Seqs
	in.Seqs = nn.Shifted(packing, offset, n.Framing.Schema.MaxLength)
	values := make([]float32, 2*packing.Rows())
	for i := range seqs.Len() {
		start, end := seqs.Span(i)
		for at := start; at < end; at++ {
			row := values[2*n.Framing.Row(i, at):]
			row[0] = priors[at].Logit
			row[1] = residualScale * priors[at].Residual
		}
	}
	embedded := n.embedPrior.Forward(pass.Floats(values, packing.Rows(), 2))
	return n.Embedding.Forward(pass, in).Add(embedded.Float()), packing
}

// head returns the logit of each position of some sequences, given the state before each.
func (n *NextNetwork) head(pass *nn.Pass, states ml.Tensor, asked pretrain.Sequences, priors []Prior) ml.Tensor {
	count := asked.Positions()
	asked.Offsets = []int32{0, asked.Offsets[asked.Len()]} // Joined into one sequence, they have only one cls to drop.
	queries := n.Embedding.WithoutPositions(pass, n.query.Frame(pass, asked)).Narrow(0, 1, count)
	logits := make([]float32, count)
	for i := range logits {
		logits[i] = priors[i].Logit
	}
	prior := pass.Floats(logits, count, 1)
	hidden := n.hidden.ForwardGELU(pass.Cat(1, states, queries.Float(), prior))
	correction := n.output.Forward(pass.Dropout(hidden, n.Spec.Dropout)).Float()
	return correction.Add(prior)
}

func (n *NextNetwork) states(pass *nn.Pass, x ml.Tensor, packing ml.Packing) ml.Tensor {
	states, _ := n.Tower(pass, x, packing)
	return states().LayerNorm(n.norm).Float()
}
