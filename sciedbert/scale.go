package sciedbert

import (
	"fmt"
	"maps"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/edscore-go/edscore/internal/answers"
	"github.com/edscore-go/edscore/internal/eval/metrics"
)

const (
	// maxLevels bounds a scale.
	maxLevels = 101
	// A declared scale of up to maxFilled steps gets a level for each, whether or not an answer has it.
	maxFilled = 20
	// Fractional scores are a quantity if more than fewValues occur, on a scale of more than fineSteps.
	fewValues, fineSteps = 11, 50
	// quantityLevels are the points along a quantity that are learned.
	quantityLevels = 7
)

// newScale makes the scale of some scores. Labels are put in the given order, if it has them. declared may be nil.
func newScale(scores, order []string, declared *metrics.Scale) (s scale, err error) {
	var numbers []float64
	labels := map[string]bool{}
	for _, score := range scores {
		if x, ok := number(score); ok {
			numbers = append(numbers, x)
		} else {
			labels[score] = true
		}
	}
	s.Levels = slices.Sorted(maps.Keys(labels))
	unlisted := slices.DeleteFunc(slices.Clone(s.Levels), func(label string) bool { return slices.Contains(order, label) })
	switch {
	case len(labels) == 0:
		return numericScale(numbers, declared), nil
	case len(numbers) > 0:
		return s, fmt.Errorf("its scores mix numbers, such as %v, and labels, such as %q", slices.Min(numbers), s.Levels[0])
	case declared != nil:
		return s, fmt.Errorf("it has a declared scale, but its scores are labels, such as %q; finetune.order ranks those", s.Levels[0])
	case len(labels) > maxLevels:
		return s, fmt.Errorf("it has %d different labels, such as %.40q; is that the column of scores?", len(labels), s.Levels[0])
	case len(order) > 0 && len(unlisted) > 0:
		return s, fmt.Errorf("its label %q is not in finetune.order", unlisted[0])
	case len(order) > 0:
		s.Levels = slices.Clone(order)
		for i := range order {
			s.Values = append(s.Values, float64(i))
		}
	}
	return s, nil
}

func numericScale(scores []float64, declared *metrics.Scale) (s scale) {
	values := slices.Clone(scores)
	step, onStep := metrics.InferStep(scores)
	if declared != nil {
		values = append(values, declared.Min, declared.Max)
		if declared.Step > 0 {
			step, onStep = declared.Step, true
		}
	}
	slices.Sort(values)
	values = slices.Compact(values)
	low, high := values[0], values[len(values)-1]
	steps := (high - low) / step
	isFine := !onStep || step < 1 && steps > fineSteps
	switch {
	case len(values) > maxLevels || len(values) > fewValues && isFine:
		s.Resolution = step
		if !onStep {
			s.Resolution = math.Pow(10, math.Floor(math.Log10((high-low)/100)))
		}
		values = floats.Span(make([]float64, quantityLevels), low, high)
		for i := 1; i < quantityLevels-1; i++ {
			values[i] = s.Resolution * math.Round(values[i]/s.Resolution)
		}
	case declared != nil && onStep && steps <= maxFilled && math.Abs(steps-math.Round(steps)) < 1e-6:
		values = floats.Span(make([]float64, int(math.Round(steps))+1), low, high)
	}
	for _, x := range values {
		level := answers.FormatScore(x)
		x, _ = number(level)
		s.Levels, s.Values = append(s.Levels, level), append(s.Values, x)
	}
	return s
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
