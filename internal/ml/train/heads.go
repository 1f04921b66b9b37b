package train

import (
	"cmp"
	"slices"

	"github.com/edscore-go/edscore/internal/ml/torch"
	"github.com/edscore-go/edscore/internal/panics"
	"github.com/edscore-go/edscore/pretrain"
)

const defaultTemperature = 0.1

// headLoss returns the loss of each of a head's targets, given its outputs there. The vector replaced says, for each
// row of the input, how many features the generator has changed.
func headLoss(head pretrain.Head, out torch.Tensor, t targets, replaced torch.Tensor) (torch.Tensor, Accuracy) {
	device := out.Device()
	switch head.Kind {
	case pretrain.Classify:
		return out.CrossEntropy(device.Ints(t.ids)), ClassAccuracy(out, t.ids)
	case pretrain.SoftClassify:
		return softCrossEntropy(out, t)
	case pretrain.Regress:
		return out.Reshape(-1).Sub(device.Floats(t.values)).Square(), nil
	case pretrain.Binary:
		return binaryCrossEntropy(out, device.Floats(t.values))
	case pretrain.Originality:
		original := replaced.Rows(device.Ints(t.at)).Equal(device.Zeros(1)).Float()
		return binaryCrossEntropy(out, original)
	case pretrain.Contrast:
		return contrastive(out, t.ids, cmp.Or(head.Temperature, defaultTemperature))
	case pretrain.Rank:
		return pairwiseRanking(out, len(t.at))
	default:
		panics.Fail("head %q is of kind %v, which can't be trained", head.Name, head.Kind)
		return torch.Tensor{}, nil
	}
}

func binaryCrossEntropy(logits, truth torch.Tensor) (torch.Tensor, Accuracy) {
	logits = logits.Reshape(-1)
	accuracy := func() Tally { return BinaryAccuracy(logits, truth.Values())() }
	return logits.BinaryCrossEntropy(truth), accuracy
}

// softCrossEntropy is −Σ p·log softmax(logits), over the classes that each target lists.
func softCrossEntropy(logits torch.Tensor, t targets) (torch.Tensor, Accuracy) {
	device, rows, classes := logits.Device(), len(t.at), logits.Size(1)
	listed := len(t.ids) / rows
	cells := make([]int64, len(t.ids))
	for i, class := range t.ids {
		cells[i] = int64(i/listed*classes) + class
	}
	logProbabilities := logits.LogSoftmax().Reshape(-1).Rows(device.Ints(cells))
	each := logProbabilities.Mul(device.Floats(t.values)).Reshape(rows, listed).SumOver(1).Scale(-1)

	accuracy := func() Tally {
		likeliest := make([]int64, rows)
		for row := range likeliest {
			probabilities := t.values[row*listed : (row+1)*listed]
			likeliest[row] = t.ids[row*listed+slices.Index(probabilities, slices.Max(probabilities))]
		}
		return ClassAccuracy(logits, likeliest)()
	}
	return each, accuracy
}

// pairwiseRanking is the loss of RankNet and of Bradley and Terry: −log sigmoid(higher − lower). The scores
// are those of each pair's higher sequence, and then those of each pair's lower one.
func pairwiseRanking(scores torch.Tensor, pairs int) (torch.Tensor, Accuracy) {
	margin := scores.Narrow(0, 0, pairs).Sub(scores.Narrow(0, pairs, pairs))
	return binaryCrossEntropy(margin, scores.Device().Zeros(pairs).Shift(1))
}

// contrastive is the supervised contrastive loss of Khosla et al.: for each vector, the mean over the rest of its group
// of −log softmax of the cosine similarities. A vector that is alone in its group has no loss.
func contrastive(vectors torch.Tensor, groups []int64, temperature float64) (torch.Tensor, Accuracy) {
	device, n := vectors.Device(), len(groups)
	sizes := map[int64]int{}
	for _, group := range groups {
		sizes[group]++
	}
	diagonal := make([]bool, n*n)
	positives := make([]float32, n*n)
	for i, group := range groups {
		diagonal[i*n+i] = true
		for j := range groups {
			if j != i && groups[j] == group {
				positives[i*n+j] = -1 / float32(sizes[group]-1)
			}
		}
	}
	unit := vectors.Div(vectors.Norm().AtLeast(1e-8))
	similarity := unit.Linear(unit, torch.Tensor{}).Float().Scale(1 / temperature)
	similarity = similarity.Fill(device.Bools(diagonal, n, n), -1e9)
	each := similarity.LogSoftmax().Mul(device.Floats(positives, n, n)).SumOver(1)

	// A vector is right if its nearest neighbour is of its own group.
	accuracy := func() (tally Tally) {
		for i, nearest := range similarity.ArgMax().Values() {
			if sizes[groups[i]] > 1 {
				tally.count(groups[int(nearest)] == groups[i])
			}
		}
		return tally
	}
	return each, accuracy
}
