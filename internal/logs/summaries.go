package logs

import (
	"math"
	"slices"
	"time"

	"github.com/edscore-go/edscore/internal/eval/stats"
	"github.com/edscore-go/edscore/pretrain"
)

// The summaries of a history that an analyst would compute first.
const (
	SummaryCorrect = iota
	SummaryLength
	SummaryAbility
	SummaryRecentAbility
	SummaryRecentCorrect
	SummaryPace
	SummaryGap
	SummaryCount
)

// Summarise describes a window of interactions. What can't be known is NaN.
func (c *Codebook) Summarise(window Past, takenAt time.Time) []float64 {
	s := slices.Repeat([]float64{math.NaN()}, SummaryCount)
	marked := window.marked()
	if len(marked) > 0 {
		recent := marked.Latest(max(1, min(200, len(marked)/3)))
		s[SummaryCorrect], s[SummaryRecentCorrect] = meanCredit(marked), meanCredit(recent)
		s[SummaryAbility], s[SummaryRecentAbility] = c.ability(marked), c.ability(recent)
	}
	counted := marked
	if !c.Has(pretrain.Correctness) { // in a log of clicks, every event counts
		counted = window
	}
	if len(counted) == 0 {
		return s
	}
	s[SummaryLength] = math.Log(float64(len(counted)))
	var times []float64
	for _, row := range counted {
		if row.Elapsed != nil {
			times = append(times, row.Elapsed.Seconds())
		}
	}
	if len(times) > 0 {
		s[SummaryPace] = math.Log1p(stats.Median(times))
	}
	if !takenAt.IsZero() {
		s[SummaryGap] = math.Log1p(takenAt.Sub(counted[len(counted)-1].Time).Seconds())
	}
	return s
}

func meanCredit(marked Past) float64 {
	sum := 0.0
	for _, row := range marked {
		sum += *row.Correct
	}
	return sum / float64(len(marked))
}

// ability estimates a student's ability from marked interactions. An unseen exercise has difficulty 0.
func (c *Codebook) ability(marked Past) float64 {
	oddsAgainst := make([]float64, len(marked))
	for i, row := range marked {
		oddsAgainst[i] = math.Exp(c.Exercises[c.key(row.Exercise)].Difficulty)
	}
	theta := 0.0
	for range 15 {
		slope, curve, odds := -theta, 1.0, math.Exp(theta)
		for i, row := range marked {
			p := odds / (odds + oddsAgainst[i])
			slope, curve = slope+*row.Correct-p, curve+p*(1-p)
		}
		theta += NewtonStep(slope, curve)
	}
	return theta
}

// NewtonStep is limited, since a full step can swing for ever where nearly every answer is right.
func NewtonStep(slope, curve float64) float64 { return min(max(slope/curve, -1), 1) }
