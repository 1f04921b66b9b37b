package logs

import "math"

// Calibration gives a conformal interval: prediction ± Quantile·(Base + Short/√n) for a
// history of n interactions. The bracket is the expected size of an error.
type Calibration struct {
	Level    float64   `json:"level"`
	Base     float64   `json:"base"`
	Short    float64   `json:"short"`
	Quantile float64   `json:"quantile"`
	Range    []float64 `json:"range,omitempty"`
	// Shortest is the shortest history that it was fitted on. Prior is the estimate for an
	// empty history, and Spread the half-width around that.
	Shortest int     `json:"shortest"`
	Prior    float64 `json:"prior"`
	Spread   float64 `json:"spread"`
}

// Estimate puts an interval around a value predicted from n interactions.
func (c Calibration) Estimate(value float64, n int) Estimate {
	value = Clamp(value, c.Range)
	half := c.Quantile * (c.Base + c.Short/math.Sqrt(float64(max(n, c.Shortest))))
	if n < c.Shortest {
		// No error was measured at this length, so by a rule of thumb both move towards knowing nothing.
		trust := math.Sqrt(float64(n) / float64(c.Shortest))
		value, half = c.Prior+trust*(value-c.Prior), half+(1-trust)*max(0, c.Spread-half)
	}
	return Estimate{Value: value, Low: Clamp(value-half, c.Range), High: Clamp(value+half, c.Range), Interactions: n}
}

// Clamp keeps x inside the range, if there is one.
func Clamp(x float64, limits []float64) float64 {
	if len(limits) != 2 {
		return x
	}
	return min(max(x, limits[0]), limits[1])
}
