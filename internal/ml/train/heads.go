package train

import (
	"cmp"
	"slices"

	"github.com/edscore-go/edscore/internal/ml"
	"github.com/edscore-go/edscore/internal/panics"
	"github.com/edscore-go/edscore/pretrain"
)

const defaultTemperature = 0.1

// Impossible is what to add to a logit so that it has no part in a softmax.
const Impossible = -1e9

// headLoss returns a column with the loss of each of a head's targets, given its outputs there. The column original
// says, for each row of the input, whether the generator has left it as it was.
func headLoss(b ml.Backend, head pretrain.Head, out ml.Tensor, t targets, original ml.Tensor) (ml.Tensor, Accuracy) {
	switch head.Kind {
	case pretrain.Classify:
		return out.CrossEntropy(b.Ints(t.ids)), ClassAccuracy(out, t.ids)
	case pretrain.SoftClassify:
		return softCrossEntropy(b, out, t)
	case pretrain.Regress:
		return SquaredError(out, Column(b, t.values)), nil
	case pretrain.Binary:
		return binaryCrossEntropy(out, Column(b, t.values))
	case pretrain.Originality:
		return binaryCrossEntropy(out, original.Rows(b.Ints(t.at)))
	case pretrain.Contrast:
		return contrastive(b, out, t.ids, cmp.Or(head.Temperature, defaultTemperature))
	case pretrain.Rank:
		return pairwiseRanking(b, out, len(t.at))
	default:
		panics.Fail("head %q is of kind %v, which can't be trained", head.Name, head.Kind)
		return nil, nil
	}
}

// SquaredError returns (x − truth)² for each value.
func SquaredError(x, truth ml.Tensor) ml.Tensor {
	residual := x.Sub(truth)
	return residual.Mul(residual)
}

func binaryCrossEntropy(logits, truth ml.Tensor) (ml.Tensor, Accuracy) {
	accuracy := func() Tally { return BinaryAccuracy(logits, truth.Values())() }
	return logits.BinaryCrossEntropy(truth), accuracy
}

// softCrossEntropy is −Σ p·log softmax(logits), over the classes that each target lists.
func softCrossEntropy(b ml.Backend, logits ml.Tensor, t targets) (ml.Tensor, Accuracy) {
	rows, classes := len(t.at), logits.Size(1)
	listed := len(t.ids) / rows
	cells := make([]int64, len(t.ids))
	for i, class := range t.ids {
		cells[i] = int64(i/listed*classes) + class
	}
	logProbabilities := logits.LogSoftmax().Take(b.Ints(cells), rows, listed)
	each := logProbabilities.Mul(b.Floats(t.values, rows, listed)).RowSums().Scale(-1)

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
func pairwiseRanking(b ml.Backend, scores ml.Tensor, pairs int) (ml.Tensor, Accuracy) {
	margin := scores.Narrow(0, 0, pairs).Sub(scores.Narrow(0, pairs, pairs))
	return binaryCrossEntropy(margin, b.Full(1, pairs, 1))
}

// contrastive is the supervised contrastive loss of Khosla et al.: for each vector, the mean over the rest of its group
// of −log softmax of the cosine similarities. A vector that is alone in its group has no loss.
func contrastive(b ml.Backend, vectors ml.Tensor, groups []int64, temperature float64) (ml.Tensor, Accuracy) {
	n := len(groups)
	sizes := map[int64]int{}
	for _, group := range groups {
		sizes[group]++
	}
	diagonal := make([]float32, n*n)
	positives := make([]float32, n*n)
	for i, group := range groups {
		diagonal[i*n+i] = Impossible
		for j := range groups {
			if j != i && groups[j] == group {
				positives[i*n+j] = -1 / float32(sizes[group]-1)
			}
		}
	}
	unit := vectors.ScaleNorm(b.Full(1, 1, 1))
	similarity := unit.Linear(unit, nil).Float().Scale(1 / temperature).Add(b.Floats(diagonal, n, n))
	each := similarity.LogSoftmax().Mul(b.Floats(positives, n, n)).RowSums()

	// A vector is right if its nearest neighbour is of its own group.
	accuracy := func() (tally Tally) {
		for i, nearest := range similarity.ArgMax() {
			if sizes[groups[i]] > 1 {
				tally.count(groups[nearest] == groups[i])
			}
		}
		return tally
	}
	return each, accuracy
}
