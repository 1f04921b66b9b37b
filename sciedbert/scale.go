package sciedbert

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
)

// mostLevels bounds a scale. Numbers on a finer one go to the nearest of so many.
const mostLevels = 101

// scale holds the scores that an item can get.
type scale struct {
	Levels []string `json:"levels"`
	// Values has the number of each level, rising. It is nil for labels that have no order.
	Values []float64 `json:"values,omitempty"`
}

func number(score string) (float64, bool) {
	x, err := strconv.ParseFloat(score, 64)
	return x + 0, err == nil && !math.IsNaN(x) && !math.IsInf(x, 0) // adding 0 turns −0 into 0
}

// newScale makes the scale of some scores. Labels are put in the given order, if it has them.
func newScale(scores, order []string) (s scale, err error) {
	numbers, labels := map[float64]bool{}, map[string]bool{}
	for _, score := range scores {
		if x, ok := number(score); ok {
			numbers[x] = true
		} else {
			labels[score] = true
		}
	}
	s.Levels, s.Values = slices.Sorted(maps.Keys(labels)), slices.Sorted(maps.Keys(numbers))
	unlisted := slices.DeleteFunc(slices.Clone(s.Levels), func(label string) bool { return slices.Contains(order, label) })
	switch n := len(s.Values); {
	case len(labels) > 0 && n > 0:
		return s, fmt.Errorf("its scores mix numbers, such as %v, and labels, such as %q", s.Values[0], s.Levels[0])
	case len(labels) > mostLevels:
		return s, fmt.Errorf("it has %d different labels, such as %.40q; is that the column of scores?", len(labels), s.Levels[0])
	case len(order) > 0 && len(unlisted) > 0:
		return s, fmt.Errorf("its label %q is not in finetune.order", unlisted[0])
	case len(order) > 0 && n == 0:
		s.Levels = slices.Clone(order)
		for i := range order {
			s.Values = append(s.Values, float64(i))
		}
		return s, nil
	case n > mostLevels:
		for i := range mostLevels {
			s.Values[i] = s.Values[i*(n-1)/(mostLevels-1)]
		}
		s.Values = s.Values[:mostLevels]
	}
	for _, x := range s.Values {
		s.Levels = append(s.Levels, strconv.FormatFloat(x, 'f', -1, 64))
	}
	return s, nil
}

func (s scale) ordered() bool { return s.Values != nil }

func (s scale) numeric() bool {
	_, ok := number(s.Levels[0])
	return ok
}

// level returns the index of a label, or of the level nearest to a number. It is −1 for any other score.
func (s scale) level(score string) int {
	if x, ok := number(score); ok && s.numeric() {
		return s.nearest(x)
	}
	return slices.Index(s.Levels, score)
}

func (s scale) nearest(x float64) int {
	i, _ := slices.BinarySearch(s.Values, x)
	if i == len(s.Values) || i > 0 && x-s.Values[i-1] <= s.Values[i]-x {
		return i - 1
	}
	return i
}

// value returns a level's number, or for a label its index.
func (s scale) value(level int) float64 {
	if s.ordered() {
		return s.Values[level]
	}
	return float64(level)
}
