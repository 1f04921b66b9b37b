package logs

import (
	"hash/fnv"
	"math"

	"github.com/edscore-go/edscore/internal/data/history"
	"github.com/edscore-go/edscore/internal/eval/stats"
)

// Term is one input of the logistic regression for the next answer. Its key is a hash of what it measures.
type Term struct {
	Key   uint64
	Value float64
}

// Hash stands for the name of an exercise or a part, so that a model needn't hold that.
func Hash(name string) uint64 {
	h := fnv.New64a()
	_, _ = h.Write([]byte(name))
	return h.Sum64()
}

// smoothingRates are the weights of the newest answer in moving averages that reach back about 2, 7 and 30 answers.
var smoothingRates = [...]float64{0.5, 0.15, 0.033}

// record sums up some of a student's answers.
type record struct {
	right, wrong float64
	// recent has moving averages of the credit, on a scale from −1 to 1. last is the newest credit on that scale.
	recent [len(smoothingRates)]float64
	last   float64
	// at is the place of the newest of these answers among all the student's, from 1. It is 0 if there are none.
	at int
}

// with returns the record with one more answer.
func (r record) with(credit float64, at int) record {
	r.right += credit
	r.wrong += 1 - credit
	r.last = 2*credit - 1
	r.at = at
	for i, rate := range smoothingRates {
		r.recent[i] += rate * (r.last - r.recent[i])
	}
	return r
}

// AnswerCounts keeps count of one student's answers. An answer costs the same however many came before.
type AnswerCounts struct {
	all              record
	parts, exercises map[uint64]record
	// previous is the exercise of the newest answer.
	previous uint64
}

// NewAnswerCounts returns the counts of a student who has answered nothing.
func NewAnswerCounts() *AnswerCounts {
	return &AnswerCounts{parts: map[uint64]record{}, exercises: map[uint64]record{}}
}

// Add counts an interaction, if it was marked.
func (t *AnswerCounts) Add(row *history.Interaction) {
	if row.Correct == nil {
		return
	}
	exercise := Hash(row.Exercise)
	part := Hash(row.Part)
	at := t.all.at + 1
	t.all = t.all.with(*row.Correct, at)
	t.parts[part] = t.parts[part].with(*row.Correct, at)
	t.exercises[exercise] = t.exercises[exercise].with(*row.Correct, at)
	t.previous = exercise
}

// BaselineTerms is the number of terms, at the start of a row, that make the "Best-LR" of Gervet et al. (2020).
const BaselineTerms = 9

// Terms appends the inputs for the probability of getting an exercise right now. Their order is a part of the model's
// format, since a term's key comes from its place.
func (t *AnswerCounts) Terms(terms []Term, exerciseName, partName string) []Term {
	const (
		everyone    = 0
		goldenRatio = 0x9e3779b97f4a7c15 // Its multiples lie far apart, so the keys of different places don't meet.
	)
	first := len(terms)
	// add appends values whose weights belong to an owner: a part, an exercise, or everyone.
	add := func(owner uint64, values ...float64) {
		for _, value := range values {
			place := uint64(len(terms) - first + 1) //nolint:gosec // It is positive.
			terms = append(terms, Term{Key: owner + place*goldenRatio, Value: value})
		}
	}
	exercise := Hash(exerciseName)
	part := Hash(partName)
	inPart, onExercise := t.parts[part], t.exercises[exercise]

	// These are the BaselineTerms: intercepts, and the logs of the counts of right and wrong answers.
	add(everyone, 1, math.Log1p(t.all.right), math.Log1p(t.all.wrong))
	add(everyone, math.Log1p(inPart.right), math.Log1p(inPart.wrong))
	add(part, 1, math.Log1p(inPart.right), math.Log1p(inPart.wrong))
	add(exercise, 1)

	// These say how the student has done lately, and on this exercise.
	add(everyone, t.all.recent[:]...)
	add(everyone, inPart.recent[:]...)
	add(everyone, t.all.last, inPart.last, onExercise.last, math.Log1p(onExercise.right), math.Log1p(onExercise.wrong))

	// These say whether the student is starting a part, staying in it, or coming back to it.
	isNewPart := stats.Indicator(inPart.at == 0)
	staysInPart := stats.Indicator(inPart.at > 0 && inPart.at == t.all.at)
	sincePart := (1 - isNewPart) * math.Log1p(float64(t.all.at-inPart.at))
	add(everyone, isNewPart, staysInPart, sincePart, staysInPart*t.all.last, isNewPart*t.all.recent[1])
	add(part, inPart.recent[0], t.all.recent[1], isNewPart)

	// How much the last answer says of this one depends on both exercises. That takes many
	// weights, so their inputs are scaled down, which makes the prior hold them nearer to zero.
	add(exercise, 0.5*t.all.last, 0.5*t.all.recent[1])
	pair := exercise*31 + t.previous
	add(pair, 0.3*t.all.last)
	return terms
}
