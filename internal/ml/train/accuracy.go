package train

import "github.com/edscore-go/edscore/internal/ml"

// Accuracy counts the targets that a head got right in one part of a step. It waits for the device, so the loop calls
// it only in the steps that it logs.
type Accuracy func() Tally

// Tally counts right predictions.
type Tally struct{ Right, Targets int }

func (t *Tally) count(right bool) {
	t.Targets++
	if right {
		t.Right++
	}
}

// ClassAccuracy counts the rows of logits that are highest at their true class.
func ClassAccuracy(logits ml.Tensor, classes []int64) Accuracy {
	return func() (tally Tally) {
		for row, predicted := range logits.ArgMax() {
			tally.count(int64(predicted) == classes[row])
		}
		return tally
	}
}

// BinaryAccuracy counts the logits that take the side of their truth, which is from 0 to 1.
// A truth of one half or NaN has no side, and is left out.
func BinaryAccuracy[T float32 | float64](logits ml.Tensor, truth []T) Accuracy {
	return func() (tally Tally) {
		for i, logit := range logits.Values() {
			switch {
			case truth[i] > 0.5:
				tally.count(logit > 0)
			case truth[i] < 0.5:
				tally.count(logit < 0)
			}
		}
		return tally
	}
}
