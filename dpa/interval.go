package dpa

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"
)

// calibration gives a conformal interval: prediction ± Quantile·(Base + Short/√n) for a
// history of n interactions. The bracket is the expected size of an error.
type calibration struct {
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

// calibrate fits intervals to held-out predictions.
func calibrate(held []Prediction, settings Interval) calibration {
	c := calibration{Level: settings.Level, Range: settings.Range, Shortest: math.MaxInt}
	n := len(held)
	shortness, misses, truth := make([]float64, n), make([]float64, n), make([]float64, n)
	for i, p := range held {
		shortness[i], misses[i], truth[i] = 1/math.Sqrt(float64(p.Interactions)), math.Abs(p.Value-p.Score.Value), p.Score.Value
		c.Shortest = min(c.Shortest, p.Interactions)
	}
	mean := stat.Mean(misses, nil) + 1e-9
	// A longer history never widens the interval, and at least a quarter of it is there at any length.
	if _, slope := stat.LinearRegression(shortness, misses, nil, false); slope > 0 && stat.StdDev(shortness, nil) > 1e-6 {
		c.Short = min(slope, 0.75*mean/stat.Mean(shortness, nil))
	}
	c.Base, c.Prior = mean-c.Short*stat.Mean(shortness, nil), stat.Mean(truth, nil)
	for i := range misses {
		misses[i] /= c.Base + c.Short*shortness[i]
		truth[i] = math.Abs(truth[i] - c.Prior)
	}
	c.Quantile, c.Spread = conformal(misses, c.Level), conformal(truth, c.Level)
	return c
}

// conformal returns the ⌈(n+1)·level⌉-th smallest value, or the largest if there are too few.
func conformal(values []float64, level float64) float64 {
	slices.Sort(values)
	return values[min(len(values), max(1, int(math.Ceil(float64(len(values)+1)*level-1e-9))))-1]
}

// estimate puts an interval around a value predicted from n interactions.
func (c calibration) estimate(value float64, n int) Estimate {
	value = clamp(value, c.Range)
	half := c.Quantile * (c.Base + c.Short/math.Sqrt(float64(max(n, c.Shortest))))
	if n < c.Shortest {
		// No error was measured at this length, so by a rule of thumb both move towards knowing nothing.
		trust := math.Sqrt(float64(n) / float64(c.Shortest))
		value, half = c.Prior+trust*(value-c.Prior), half+(1-trust)*max(0, c.Spread-half)
	}
	return Estimate{Value: value, Low: clamp(value-half, c.Range), High: clamp(value+half, c.Range), Interactions: n}
}

// clamp keeps x inside the range, if there is one.
func clamp(x float64, limits []float64) float64 {
	if len(limits) != 2 {
		return x
	}
	return min(max(x, limits[0]), limits[1])
}
