package evidence

import (
	"math"
	"slices"

	"github.com/edscore-go/edscore/evaluate/heldout"
)

// AgainstBaselines also compares the model with a second rater and a previous model. Without them, those are NaN.
func (a *Answers) AgainstBaselines() []Difference {
	var differences []Difference
	rivals := slices.Concat(a.baselines(), []Method{SecondRater}, withRole(a.Methods, heldout.Previous))
	for _, baseline := range rivals {
		differences = append(differences, a.against(baseline))
	}
	return differences
}

func (a *Answers) AgainstModel(other *Answers) Difference {
	return newDifference("", a.Metric, a.agreementGap(a.scoresOf(Model), a.scoresFrom(other)))
}

// against compares the model with one of its baselines.
func (a *Answers) against(baseline Method) Difference {
	return newDifference(baseline, a.Metric, a.agreementBetween(Model, baseline))
}

func (a *Answers) agreementBetween(one, other Method) Estimate {
	return a.agreementGap(a.scoresOf(one), a.scoresOf(other))
}

// agreementGap is the headline figure of some scores less that of others, on the answers that have one of those.
func (a *Answers) agreementGap(ours, theirs []float64) Estimate {
	return a.estimate(a.scoredRows(theirs), func(rows []int) float64 {
		return a.agreement(rows, ours) - a.agreement(rows, theirs)
	})
}

// scoresFrom returns another arm's score for each case, or NaN where it didn't test that answer. Repeats are paired
// in order, and if the other arm has fewer its first ones are used again.
func (a *Answers) scoresFrom(other *Answers) []float64 {
	type identity struct {
		id, item, text string
		repeat         int
	}
	identify := func(c answerCase) identity {
		return identity{c.ID, c.Target, c.Text, c.repeat % other.repeats}
	}
	theirs := map[identity]string{}
	for _, c := range other.cases {
		theirs[identify(c)] = c.Model().Level
	}
	// Arms may number their labels differently, so this arm's numbers replace the other's.
	numbers := map[string]float64{}
	for _, c := range slices.Concat(other.cases, a.cases) {
		numbers[c.Truth.Level] = c.human
		numbers[c.Model().Level] = c.scores[Model]
	}
	scores := slices.Repeat([]float64{math.NaN()}, len(a.cases))
	for i, c := range a.cases {
		if predicted, ok := theirs[identify(c)]; ok {
			scores[i] = numbers[predicted]
		}
	}
	return scores
}
