package logs

import (
	"hash/fnv"
	"math"
	"slices"

	"github.com/edscore-go/edscore/internal/eval/stats"
	"github.com/edscore-go/edscore/internal/logs/trait"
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

// baselinePlaces is the number of places, at the start of a row, that make the "Best-LR" of Gervet et al. (2020).
// The last is the exercise's intercept.
const baselinePlaces = 9

// keyOf returns that of an owner's term at a place, counted from 1. An owner is a part, an exercise, or everyone.
func keyOf(owner uint64, place int) uint64 {
	const goldenRatio = 0x9e3779b97f4a7c15   // Its multiples lie far apart, so the keys of different places don't meet.
	return owner + uint64(place)*goldenRatio //nolint:gosec // The place is positive.
}

// InterceptKey returns the key of an exercise's own weight.
func InterceptKey(exercise uint64) uint64 { return keyOf(exercise, baselinePlaces) }

// Terms returns the inputs for the probability of getting an exercise right at a time, in the given room. So many of
// the first are the baseline's. With several parts, each has its own terms, and those that they share are averaged.
func (t *AnswerCounts) Terms(room []Term, exercise uint64, parts []string, now float64) (terms []Term, baseline int) {
	parts = orBlank(parts)
	if len(parts) == 1 {
		return t.termsIn(room[:0], exercise, Hash(parts[0]), now), baselinePlaces
	}
	each := room[:0]
	for _, part := range parts {
		each = t.termsIn(each, exercise, Hash(part), now)
	}
	places := len(each) / len(parts)
	terms = slices.Grow(each, len(each))[len(each):]
	for place := range places {
		isShared := each[place].Key == each[places+place].Key
		mean := Term{Key: each[place].Key}
		for at := place; at < len(each); at += places {
			mean.Value += each[at].Value / float64(len(parts))
			if !isShared {
				terms = append(terms, each[at])
			}
		}
		if isShared {
			terms = append(terms, mean)
		}
		if place+1 == baselinePlaces {
			baseline = len(terms)
		}
	}
	return append(each[:0], terms...), baseline
}

// termRow gathers the terms of one part, after those of any others.
type termRow struct {
	terms  []Term
	places int
}

const everyone = 0

// add appends values whose weights belong to an owner.
func (r *termRow) add(owner uint64, values ...float64) {
	for _, value := range values {
		r.places++
		r.terms = append(r.terms, Term{Key: keyOf(owner, r.places), Value: value})
	}
}

// termsIn appends the terms for one of an exercise's parts. Their order is a part of the model's format, since a term's
// key comes from its place.
func (t *AnswerCounts) termsIn(terms []Term, exercise, part uint64, now float64) []Term {
	r := termRow{terms: terms}
	all := &t.All
	inPart := t.inPart(part)
	onExercise := t.onExercise(exercise)

	// These are the baseline's: intercepts, and the logs of the counts of right and wrong answers.
	rightInPart := math.Log1p(inPart.Right)
	wrongInPart := math.Log1p(inPart.Wrong)
	r.add(everyone, 1, math.Log1p(all.Right), math.Log1p(all.Wrong), rightInPart, wrongInPart)
	r.add(part, 1, rightInPart, wrongInPart)
	r.add(exercise, 1)

	// These say how the student has done lately, and on this exercise.
	r.add(everyone, all.Recent[:]...)
	r.add(everyone, inPart.Recent[:]...)
	r.add(everyone, all.Last, inPart.Last, onExercise.Last, math.Log1p(onExercise.Right), math.Log1p(onExercise.Wrong))

	// These say whether the student is starting a part, staying in it, or coming back to it.
	isNewPart := stats.Indicator(inPart.At == 0)
	staysInPart := stats.Indicator(inPart.At > 0 && inPart.At == all.At)
	sincePart := (1 - isNewPart) * math.Log1p(float64(all.At-inPart.At))
	r.add(everyone, isNewPart, staysInPart, sincePart, staysInPart*all.Last, isNewPart*all.Recent[1])
	r.add(part, inPart.Recent[0], all.Recent[1], isNewPart)

	// How much the last answer says of this one depends on both exercises. That takes many
	// weights, so their inputs are scaled down, which makes the prior hold them nearer to zero.
	r.add(exercise, 0.5*all.Last, 0.5*all.Recent[1])
	pair := exercise*31 + t.Previous
	r.add(pair, 0.3*all.Last)
	if !t.Timed {
		return r.terms
	}

	// These are for forgetting: the length of the break, and how much earlier answers still say after it.
	r.addBreak(all.since(now), all.Recent[1])
	r.addBreak(inPart.since(now), inPart.Recent[1])
	r.addBreak(onExercise.since(now), onExercise.Last)
	away := trait.Away(inPart.since(now))
	r.add(part, 0.3*away)

	// These are for spacing: practice in each window, and on how many days it was spread.
	inPart = inPart.fadedTo(now)
	for i := range windows {
		r.add(everyone, math.Log1p(inPart.Tries[i]), math.Log1p(inPart.Wins[i]))
	}
	returns := math.Log1p(inPart.Returns)
	r.add(everyone, returns, away*returns, away*rightInPart)
	return r.terms
}

// breakLengths has the logarithms of the lengths between which a break's effect is a line.
var breakLengths = [...]float64{
	math.Log(sitting.Seconds()), math.Log(hour), math.Log(day), math.Log(week), math.Log(month), math.Log(year),
}

func (r *termRow) addBreak(seconds, form float64) {
	length := math.Log(max(1, seconds))
	for i, end := range breakLengths[1:] {
		start := breakLengths[i]
		r.add(everyone, min(max(0, (length-start)/(end-start)), 1))
	}
	r.add(everyone, trait.Away(seconds)*form)
}
