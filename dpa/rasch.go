package dpa

import (
	"math"
	"slices"

	"github.com/edscore-go/edscore/internal/logs"
)

// answer is a marked interaction.
type answer struct {
	student, exercise int32
	credit            float64
}

// fitRasch estimates every exercise's easiness, jointly with the students' abilities. Each student's
// answers must come together.
//
// In the Rasch model, a student of ability θ gets an exercise of easiness e right with probability
// 1 / (1 + exp(−θ − e)). Easiness is minus difficulty, so that both sides take the same step of Newton's method.
// Both have standard normal priors.
func fitRasch(answers []answer, students, exercises int) []float64 {
	const iterations = 30
	abilities := slices.Repeat([]raschParameter{{odds: 1}}, students)
	easinesses := slices.Repeat([]raschParameter{{odds: 1}}, exercises)
	byStudent := splitByStudent(answers)
	for range iterations {
		// One pass serves both sides, since a student's step needs only that student's answers.
		for _, own := range byStudent {
			ability := abilities[own[0].student]
			for _, a := range own {
				ability = ability.with(a.credit, easinesses[a.exercise].odds)
			}
			ability = ability.stepped()
			abilities[own[0].student] = ability
			for _, a := range own {
				easinesses[a.exercise] = easinesses[a.exercise].with(a.credit, ability.odds)
			}
		}
		for i := range easinesses {
			easinesses[i] = easinesses[i].stepped()
		}
	}
	values := make([]float64, exercises)
	for i, easiness := range easinesses {
		values[i] = easiness.value
	}
	return values
}

// splitByStudent returns each run of answers that have the same student.
func splitByStudent(answers []answer) (runs [][]answer) {
	start := 0
	for i, a := range answers {
		if i+1 == len(answers) || answers[i+1].student != a.student {
			runs = append(runs, answers[start:i+1])
			start = i + 1
		}
	}
	return runs
}

// raschParameter is an ability or an easiness, with the gradient and the curvature of the likelihood so far.
// The odds of a right answer are the product of the two sides' odds, which spares an exponential for each answer.
type raschParameter struct{ value, odds, gradient, curvature float64 }

// with adds an answer, given the odds of its other side.
func (r raschParameter) with(credit, otherOdds float64) raschParameter {
	p := 1 - 1/(1+r.odds*otherOdds)
	r.gradient += credit - p
	r.curvature += p * (1 - p)
	return r
}

// stepped adds the prior, and takes a step of Newton's method.
func (r raschParameter) stepped() raschParameter {
	value := r.value + logs.NewtonStep(r.gradient-r.value, r.curvature+1)
	return raschParameter{value: value, odds: math.Exp(value)}
}
