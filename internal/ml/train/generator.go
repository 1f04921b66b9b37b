package train

import (
	"github.com/edscore-go/edscore/internal/ml"
	"github.com/edscore-go/edscore/internal/ml/nn"
	"github.com/edscore-go/edscore/pretrain"
)

// generate trains the generator on the masked values and puts its samples in their place.
// It returns its losses, and a column with 1 for each row whose features are all still the true ones.
func (m *termModel) generate(pass *nn.Pass, in *nn.Input, fills []targets) (losses []Loss, original ml.Tensor) {
	schema := m.Framing.Schema
	original = pass.Full(1, in.Seqs.Rows(), 1)
	states, _ := m.Generator.read(pass, *in, fills, false)
	for f, t := range fills {
		if len(t.at) == 0 {
			continue
		}
		feature := schema.Index(m.plan.Generator.Features[f])
		logits := m.generatorOutputs[f].of(states[f])

		var each, sample, matches ml.Tensor
		var accuracy Accuracy
		if schema.Features[feature].Kind == pretrain.Categorical {
			truth := pass.Ints(t.ids)
			each = logits.CrossEntropy(truth)
			accuracy = ClassAccuracy(logits, t.ids)
			sample = logits.Sample(t.draws, schema.Special)
			matches = sample.Matches(truth, 0)
		} else {
			value, truth := logits.Sigmoid(), Column(pass, t.values)
			each = SquaredError(value, truth)
			sample = pass.Cat(1, value.Detach(), pass.Full(0, len(t.at), 1)) // the second column is "unknown"
			matches = value.Matches(truth, m.plan.Generator.Tolerance)
		}
		losses = append(losses, Loss{Head: m.firstHead + f, Value: t.weightedSum(pass, each), Accuracy: accuracy})
		rows := pass.Ints(t.at)
		in.Features[feature] = in.Features[feature].SetRows(rows, sample)
		original = original.SetRows(rows, original.Rows(rows).Mul(matches))
	}
	return losses, original
}
