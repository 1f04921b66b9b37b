package dpa

import (
	"math"
	"slices"
)

// The parts of a blend.
const (
	partRidge   = iota // ridge regression on the summaries
	partProbe          // ridge regression on the summaries and the frozen encoder's pooled states
	partNetwork        // the fine-tuned network
	partCount
)

// member is what one fold contributes to the shipped model, besides its network's weights.
type member struct {
	Scaling scaling `json:"scaling"`
	Ridge   linear  `json:"ridge"`
	Probe   linear  `json:"probe"`
	// Mix weighs the parts. It is non-negative and sums to 1.
	Mix [partCount]float64 `json:"mix"`
	// Limits holds each part inside the score's range, and near the scores that it was trained on.
	Limits [2]float64 `json:"limits"`
}

// parts returns each part's prediction. pooled is empty if the model is not a blend.
func (m member) parts(summaries, pooled []float64, network float64) [partCount]float64 {
	parts := [partCount]float64{m.Ridge.predict(summaries), m.Probe.predict(slices.Concat(summaries, pooled)), network}
	for i, value := range parts {
		parts[i] = clamp(value, m.Limits[:])
	}
	return parts
}

func mixed(mix, parts [partCount]float64) (y float64) {
	for i, weight := range mix {
		y += weight * parts[i]
	}
	return y
}

// fitMix weighs the parts on validation data. Rather than take the best mix, which a
// few dozen students can't pick out, it averages every mix on a grid by its posterior
// under Gaussian errors, counting each student once. With few students it stays near
// the prior, which leans to the plain ridge regression.
func fitMix(parts [][partCount]float64, truth []float64, students int) (mix [partCount]float64) {
	const steps = 20
	var grid [][partCount]float64
	var logs []float64
	for a := range steps + 1 {
		for b := range steps + 1 - a {
			w := [partCount]float64{float64(a) / steps, float64(b) / steps, float64(steps-a-b) / steps}
			squares := 1e-12
			for i, p := range parts {
				squares += math.Pow(mixed(w, p)-truth[i], 2)
			}
			lean := 100 / float64(students)
			grid, logs = append(grid, w), append(logs, lean*w[partRidge]-float64(students)/2*math.Log(squares))
		}
	}
	top, total := slices.Max(logs), 0.0
	for g, w := range grid {
		p := math.Exp(logs[g] - top)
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
