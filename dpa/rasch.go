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
// Easiness is minus difficulty, so both sides take the same step. Each student's answers must come together.
func fitRasch(answers []answer, students, exercises int) []float64 {
	abilities := slices.Repeat([]estimate{{odds: 1}}, students)
	items := slices.Repeat([]estimate{{odds: 1}}, exercises)
	for range 30 {
		// One pass serves both sides: a student's step needs only that student's answers.
		for rest := answers; len(rest) > 0; {
			student, count := abilities[rest[0].who[0]], 0
			for ; count < len(rest) && rest[count].who[0] == rest[0].who[0]; count++ {
				student = student.with(rest[count].correct, items[rest[count].who[1]].odds)
			}
			student = student.stepped()
			for _, a := range rest[:count] {
				items[a.who[1]] = items[a.who[1]].with(a.correct, student.odds)
			}
			abilities[rest[0].who[0]], rest = student, rest[count:]
		}
		for i := range items {
			items[i] = items[i].stepped()
		}
	}
	easiness := make([]float64, exercises)
	for i, item := range items {
		easiness[i] = item.value
	}
	return easiness
}

// estimate is an ability or an easiness, with the slope and the curvature of the likelihood so far.
// The odds of a right answer are the product of the two sides' odds, which spares an exponential for each.
type estimate struct{ value, odds, slope, curve float64 }

// with adds an answer whose other side has some odds.
func (e estimate) with(correct, otherOdds float64) estimate {
	p := 1 - 1/(1+e.odds*otherOdds)
	e.slope += correct - p
	e.curve += p * (1 - p)
	return e
}

func (e estimate) stepped() estimate {
	value := e.value + logs.NewtonStep(e.slope-e.value, e.curve+1)
	return estimate{value: value, odds: math.Exp(value)}
}
