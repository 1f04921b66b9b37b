package dpa

import (
	"math"
	"slices"

	"github.com/edscore-go/edscore/internal/logs"
)

// In the Rasch model a student of ability θ gets an exercise of difficulty d right with
// probability 1 / (1 + e^(d−θ)). Both have standard normal priors, and are fitted by Newton's method.

// answer is a marked interaction.
type answer struct {
	who     [2]int32 // the student and the exercise
	correct float64
}

// fitRasch estimates every exercise's easiness, jointly with the students' abilities.
// Easiness is minus difficulty, so both sides take the same step.
func fitRasch(answers []answer, students, exercises int) []float64 {
	values := [2][]float64{make([]float64, students), make([]float64, exercises)}
	// The odds of a right answer are the product of the two sides' odds, which spares an exponential for each.
	odds := [2][]float64{slices.Repeat([]float64{1}, students), slices.Repeat([]float64{1}, exercises)}
	for range 30 {
		for side, current := range values {
			slope, curve := make([]float64, len(current)), make([]float64, len(current))
			for _, a := range answers {
				p := 1 - 1/(1+odds[0][a.who[0]]*odds[1][a.who[1]])
				slope[a.who[side]] += a.correct - p
				curve[a.who[side]] += p * (1 - p)
			}
			for i := range current {
				current[i] += logs.NewtonStep(slope[i]-current[i], curve[i]+1)
				odds[side][i] = math.Exp(current[i])
			}
		}
	}
	return values[1]
}
