package logs

import (
	"math"

	"github.com/edscore-go/edscore/internal/data/history"
	"github.com/edscore-go/edscore/internal/eval/logistic"
	"github.com/edscore-go/edscore/internal/ml"
	"github.com/edscore-go/edscore/internal/ml/nn"
	"github.com/edscore-go/edscore/pretrain"
)

// Next is the part of a model that predicts the next answer: a logistic regression, and a network that corrects it.
type Next struct {
	Tower  nn.TowerSpec `json:"tower"`
	Inputs []string     `json:"inputs"`
	// Weights has the regression's, by the key of a [Term]. It is empty if the network predicts alone.
	Weights map[uint64]float32 `json:"weights,omitempty"`
	// PartOf has each exercise's part, by the exercise's [Hash].
	PartOf map[uint64]string `json:"part_of,omitempty"`
	// Samples has each part's commonest exercises, over which mastery is averaged.
	Samples map[string][]string `json:"samples,omitempty"`
}

// FillPart gives a row that names no part the part that its exercise had in training.
func (n *Next) FillPart(row *history.Interaction) {
	if row.Part == "" {
		row.Part = n.PartOf[Hash(row.Exercise)]
	}
}

// Logit applies the regression.
func (n *Next) Logit(terms []Term) (logit float64) {
	for _, term := range terms {
		logit += float64(n.Weights[term.Key]) * term.Value
	}
	return logit
}

// Prior is what the regression made of an interaction before it, and how far the credit then was above that.
type Prior struct{ Logit, Residual float32 }

// NewPrior compares a logit with the credit that was then earned, which is NaN if unknown.
func NewPrior(logit, credit float64) Prior {
	g := Prior{Logit: float32(logit)}
	if !math.IsNaN(credit) {
		g.Residual = float32(credit - logistic.Sigmoid(logit))
	}
	return g
}

// NextNetwork reads a history with causal attention. Its head sees the state before an interaction, and of the
// interaction itself only the exercise, the part and the regression's logit.
type NextNetwork struct {
	Encoder
	query          nn.Framing
	guess          ml.Linear
	norm           ml.LayerNorm
	hidden, output ml.Linear
}

// NewNextNetwork gives a causal encoder a head, which starts by agreeing with the regression.
func NewNextNetwork(e Encoder, p nn.Path) *NextNetwork {
	p = p.In(ml.FP32)
	width := 2 * e.Spec.Hidden
	return &NextNetwork{
		Encoder: e,
		query:   nn.Framing{Schema: e.Framing.Schema, Inputs: []string{pretrain.Exercise, pretrain.Part}},
		guess:   nn.NewLinearFrom(p.Sub("guess"), 2, e.Spec.Embedding, nn.Normal(0.1)),
		norm:    nn.NewLayerNorm(p.Sub("norm"), e.Spec.Hidden, 1e-5),
		hidden:  nn.NewLinear(p.Sub("hidden"), e.Spec.Hidden+e.Spec.Embedding+1, width),
		output:  nn.NewLinearFrom(p.Sub("output"), width, 1, nn.Constant(0)),
	}
}

// Forward returns a logit for each interaction, from those before it in its sequence. There is a guess for each.
func (n *NextNetwork) Forward(pass *nn.Pass, seqs pretrain.Sequences, priors []Prior) ml.Tensor {
	x, packing := n.embed(pass, seqs, priors, 0)
	var before []int64
	for i := range seqs.Len() {
		start, end := seqs.Span(i)
		for at := start; at < end; at++ {
			before = append(before, n.Framing.Row(i, at)-1)
		}
	}
	return n.ask(pass, n.states(pass, x, packing).Rows(pass.Ints(before)), seqs, priors)
}

// embed returns a row for each sequence's cls and for each interaction. So many interactions came before these.
func (n *NextNetwork) embed(pass *nn.Pass, seqs pretrain.Sequences, priors []Prior, earlier int) (ml.Tensor, ml.Packing) {
	in := n.Framing.Frame(pass, seqs)
	packing := in.Seqs
	in.Seqs = nn.Shifted(packing, earlier, n.Framing.Schema.MaxLength)
	values := make([]float32, 2*packing.Rows())
	for i := range seqs.Len() {
		start, end := seqs.Span(i)
		for at := start; at < end; at++ {
			row := values[2*n.Framing.Row(i, at):]
			row[0], row[1] = priors[at].Logit, 4*priors[at].Residual // which gives the two a like spread
		}
	}
	guessed := n.guess.Forward(pass.Floats(values, packing.Rows(), 2))
	return n.Embedding.Forward(pass, in).Add(guessed.Float()), packing
}

func (n *NextNetwork) states(pass *nn.Pass, x ml.Tensor, packing ml.Packing) ml.Tensor {
	states, _ := n.Tower(pass, x, packing)
	return states().LayerNorm(n.norm).Float()
}

// ask returns the logit of each position of some sequences, given a state for each.
func (n *NextNetwork) ask(pass *nn.Pass, states ml.Tensor, asked pretrain.Sequences, priors []Prior) ml.Tensor {
	count := asked.Positions()
	asked.Offsets = []int32{0, asked.Offsets[asked.Len()]} // as one sequence, they have one cls to drop
	queries := n.Embedding.WithoutPositions(pass, n.query.Frame(pass, asked)).Narrow(0, 1, count)
	logits := make([]float32, count)
	for i := range logits {
		logits[i] = priors[i].Logit
	}
	guessed := pass.Floats(logits, count, 1)
	hidden := n.hidden.ForwardGELU(pass.Cat(1, states, queries.Float(), guessed))
	return n.output.Forward(pass.Dropout(hidden, n.Spec.Dropout)).Float().Add(guessed)
}
