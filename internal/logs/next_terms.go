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
	// recent has moving averages of the credit, from −1 to 1, and last is the newest.
	recent [len(smoothingRates)]float64
	last   float64
	// at is the number of answers that the student had given in all, with the newest of these.
	at int
}

func (r record) with(credit float64, at int) record {
	r.right += credit
	r.wrong += 1 - credit
	r.last, r.at = 2*credit-1, at
	for i, rate := range smoothingRates {
		r.recent[i] += rate * (r.last - r.recent[i])
	}
	return r
}

// Tally keeps count of one student's answers. An answer costs the same however many came before.
type Tally struct {
	all              record
	parts, exercises map[uint64]record
	// previous is the exercise of the newest answer.
	previous uint64
}

// NewTally returns that of a student who has answered nothing.
func NewTally() *Tally { return &Tally{parts: map[uint64]record{}, exercises: map[uint64]record{}} }

// Add counts an interaction, if it was marked.
func (t *Tally) Add(row *history.Interaction) {
	if row.Correct == nil {
		return
	}
	exercise, part, at := Hash(row.Exercise), Hash(row.Part), t.all.at+1
	t.all = t.all.with(*row.Correct, at)
	t.parts[part] = t.parts[part].with(*row.Correct, at)
	t.exercises[exercise] = t.exercises[exercise].with(*row.Correct, at)
	t.previous = exercise
}

// BaselineTerms is the number of terms, at the start, that make the "Best-LR" of Gervet et al. (2020).
const BaselineTerms = 9

// Terms appends the inputs for the chance of getting an exercise right now. Their order is a part of the model's
// format, since a term's key comes from its place.
func (t *Tally) Terms(terms []Term, exerciseName, partName string) []Term {
	exercise, part, first := Hash(exerciseName), Hash(partName), len(terms)
	// add gives a value one weight for each owner. The owner 0 is shared by all.
	add := func(owner uint64, values ...float64) {
		for _, value := range values {
			place := uint64(len(terms) - first + 1) //nolint:gosec // It is positive.
			terms = append(terms, Term{Key: owner + place*0x9e3779b97f4a7c15, Value: value})
		}
	}
	inPart, onExercise := t.parts[part], t.exercises[exercise]
	add(0, 1, math.Log1p(t.all.right), math.Log1p(t.all.wrong), math.Log1p(inPart.right), math.Log1p(inPart.wrong))
	add(part, 1, math.Log1p(inPart.right), math.Log1p(inPart.wrong))
	add(exercise, 1)

	add(0, t.all.recent[:]...)
	add(0, inPart.recent[:]...)
	add(0, t.all.last, inPart.last, onExercise.last, math.Log1p(onExercise.right), math.Log1p(onExercise.wrong))
	isNewPart := stats.Indicator(inPart.at == 0)
	staysInPart := stats.Indicator(inPart.at > 0 && inPart.at == t.all.at)
	sincePart := (1 - isNewPart) * math.Log1p(float64(t.all.at-inPart.at))
	add(0, isNewPart, staysInPart, sincePart, staysInPart*t.all.last, isNewPart*t.all.recent[1])
	add(part, inPart.recent[0], t.all.recent[1], isNewPart)
	// How much the last answer says of this one depends on both exercises. Small values hold these many weights back.
	add(exercise, 0.5*t.all.last, 0.5*t.all.recent[1])
	add(exercise*31+t.previous, 0.3*t.all.last)
	return terms
}
