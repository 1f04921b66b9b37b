package logs

import (
	"math"

	"github.com/edscore-go/edscore/internal/eval/logistic"
)

// Calibration gives a conformal interval: the prediction ± Quantile times the expected size of an error.
// For a history of n interactions that size is (Base + Short/√n)·exp(Shape·terms).
type Calibration struct {
	// Level is the share of true scores that an interval should hold.
	Level float64 `json:"level"`
	Base  float64 `json:"base"`
	// Only a model of format 1 has a Short, and only a later one has a Shape.
	Short    float64             `json:"short"`
	Shape    [ShapeTerms]float64 `json:"shape,omitzero"`
	Quantile float64             `json:"quantile"`
	// Range is the lowest and the highest score, if those are known.
	Range []float64 `json:"range,omitempty"`
	// Shortest is the length of the shortest history that the calibration was fitted on.
	Shortest int `json:"shortest"`
	// Prior is the mean score, and Spread the half-width of an interval around that.
	Prior  float64 `json:"prior"`
	Spread float64 `json:"spread"`
	// Platt is set for a yes or no. It corrects the logit of a probability, which then has no interval.
	Platt *Link `json:"platt,omitempty"`
}

// ShapeTerms is the number of terms that [Calibration.Terms] returns.
const ShapeTerms = 3

// Terms returns what the size of an error depends on: the prediction's distance from the mean score, the square of
// that distance, and a term that falls with the history's length n.
func (c Calibration) Terms(value float64, n int) [ShapeTerms]float64 {
	z := 0.0
	if c.Spread > 0 {
		z = min(max((value-c.Prior)/c.Spread, -1), 1)
	}
	return [...]float64{z, z * z, 1 / math.Sqrt(float64(n+1))}
}

// ErrorSize returns the expected size of the error in a value predicted from n interactions.
func (c Calibration) ErrorSize(value float64, n int) float64 {
	exponent := 0.0
	for j, term := range c.Terms(value, n) {
		exponent += c.Shape[j] * term
	}
	return (c.Base + c.Short/math.Sqrt(float64(max(n, 1)))) * math.Exp(exponent)
}

// Estimate puts an interval around a value that was predicted from n interactions.
func (c Calibration) Estimate(value float64, n int) Estimate {
	value = Clamp(value, c.Range)
	if c.Platt != nil {
		value = c.Platt.Apply(logistic.Logit(value))
	}
	margin := c.Quantile * c.ErrorSize(value, max(n, c.Shortest))
	if n < c.Shortest {
		// No error was measured at this length. By a rule of thumb, the value moves towards the
		// mean score and the margin towards that of the mean.
		trust := math.Sqrt(float64(n) / float64(c.Shortest))
		value = c.Prior + trust*(value-c.Prior)
		margin += (1 - trust) * max(0, c.Spread-margin)
	}
	return Estimate{
		Value:        value,
		Low:          Clamp(value-margin, c.Range),
		High:         Clamp(value+margin, c.Range),
		Interactions: n,
	}
}

// Clamp keeps x inside the range, if there is one.
func Clamp(x float64, limits []float64) float64 {
	if len(limits) != 2 {
		return x
	}
	return min(max(x, limits[0]), limits[1])
}
