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
	grid, lean := mixes(), 100/float64(students)
	logPosteriors := make([]float64, len(grid))
	for g, w := range grid {
		squares := 1e-12
		for i, p := range parts {
			miss := logs.WeightedSum(w, p) - truth[i]
			squares += miss * miss
		}
		logPosteriors[g] = lean*(w[logs.PartRidge]+w[logs.PartBaseline]) - float64(students)/2*math.Log(squares)
	}
	top, total := slices.Max(logPosteriors), 0.0
	for g, w := range grid {
		p := math.Exp(logPosteriors[g] - top)
		total += p
		for i := range mix {
			mix[i] += p * w[i]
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
	for a := range steps + 1 {
		for b := range steps + 1 - a {
			for c := range steps + 1 - a - b {
				grid = append(grid, [logs.PartCount]float64{float64(a) / steps, float64(b) / steps, float64(c) / steps, float64(steps-a-b-c) / steps})
			}
		}
	}
	return grid
}
