package trait

import (
	"cmp"
	"maps"
	"math"
	"slices"
)

// Choice is one of some questions, with what it is expected to tell.
type Choice struct {
	Index int
	// Narrows is how much narrower it makes the intervals of its traits, as a share of a new student's.
	Narrows float64
}

// Choose returns up to count questions, each the one that tells most once those before it have been answered.
// The intervals are of a trait plus a noise of the given variance, which no answer can remove.
func (m *Model) Choose(s Student, questions []Question, count int, noise, now float64) (chosen []Choice) {
	s = maps.Clone(s)
	width := func(b Belief) float64 { return math.Sqrt((b.Variance + noise) / (m.Spread*m.Spread + noise)) }
	left := make([]Choice, len(questions))
	for i := range left {
		left[i] = Choice{Index: i, Narrows: math.Inf(1)}
	}
	byNarrowing := func(a, b Choice) int { return cmp.Or(cmp.Compare(b.Narrows, a.Narrows), a.Index-b.Index) }
	for len(chosen) < count && len(left) > 0 {
		// An answer only makes the others tell less, so those that told less than the best still do.
		best := 0.0
		for i := 0; i < len(left) && left[i].Narrows >= best; i++ {
			left[i].Narrows = 0
			m.expect(s, questions[left[i].Index], now, func(_ string, before, after Belief) {
				left[i].Narrows += width(before) - width(after)
			})
			best = max(best, left[i].Narrows)
		}
		slices.SortFunc(left, byNarrowing)
		m.expect(s, questions[left[0].Index], now, func(trait string, _, after Belief) { s[trait] = after })
		chosen = append(chosen, left[0])
		left = left[1:]
	}
	return chosen
}

// expect calls yield with the belief in each of a question's traits, as it is and as an answer would leave it on
// average.
func (m *Model) expect(s Student, q Question, now float64, yield func(trait string, before, after Belief)) {
	var room [4]Belief
	beliefs := m.believeAll(room[:0], s, q, now)
	z := logitOf(q.Item, beliefs)
	narrowing := z.narrowing()
	for i, before := range beliefs {
		gain := z.gainOf(before)
		yield(
			q.Traits[i],
			before,
			Belief{Mean: before.Mean, Variance: before.Variance - gain*gain*narrowing, Time: now},
		)
	}
}
