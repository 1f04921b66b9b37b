package answers

import "strings"

// ExtremeLabels returns the label of the answers that say most of their references, and that of those which say least.
// Both are empty if no answer has a reference.
func ExtremeLabels(levels []string, scored []Scored) (best, worst string) {
	// Each mean counts this many more answers at the other extreme, so that a rare label doesn't win by chance.
	const pseudoCount = 2
	totals := map[string]float64{}
	counts := map[string]float64{}
	for _, a := range scored {
		if len(SplitReferences(a.Reference)) > 0 {
			totals[levels[a.Level]] += ReferenceCoverage(a.Reference, a.Text)
			counts[levels[a.Level]]++
		}
	}
	highest := 0.0
	for _, label := range levels {
		mean := totals[label] / (counts[label] + pseudoCount)
		if mean > highest && !NamesContradiction(label) {
			highest, best = mean, label
		}
	}
	lowest := 1.0
	for _, label := range levels {
		mean := (totals[label] + pseudoCount) / (counts[label] + pseudoCount)
		if mean < lowest && label != best {
			lowest, worst = mean, label
		}
	}
	return best, worst
}

// NamesContradiction reports whether a label is for answers that contradict their references.
func NamesContradiction(label string) bool {
	return strings.HasPrefix(strings.ToLower(label), "contradict")
}
