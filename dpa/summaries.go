package dpa

import (
	"math"
	"slices"
	"time"
)

// The summaries of a history that an analyst would compute first.
const (
	sumCorrect = iota
	sumLength
	sumAbility
	sumRecentAbility
	sumRecentCorrect
	sumPace
	sumGap
	summaryCount
)

// summarise describes a window of interactions. What can't be known is NaN.
func (c *codebook) summarise(window past, takenAt time.Time) []float64 {
	s := slices.Repeat([]float64{math.NaN()}, summaryCount)
	marked := slices.DeleteFunc(slices.Clone(window), func(row *Interaction) bool { return row.Correct == nil })
	if len(marked) == 0 {
		return s
	}
	recent := marked.latest(max(1, min(200, len(marked)/3)))
	s[sumCorrect], s[sumRecentCorrect] = meanCredit(marked), meanCredit(recent)
	s[sumAbility], s[sumRecentAbility] = c.ability(marked), c.ability(recent)
	s[sumLength] = math.Log(float64(len(marked)))
	var times []float64
	for _, row := range marked {
		if row.Elapsed != nil {
			times = append(times, row.Elapsed.Seconds())
		}
	}
	if n := len(times); n > 0 {
		slices.Sort(times)
		s[sumPace] = math.Log1p((times[(n-1)/2] + times[n/2]) / 2)
	}
	if !takenAt.IsZero() {
		s[sumGap] = math.Log1p(takenAt.Sub(marked[len(marked)-1].Time).Seconds())
	}
	return s
}

func meanCredit(marked past) float64 {
	sum := 0.0
	for _, row := range marked {
		sum += *row.Correct
	}
	return sum / float64(len(marked))
}
