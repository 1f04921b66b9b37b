package evidence

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/edscore-go/edscore/internal/eval/stats"
	"github.com/edscore-go/edscore/internal/lists"
)

// Review is how well the model knows which of its scores are right.
type Review struct {
	Confidence float64
	// Exact is the share of the scores that equal the first rater's.
	Exact float64
	// Flagged is the share that the model sends to a person, and ExactUnflagged is Exact among the others, or NaN.
	Flagged, ExactUnflagged float64
}

// Review sums up all the test answers. As in results.csv, each item and fold counts alike.
func (a *Answers) Review() Review { return a.reviewOf(a.allRows(), a.overCells) }

// overCells returns the mean, over the cells of some rows, of a measure's mean in each.
func (a *Answers) overCells(rows []int, measure func(row int) float64) float64 {
	cells := lists.GroupBy(rows, func(i int) int { return a.cases[i].cell })
	return meanOf(slices.Sorted(maps.Keys(cells)), func(cell int) float64 { return meanOf(cells[cell], measure) })
}

func (a *Answers) reviewOf(rows []int, mean func([]int, func(int) float64) float64) Review {
	share := func(holds func(int) bool) float64 {
		return mean(rows, func(i int) float64 { return stats.Indicator(holds(i)) })
	}
	return Review{
		Confidence: mean(rows, a.confidence),
		Exact:      share(a.isExact),
		Flagged:    share(a.isFlagged),
		ExactUnflagged: share(func(i int) bool { return a.isExact(i) && !a.isFlagged(i) }) /
			share(func(i int) bool { return !a.isFlagged(i) }),
	}
}

func (a *Answers) confidence(row int) float64 { return a.cases[row].Model().Confidence }
func (a *Answers) isExact(row int) bool       { return a.cases[row].exact }
func (a *Answers) isFlagged(row int) bool     { return a.cases[row].Model().Review }

func (a *Answers) sortByConfidence(rows []int) {
	slices.SortStableFunc(rows, func(i, j int) int { return cmp.Compare(a.confidence(i), a.confidence(j)) })
}

// ByConfidence cuts the test answers into bands of like size, from the least confident up.
func (a *Answers) ByConfidence() []Review {
	const mostBands, leastAnswers = 10, 20
	rows := a.allRows()
	a.sortByConfidence(rows)
	count := min(mostBands, max(1, len(rows)/leastAnswers))
	var bands []Review
	for band := range count {
		start := band * len(rows) / count
		end := (band + 1) * len(rows) / count
		bands = append(bands, a.reviewOf(rows[start:end], meanOf))
	}
	return bands
}

// AfterReview is the headline figure once people have scored the least confident share of each item's answers.
func (a *Answers) AfterReview(share float64) float64 {
	scores := a.scoresOf(Model)
	for _, rows := range a.cells() {
		a.sortByConfidence(rows)
		reviewed := int(math.Round(share * float64(len(rows))))
		for _, i := range rows[:reviewed] {
			scores[i] = a.cases[i].human
		}
	}
	return a.agreement(a.allRows(), scores)
}

// Confusion counts test answers by the first rater's level, and then by the model's.
type Confusion struct {
	// Name is the item's. For several items it is their levels, joined with commas.
	Name   string
	Levels []string
	Counts [][]int
}

// Confusions returns a matrix for each item, or if byLevels is set one for the items that have the same levels.
// It leaves out a matrix of more than so many levels.
func (a *Answers) Confusions(byLevels bool, mostLevels int) []Confusion {
	type pair struct{ human, model string }
	var matrices []Confusion
	pairs := map[string][]pair{}
	rows := a.rowsByItem()
	for _, item := range a.items {
		name := item.Name
		if byLevels {
			name = strings.Join(item.Levels, ", ")
		}
		if pairs[name] == nil {
			matrices = append(matrices, Confusion{Name: name, Levels: slices.Clone(item.Levels)})
		}
		for _, i := range rows[item.Name] {
			c := a.cases[i]
			pairs[name] = append(pairs[name], pair{Level(item, c.Truth.Level), Level(item, c.Model().Level)})
		}
	}

	var kept []Confusion
	for _, m := range matrices {
		for _, p := range pairs[m.Name] {
			m.Levels = lists.AppendNew(m.Levels, p.human)
			m.Levels = lists.AppendNew(m.Levels, p.model)
		}
		if len(m.Levels) > mostLevels {
			continue
		}
		for range m.Levels {
			m.Counts = append(m.Counts, make([]int, len(m.Levels)))
		}
		for _, p := range pairs[m.Name] {
			m.Counts[slices.Index(m.Levels, p.human)][slices.Index(m.Levels, p.model)]++
		}
		kept = append(kept, m)
	}
	return kept
}
