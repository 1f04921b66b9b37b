package logs

import (
	"math"

	"github.com/edscore-go/edscore/internal/eval/logistic"
)

// Calibration gives a conformal interval: the prediction ± Quantile times the expected size of an error.
// For a history of n interactions that size is (Base + Short/√n)·exp(Shape·terms).
type Calibration struct {
	Level float64 `json:"level"`
	Base  float64 `json:"base"`
	// Only a model of format 1 needs Short, and it has no Shape.
	Short    float64             `json:"short"`
	Shape    [ShapeTerms]float64 `json:"shape,omitzero"`
	Quantile float64             `json:"quantile"`
	Range    []float64           `json:"range,omitempty"`
	// Shortest is the shortest history that it was fitted on. Prior is the mean score, and Spread the
	// half-width of an interval around that.
	Shortest int     `json:"shortest"`
	Prior    float64 `json:"prior"`
	Spread   float64 `json:"spread"`
	// Platt is set for a yes or no. It corrects the logit of a probability, which then has no interval.
	Platt *Link `json:"platt,omitempty"`
}

// ShapeTerms is the number of things that the size of an error depends on.
const ShapeTerms = 3

// Terms returns those things: the prediction's distance from the mean score, its square, and the history's length.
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

// Estimate puts an interval around a value predicted from n interactions.
func (c Calibration) Estimate(value float64, n int) Estimate {
	value = Clamp(value, c.Range)
	if c.Platt != nil {
		value = c.Platt.Apply(logistic.Logit(value))
	}
	half := c.Quantile * c.ErrorSize(value, max(n, c.Shortest))
	if n < c.Shortest {
		// No error was measured at this length, so by a rule of thumb both move towards knowing nothing.
		trust := math.Sqrt(float64(n) / float64(c.Shortest))
		value = c.Prior + trust*(value-c.Prior)
		half += (1 - trust) * max(0, c.Spread-half)
	}
	return Estimate{Value: value, Low: Clamp(value-half, c.Range), High: Clamp(value+half, c.Range), Interactions: n}
}

// Estimate calibrates a value predicted from n interactions, which run up to the test with the probability whole.
func (o *Outcome) Estimate(value, whole float64, n int) Estimate {
	e := o.Calibration.Estimate(value, n)
	if o.Early == nil {
		return e
	}
	early := o.Early.Estimate(value, n)
	e.Value += (1 - whole) * (early.Value - e.Value)
	e.Low += (1 - whole) * (early.Low - e.Low)
	e.High += (1 - whole) * (early.High - e.High)
	return e
}

// Clamp keeps x inside the range, if there is one.
func Clamp(x float64, limits []float64) float64 {
	if len(limits) != 2 {
		return x
	}
	return min(max(x, limits[0]), limits[1])
}
