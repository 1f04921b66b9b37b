package logs

import (
	"math"
	"slices"
	"time"

	"github.com/edscore-go/edscore/internal/eval/stats"
	"github.com/edscore-go/edscore/pretrain"
)

// The summaries of a history, in the order that [Codebook.Summarise] returns them.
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
	const maxRecent = 200
	s := slices.Repeat([]float64{math.NaN()}, SummaryCount)
	marked := window.marked()
	if len(marked) > 0 {
		recent := marked.Latest(max(1, min(maxRecent, len(marked)/3)))
		s[SummaryCorrect] = meanCredit(marked)
		s[SummaryRecentCorrect] = meanCredit(recent)
		s[SummaryAbility] = c.ability(marked)
		s[SummaryRecentAbility] = c.ability(recent)
	}
	counted := marked
	if !c.Has(pretrain.Correctness) { // In a log of clicks, every event counts.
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

// ability estimates a student's Rasch ability from marked interactions, by Newton's method with a standard normal
// prior. An unseen exercise has difficulty 0.
func (c *Codebook) ability(marked Past) float64 {
	const iterations = 15
	oddsAgainst := make([]float64, len(marked))
	for i, row := range marked {
		oddsAgainst[i] = math.Exp(c.Exercises[c.Key(row.Exercise)].Difficulty)
	}
	theta := 0.0
	for range iterations {
		gradient, curvature := -theta, 1.0 // These are the prior's.
		odds := math.Exp(theta)
		for i, row := range marked {
			p := odds / (odds + oddsAgainst[i])
			gradient = gradient + *row.Correct - p
			curvature += p * (1 - p)
		}
		theta += NewtonStep(gradient, curvature)
	}
	return theta
}

// NewtonStep returns a step of at most 1 either way. Full steps can swing for ever where nearly every answer is right.
func NewtonStep(gradient, curvature float64) float64 { return min(max(gradient/curvature, -1), 1) }
