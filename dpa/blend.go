package dpa

import (
	"math"
	"slices"

	"github.com/edscore-go/edscore/internal/logs"
)

// fitMix weighs the parts on validation data. Rather than take the best mix, which a
// few dozen students can't pick out, it averages every mix on a grid by its posterior
// under Gaussian errors, counting each student once. With few students it stays near
// the prior, which leans to the plain ridge regression.
func fitMix(parts [][logs.PartCount]float64, truth []float64, students int) (mix [logs.PartCount]float64) {
	const steps = 20
	var grid [][logs.PartCount]float64
	var logPosteriors []float64
	for a := range steps + 1 {
		for b := range steps + 1 - a {
			w := [logs.PartCount]float64{float64(a) / steps, float64(b) / steps, float64(steps-a-b) / steps}
			squares := 1e-12
			for i, p := range parts {
				squares += math.Pow(logs.Mixed(w, p)-truth[i], 2)
			}
			lean := 100 / float64(students)
			grid, logPosteriors = append(grid, w), append(logPosteriors, lean*w[logs.PartRidge]-float64(students)/2*math.Log(squares))
		}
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
