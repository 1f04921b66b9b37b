package dpa

import (
	"math"
	"slices"

	"github.com/edscore-go/edscore/internal/logs"
)

// fitMix weighs the parts on validation data. Rather than take the best mix, which a
// few dozen students can't pick out, it averages every mix on a grid by its posterior
// under Gaussian errors, counting each student once. With few students it stays near
// the prior, which leans to the two plain parts: the ridge regression and the best baseline.
func fitMix(parts [][logs.PartCount]float64, truth []float64, students int) (mix [logs.PartCount]float64) {
	grid := mixes()
	priorStrength := 100 / float64(students)
	logPosteriors := make([]float64, len(grid))
	for g, weights := range grid {
		squares := 1e-12 // This keeps the logarithm finite.
		for i, predictions := range parts {
			residual := logs.WeightedSum(weights, predictions) - truth[i]
			squares += residual * residual
		}
		plainShare := weights[logs.PartRidge] + weights[logs.PartBaseline]
		logPosteriors[g] = priorStrength*plainShare - float64(students)/2*math.Log(squares)
	}
	highest := slices.Max(logPosteriors)
	total := 0.0
	for g, weights := range grid {
		posterior := math.Exp(logPosteriors[g] - highest)
		total += posterior
		for i := range mix {
			mix[i] += posterior * weights[i]
		}
	}
	for i := range mix {
		mix[i] /= total
	}
	return mix
}

// mixes lists every way to weigh the parts in twentieths.
func mixes() (grid [][logs.PartCount]float64) {
	const steps = 20
	for ridge := range steps + 1 {
		for probe := range steps + 1 - ridge {
			for network := range steps + 1 - ridge - probe {
				grid = append(grid, [logs.PartCount]float64{
					logs.PartRidge:    float64(ridge) / steps,
					logs.PartProbe:    float64(probe) / steps,
					logs.PartNetwork:  float64(network) / steps,
					logs.PartBaseline: float64(steps-ridge-probe-network) / steps,
				})
			}
		}
	}
	return grid
}
