package metrics

import (
	"math"
	"slices"
)

// maxLevels is the most score points that a confusion matrix is made for.
const maxLevels = 200

// A Confusion counts answers by their two rounded scores. It is empty above 200 levels.
type Confusion struct {
	Levels []float64 `json:"levels"` // the score points that either side used, ascending
	Counts [][]int   `json:"counts"` // Counts[human][system]
}

// inferStep returns the coarsest of 1, 1/2, … 1/10 that the scores are multiples of, allowing
// for thirds written as 0.33. Scores that fit none are continuous, and round to whole numbers.
func inferStep(scores []float64) float64 {
	for parts := 1.0; parts <= 10; parts++ {
		between := func(x float64) bool { return math.Abs(x-math.Round(x*parts)/parts) > 0.005 }
		if !slices.ContainsFunc(scores, between) {
			return 1 / parts
		}
	}
	return 1
}

// points rounds scores to whole numbers of steps.
func points(scores []float64, step float64) []float64 {
	rounded := make([]float64, len(scores))
	for i, score := range scores {
		if point := math.RoundToEven(score / step); point != 0 { // never −0
			rounded[i] = point
		}
	}
	return rounded
}

func shareWithin(h, m []float64, tolerance float64) float64 {
	var agreeing float64
	for i := range h {
		if math.Abs(h[i]-m[i]) <= tolerance {
			agreeing++
		}
	}
	return ratio(agreeing, float64(len(h)))
}

// kappa is Cohen's, unweighted.
func kappa(h, m []float64) float64 {
	counts := map[float64]float64{}
	for _, point := range h {
		counts[point]++
	}
	var matches float64
	for _, point := range m {
		matches += counts[point]
	}
	chance := ratio(matches, square(float64(len(h))))
	return ratio(shareWithin(h, m, 0)-chance, 1-chance)
}

func confusion(h, m []float64, step float64) Confusion {
	used := slices.Concat(h, m)
	slices.Sort(used)
	used = slices.Compact(used)
	c := Confusion{Levels: []float64{}, Counts: [][]int{}}
	if len(used) > maxLevels {
		return c
	}
	for _, point := range used {
		c.Levels = append(c.Levels, math.Round(point*step*1e9)/1e9) // 0.3, not 0.30000000000000004
		c.Counts = append(c.Counts, make([]int, len(used)))
	}
	for i := range h {
		row, _ := slices.BinarySearch(used, h[i])
		column, _ := slices.BinarySearch(used, m[i])
		c.Counts[row][column]++
	}
	return c
}
