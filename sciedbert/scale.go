package sciedbert

import (
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/edscore-go/edscore/internal/eval/metrics"
	"github.com/edscore-go/edscore/internal/eval/stats"
	"github.com/edscore-go/edscore/internal/method"
)

const (
	// maxLevels bounds a scale.
	maxLevels = 101
	// A declared scale of up to maxFilled steps gets a level for each, whether or not an answer has it.
	maxFilled = 20
	// Fractional scores are a quantity if more than fewValues occur, on a scale of more than fineSteps.
	fewValues, fineSteps = 11, 50
	// quantityLevels is the number of points along a quantity that are learned.
	quantityLevels = 7
)

// newScale makes the scale of some scores. Labels are put in the given order, if there is one. declared may be nil.
func newScale(scores, order []string, declared *metrics.Scale) (method.Scale, error) {
	var numbers []float64
	var labels []string
	for _, score := range scores {
		if x, ok := method.ParseScore(score); ok {
			numbers = append(numbers, x)
		} else {
			labels = append(labels, score)
		}
	}
	if len(labels) == 0 {
		return numericScale(numbers, declared), nil
	}
	slices.Sort(labels)
	labels = slices.Compact(labels)
	if len(numbers) > 0 {
		return method.Scale{}, fmt.Errorf("its scores mix numbers, such as %v, and labels, such as %q",
			slices.Min(numbers), labels[0])
	}
	if declared != nil {
		return method.Scale{}, fmt.Errorf(
			"it has a declared scale, but its scores are labels, such as %q; finetune.order ranks those", labels[0])
	}
	return labelScale(labels, order)
}

func labelScale(labels, order []string) (method.Scale, error) {
	if len(labels) > maxLevels {
		return method.Scale{}, fmt.Errorf("it has %d different labels, such as %.40q; is that the column of scores?",
			len(labels), labels[0])
	}
	if len(order) == 0 {
		return method.Scale{Levels: labels}, nil
	}
	for _, label := range labels {
		if !slices.Contains(order, label) {
			return method.Scale{}, fmt.Errorf("its label %q is not in finetune.order", label)
		}
	}
	return method.Scale{Levels: slices.Clone(order), Values: stats.Convert[float64](stats.Indexes(len(order)))}, nil
}

// numericScale usually has a level for each score that occurs. A short declared scale gets one for every step.
// Scores that are too many, or too finely divided, are a quantity.
func numericScale(scores []float64, declared *metrics.Scale) method.Scale {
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
	low := values[0]
	high := values[len(values)-1]
	steps := (high - low) / step

	isFine := !onStep || step < 1 && steps > fineSteps
	if len(values) > maxLevels || len(values) > fewValues && isFine {
		if !onStep { // Take the largest power of ten that gives at least a hundred steps.
			step = math.Pow(10, math.Floor(math.Log10((high-low)/100)))
		}
		return quantityScale(low, high, step)
	}
	hasWholeSteps := onStep && math.Abs(steps-math.Round(steps)) < 1e-6
	if declared != nil && hasWholeSteps && steps <= maxFilled {
		values = floats.Span(make([]float64, int(math.Round(steps))+1), low, high)
	}
	return method.ScaleOf(values)
}

// quantityScale has a few levels, about evenly spaced. Those between its ends are multiples of the resolution.
func quantityScale(low, high, resolution float64) method.Scale {
	values := floats.Span(make([]float64, quantityLevels), low, high)
	for i := 1; i < quantityLevels-1; i++ {
		values[i] = resolution * math.Round(values[i]/resolution)
	}
	s := method.ScaleOf(values)
	s.Resolution = resolution
	return s
}

// valuesOf returns the value of each answer's level.
func valuesOf(s method.Scale, scored []Scored) []float64 {
	values := make([]float64, len(scored))
	for i, a := range scored {
		values[i] = s.Value(s.Level(a.Score))
	}
	return values
}
