package method

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/edscore-go/edscore/internal/eval/stats"
	"github.com/edscore-go/edscore/internal/method/linear"
)

// Graded is a target whose label is a level of a [Scale]. A method gives a logit for each level, and a blend gives a
// probability for each.
type Graded interface {
	Target[[]float64]
	// Choose picks a level, given the probability of each.
	Choose(p []float64, s Stretch) Choice
	// ChanceOfRight returns the probability that a choice is right, or near enough.
	ChanceOfRight(Choice) float64
	// Agreement is what methods are compared by, given the [Scale.Value] of each score. Higher is better.
	Agreement(human, predicted []float64) float64
}

// Target returns [Levels] if the scale has an order, and otherwise [Labels].
func (s Scale) Target() Graded {
	if s.Ordered() {
		return Levels{Scale: s}
	}
	return Labels{}
}

// Choice is the level that is predicted for one case.
type Choice struct {
	// Level is the index of the predicted level.
	Level int
	// Value is the predicted score. It is the level's value, or for a quantity a number that is nearest to the level.
	Value float64
	// P has the probability of each level.
	P []float64
}

// Labels is a [Graded] target whose levels have no order.
type Labels struct{}

// Blend adds up the weighted logits. So the weights also set how sure the blend is.
func (Labels) Blend(outputs [][]float64, weights []float64) []float64 {
	sum := make([]float64, len(outputs[0]))
	for i, logits := range outputs {
		floats.AddScaled(sum, weights[i], logits)
	}
	return linear.Softmax(sum)
}

// Loss is the cross-entropy.
func (Labels) Loss(labels []float64, blended [][]float64) (mean float64) {
	for i, label := range labels {
		mean -= math.Log(max(blended[i][int(label)], 1e-12)) / float64(len(labels))
	}
	return mean
}

// Choose picks the likeliest.
func (Labels) Choose(p []float64, _ Stretch) Choice {
	level := floats.MaxIdx(p)
	return Choice{Level: level, Value: float64(level), P: p}
}

func (Labels) ChanceOfRight(c Choice) float64 { return c.P[c.Level] }

// Agreement is the accuracy.
func (Labels) Agreement(human, predicted []float64) float64 {
	right := 0.0
	for i := range human {
		right += stats.Indicator(human[i] == predicted[i])
	}
	return right / float64(len(human))
}
