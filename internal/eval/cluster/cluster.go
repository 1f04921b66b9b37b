// Package cluster finds the things that best stand for some others, given how alike they are.
package cluster

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/edscore-go/edscore/internal/lists"
)

// Likeness has a row for each candidate, with how like each thing it is, which is at least -1. The candidates are the
// first things, in the same order.
type Likeness struct {
	Rows [][]float32
	// Weights has how much each thing counts.
	Weights []float64
}

// Group is a typical thing, and those that it stands for, of which it is one.
type Group struct {
	Typical int
	Members []int
}

// Cover chooses up to count candidates in turn. Each is the one that most raises how like the things are to their
// nearest chosen one. covered, if set, has how like each already is to something else.
func (l Likeness) Cover(count int, covered []float32) (chosen []int) {
	nearest := slices.Clone(covered)
	if nearest == nil {
		nearest = slices.Repeat([]float32{-1}, len(l.Weights))
	}
	// A gain only falls as more are chosen, so an old one bounds the new, and few need to be measured again.
	gains := slices.Repeat([]float64{math.Inf(1)}, len(l.Rows))
	for range min(count, len(l.Rows)) {
		best, measured := floats.MaxIdx(gains), map[int]bool{}
		for ; !measured[best]; best = floats.MaxIdx(gains) {
			measured[best] = true
			gains[best] = l.gain(best, nearest)
		}
		chosen = append(chosen, best)
		gains[best] = -1
		for i, alike := range l.Rows[best] {
			nearest[i] = max(nearest[i], alike)
		}
	}
	return chosen
}

func (l Likeness) gain(candidate int, nearest []float32) (total float64) {
	for i, alike := range l.Rows[candidate] {
		total += l.Weights[i] * float64(max(0, alike-nearest[i]))
	}
	return total
}

// Around puts each thing in the group of the nearest of some candidates.
func (l Likeness) Around(typical []int) []Group {
	groups := lists.Map(typical, func(candidate int) Group { return Group{Typical: candidate} })
	for i := range l.Weights {
		nearest := slices.Index(typical, i)
		if nearest < 0 {
			nearest = floats.MaxIdx(
				lists.Map(typical, func(candidate int) float64 { return float64(l.Rows[candidate][i]) }),
			)
		}
		groups[nearest].Members = append(groups[nearest].Members, i)
	}
	return groups
}

// Divide returns count groups, or one for each candidate if those are fewer.
func (l Likeness) Divide(count int) []Group {
	const rounds = 3
	typical := l.Cover(count, nil)
	for range rounds {
		typical = lists.Map(l.Around(typical), l.centre)
	}
	return l.Around(typical)
}

// centre returns the candidate in a group that is most like its members.
func (l Likeness) centre(g Group) int {
	candidates := lists.Filter(g.Members, func(i int) bool { return i < len(l.Rows) })
	totals := lists.Map(candidates, func(candidate int) (total float64) {
		for _, i := range g.Members {
			total += l.Weights[i] * float64(l.Rows[candidate][i])
		}
		return total
	})
	return candidates[floats.MaxIdx(totals)]
}
