package method

import (
	"math"

	"github.com/edscore-go/edscore/internal/method/linear"
)

// Calibration gives a conformal interval: the prediction ± Quantile times the expected size of an error.
// For a prediction from n observations that size is (Base + Short/√n)·exp(Shape·terms).
type Calibration struct {
	// Level is the share of true scores that an interval should hold.
	Level    float64             `json:"level"`
	Base     float64             `json:"base"`
	Short    float64             `json:"short,omitempty"`
	Shape    [shapeTerms]float64 `json:"shape,omitzero"`
	Quantile float64             `json:"quantile"`
	// Range is the lowest and the highest score, if those are known.
	Range []float64 `json:"range,omitempty"`
	// Shortest is the fewest observations that the calibration was fitted on.
	Shortest int `json:"shortest"`
	// Prior is the mean score, and Spread the half-width of an interval around that.
	Prior  float64 `json:"prior"`
	Spread float64 `json:"spread"`
	// Platt is set for a yes or no. It corrects the logit of a probability, which then has no interval.
	Platt *linear.Link `json:"platt,omitempty"`
}

// shapeTerms is the number of terms that [Calibration.terms] returns.
const shapeTerms = 3

// terms returns what the size of an error depends on: the prediction's distance from the mean score, the square of
// that distance, and a term that falls with the number of observations, n.
func (c Calibration) terms(value float64, n int) [shapeTerms]float64 {
	z := 0.0
	if c.Spread > 0 {
		z = min(max((value-c.Prior)/c.Spread, -1), 1)
	}
	return [...]float64{z, z * z, 1 / math.Sqrt(float64(n+1))}
}

// errorSize returns the expected size of the error in a value predicted from n observations.
func (c Calibration) errorSize(value float64, n int) float64 {
	exponent := 0.0
	for j, term := range c.terms(value, n) {
		exponent += c.Shape[j] * term
	}
	return (c.Base + c.Short/math.Sqrt(float64(max(n, 1)))) * math.Exp(exponent)
}

// Forecast is a held-out prediction beside its label.
type Forecast struct {
	Label, Value float64
	// Length is the number of observations that it was made from.
	Length int
	Unit   string
}

// Estimate is a calibrated value with its interval.
type Estimate struct{ Value, Low, High float64 }

// newCalibration has what every target's calibration does.
func newCalibration(heldOut []Forecast) Calibration {
	c := Calibration{Shortest: math.MaxInt}
	for _, f := range heldOut {
		c.Prior += f.Label / float64(len(heldOut))
		c.Shortest = min(c.Shortest, f.Length)
	}
	return c
}

// around puts an interval around a value that was predicted from n observations.
func (c Calibration) around(value float64, n int) Estimate {
	margin := c.Quantile * c.errorSize(value, max(n, c.Shortest))
	if n < c.Shortest {
		// No error was measured at this length. By a rule of thumb, the value moves towards the
		// mean score and the margin towards that of the mean.
		trust := math.Sqrt(float64(n) / float64(c.Shortest))
		value = c.Prior + trust*(value-c.Prior)
		margin += (1 - trust) * max(0, c.Spread-margin)
	}
	return Estimate{Value: value, Low: Clamp(value-margin, c.Range), High: Clamp(value+margin, c.Range)}
}
