package metrics

import (
	"cmp"
	"math"
	"slices"

	"github.com/edscore-go/edscore/internal/eval/stats"
	"github.com/edscore-go/edscore/internal/lists"
)

// isYes reports whether an outcome, which may be partial credit, counts as a yes where it must be one or the other.
func isYes(outcome float64) bool { return outcome >= 0.5 }

// Brier is the squared error of one probability.
func Brier(outcome, p float64) float64 { return (p - outcome) * (p - outcome) }

// LogLoss is the cross-entropy of one probability, in nats.
func LogLoss(outcome, p float64) float64 {
	const least = 1e-15
	return -outcome*math.Log(max(p, least)) - (1-outcome)*math.Log(max(1-p, least))
}

// Ranking is some cases in order of their probability of yes.
type Ranking struct {
	outcomes []float64
	// ties has the cases of each different probability, the highest first.
	ties [][]int
}

// Rank sorts the cases by their probabilities.
func Rank(outcomes, probabilities []float64) Ranking {
	order := stats.Indexes(len(outcomes))
	slices.SortFunc(order, func(a, b int) int { return cmp.Compare(probabilities[b], probabilities[a]) })
	r := Ranking{outcomes: outcomes}
	start := 0
	for i := range order {
		if i+1 == len(order) || probabilities[order[i+1]] != probabilities[order[i]] {
			r.ties = append(r.ties, order[start:i+1])
			start = i + 1
		}
	}
	return r
}

// AUC is the probability that a yes ranks above a no, with half for a tie. It is NaN unless there are both.
func (r Ranking) AUC() float64 {
	var allYes, allNo, wins float64
	for _, tie := range r.ties {
		var yes, no float64
		for _, i := range tie {
			if isYes(r.outcomes[i]) {
				yes++
			} else {
				no++
			}
		}
		wins += no * (allYes + yes/2)
		allYes += yes
		allNo += no
	}
	return wins / (allYes * allNo)
}

// contributions returns a value for each case. Their mean is the AUC, and varies as it does (DeLong et al., 1988).
func (r Ranking) contributions() []float64 {
	auc := r.AUC()
	n := float64(len(r.outcomes))
	allYes := float64(len(lists.Filter(r.outcomes, isYes)))
	allNo := n - allYes
	values := make([]float64, len(r.outcomes))
	var yesAbove, noAbove float64
	for _, tie := range r.ties {
		yes := float64(len(lists.Filter(stats.Pick(r.outcomes, tie), isYes)))
		no := float64(len(tie)) - yes
		for _, i := range tie {
			if isYes(r.outcomes[i]) {
				beaten := 1 - (noAbove+no/2)/allNo
				values[i] = auc + (beaten-auc)*n/allYes
			} else {
				beatenBy := (yesAbove + yes/2) / allYes
				values[i] = auc + (beatenBy-auc)*n/allNo
			}
		}
		yesAbove += yes
		noAbove += no
	}
	return values
}

// Flagging returns the precision and the recall if the top share of the cases is flagged.
// A tie at the cut counts in proportion, as if it were broken by chance.
func (r Ranking) Flagging(share float64) (precision, recall float64) {
	flagged := share * float64(len(r.outcomes))
	left, found, all := flagged, 0.0, 0.0
	for _, tie := range r.ties {
		taken := min(left, float64(len(tie)))
		left -= taken
		for _, i := range tie {
			if isYes(r.outcomes[i]) {
				all++
				found += taken / float64(len(tie))
			}
		}
	}
	return found / flagged, found / all
}
