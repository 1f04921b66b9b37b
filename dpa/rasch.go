package dpa

import (
	"math"
	"slices"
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
				current[i] += newtonStep(slope[i]-current[i], curve[i]+1)
				odds[side][i] = math.Exp(current[i])
			}
		}
	}
	return values[1]
}

// ability estimates a student's ability from marked interactions. An unseen exercise has difficulty 0.
func (c *codebook) ability(marked past) float64 {
	hard := make([]float64, len(marked))
	for i, row := range marked {
		hard[i] = c.Exercises[row.Exercise].Difficulty
	}
	theta := 0.0
	for range 15 {
		slope, curve := -theta, 1.0
		for i, row := range marked {
			p := logistic(theta - hard[i])
			slope, curve = slope+*row.Correct-p, curve+p*(1-p)
		}
		theta += newtonStep(slope, curve)
	}
	return theta
}

// newtonStep is limited, since a full step can swing for ever where nearly every answer is right.
func newtonStep(slope, curve float64) float64 { return min(max(slope/curve, -1), 1) }

func logistic(x float64) float64 { return 1 / (1 + math.Exp(-x)) }
