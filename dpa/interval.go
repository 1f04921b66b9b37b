package dpa

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/edscore-go/edscore/internal/logs"
)

// calibrate fits intervals to held-out predictions.
func calibrate(held []Prediction, settings Interval) logs.Calibration {
	c := logs.Calibration{Level: settings.Level, Range: settings.Range, Shortest: math.MaxInt}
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
