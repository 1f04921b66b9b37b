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

// valuesOf returns the value of each answer's level.
func valuesOf(s scale, answers []Scored) []float64 {
	values := make([]float64, len(answers))
	for i, a := range answers {
		values[i] = s.Value(s.Level(a.Score))
	}
	return values
}

// stepOf returns the largest distance of which every level is a multiple, or zero if that is below a hundredth.
func stepOf(s scale) float64 {
	hundredths := int64(0)
	for _, value := range s.Values {
		n := math.Round(100 * math.Abs(value))
		if math.Abs(n-100*math.Abs(value)) > 1e-6 || n > 1e15 {
			return 0
		}
		for rest := int64(n); rest != 0; {
			hundredths, rest = rest, hundredths%rest
		}
	}
	// A scale of 0, 2 and 4 may have a 1 that no training answer got.
	for rest := int64(100); rest != 0; {
		hundredths, rest = rest, hundredths%rest
	}
	return float64(hundredths) / 100
}
