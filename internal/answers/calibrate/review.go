package calibrate

import (
	"cmp"
	"math"
	"slices"
)

// Review has either the share of answers to send to a person, or the exact agreement that is wanted on the others.
type Review struct{ Share, Agreement float64 }

// reviewAll is a threshold that no confidence reaches.
var reviewAll = math.Nextafter(1, 2)

// threshold returns the lowest confidence that is not reviewed, given some held-out predictions.
// It sorts them. If there are none, everything is reviewed.
func (r Review) threshold(pairs []scorePair) float64 {
	if len(pairs) == 0 {
		return reviewAll
	}
	slices.SortStableFunc(pairs, func(a, b scorePair) int { return cmp.Compare(b.confidence, a.confidence) })
	if r.Agreement > 0 {
		return thresholdForAgreement(pairs, r.Agreement)
	}
	return thresholdForShare(pairs, r.Share)
}

// thresholdForShare sends a share of new answers for review. The pairs are sorted, the most confident first.
func thresholdForShare(pairs []scorePair, share float64) float64 {
	// Of new answers, k / (n + 1) are expected below the kth lowest of n.
	k := int(math.Round(share * float64(len(pairs)+1)))
	switch {
	case k == 0:
		return 0
	case k > len(pairs):
		return reviewAll
	}
	return pairs[len(pairs)-k].confidence
}

// thresholdForAgreement keeps as many answers as can be kept with the wanted agreement.
// The pairs are sorted, the most confident first.
func thresholdForAgreement(pairs []scorePair, agreement float64) float64 {
	right, kept := 0.0, 0
	for i, pair := range pairs {
		if pair.right {
			right++
		}
		if right >= agreement*float64(i+1) {
			kept = i + 1
		}
	}
	switch kept {
	case 0:
		return reviewAll
	case len(pairs):
		return 0
	}
	return pairs[kept-1].confidence
}
