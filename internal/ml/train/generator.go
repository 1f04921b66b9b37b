package train

import (
	"github.com/edscore-go/edscore/internal/ml/nn"
	"github.com/edscore-go/edscore/internal/ml/torch"
	"github.com/edscore-go/edscore/pretrain"
)

// generate trains the generator on the masked values and puts its samples in their place.
// It returns its losses, and for each row how many features now differ from the truth.
func (m *termModel) generate(pass *nn.Pass, in *nn.Input, fills []targets) (losses []Loss, replaced torch.Tensor) {
	device, schema := m.device, m.Framing.Schema
	replaced = device.Zeros(in.Seqs.Rows())
	states, _ := m.Generator.read(pass, *in, fills, false)
	for f, t := range fills {
		if len(t.at) == 0 {
			continue
		}
		feature := schema.Index(m.plan.Generator.Features[f])
		logits := m.generatorOutputs[f].of(states[f])
		rows := device.Ints(t.at)

		var each, sample, differs torch.Tensor
		var accuracy Accuracy
		if schema.Features[feature].Kind == pretrain.Categorical {
			truth := device.Ints(t.ids)
			each = logits.CrossEntropy(truth)
			accuracy = ClassAccuracy(logits, t.ids)
			sample = sampleClasses(logits.Detach(), t.draws, schema.Special)
			differs = sample.Equal(truth).Float().Scale(-1).Shift(1)
		} else {
			value := logits.Sigmoid()
			residual := value.Reshape(-1).Sub(device.Floats(t.values))
			each = residual.Square()
			sample = torch.Cat(1, value.Detach(), device.Zeros(len(t.at), 1)) // the second column is "unknown"
			differs = residual.Detach().Abs().Above(m.plan.Generator.Tolerance).Float()
		}
		losses = append(losses, Loss{Head: m.firstHead + f, Value: t.weightedSum(each), Accuracy: accuracy})
		in.Features[feature] = torch.Of(in.Features[feature]).SetRows(rows, sample).ML()
		replaced = replaced.AddRows(rows, differs)
	}
	return losses, replaced
}

// sampleClasses draws from each row's softmax, and never draws a special token. It takes the first
// class at which the running sum of the probabilities passes the row's random number.
func sampleClasses(logits torch.Tensor, draws []float32, special []int32) torch.Tensor {
	return torch.Scoped(func() torch.Tensor {
		device, classes := logits.Device(), logits.Size(1)
		if len(special) > 0 {
			barred := make([]bool, classes)
			for _, id := range special {
				barred[id] = true
			}
			logits = logits.Fill(device.Bools(barred), -1e30)
		}
		running := logits.Softmax().CumulativeSum()
		total := running.Narrow(1, classes-1, 1) // which rounding may leave short of 1
		threshold := total.Mul(device.Floats(draws, len(draws), 1))
		return running.Sub(threshold).Above(0).Float().ArgMax()
	})
}
