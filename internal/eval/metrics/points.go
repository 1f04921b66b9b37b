package metrics

import (
	"maps"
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

// onStep is the share of scores that a step must fit, so that one half point among whole scores doesn't set it.
const onStep = 0.95

// InferStep returns the coarsest of 1, 1/2, … 1/10 that nearly all the scores are multiples of, allowing
// for thirds written as 0.33. Scores that fit none are continuous: ok is false, and the step is 1.
func InferStep(scores []float64) (step float64, ok bool) {
	scores = slices.DeleteFunc(slices.Clone(scores), math.IsNaN)
	for parts := 1.0; parts <= 10; parts++ {
		fitting := 0.0
		for _, x := range scores {
			if math.Abs(x-math.Round(x*parts)/parts) <= 0.005 {
				fitting++
			}
		}
		if fitting >= onStep*float64(len(scores)) {
			return 1 / parts, true
		}
	}
	return 1, false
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

func shareWithin(human, system []float64, tolerance float64) float64 {
	var agreeing float64
	for i := range human {
		if math.Abs(human[i]-system[i]) <= tolerance {
			agreeing++
		}
	}
	return ratio(agreeing, float64(len(human)))
}

// kappa is Cohen's, unweighted.
func kappa(human, system []float64) float64 {
	counts := map[float64]float64{}
	for _, point := range human {
		counts[point]++
	}
	var matches float64
	for _, point := range system {
		matches += counts[point]
	}
	chance := ratio(matches, square(float64(len(human))))
	return ratio(shareWithin(human, system, 0)-chance, 1-chance)
}

// macroF1 is the mean F1 over the classes that either side used.
func macroF1(human, system []float64) float64 {
	uses := map[float64]float64{}
	matches := map[float64]float64{}
	for i := range human {
		uses[human[i]]++
		uses[system[i]]++
		if human[i] == system[i] {
			matches[human[i]]++
		}
	}
	total := 0.0
	for _, class := range slices.Sorted(maps.Keys(uses)) {
		total += 2 * matches[class] / uses[class]
	}
	return ratio(total, float64(len(uses)))
}

func confusion(human, system []float64, step float64) Confusion {
	used := slices.Concat(human, system)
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
	for i := range human {
		row, _ := slices.BinarySearch(used, human[i])
		column, _ := slices.BinarySearch(used, system[i])
		c.Counts[row][column]++
	}
	return c
}
