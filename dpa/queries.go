package dpa

import (
	"iter"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/edscore-go/edscore/internal/eval/stats"
	"github.com/edscore-go/edscore/internal/logs"
	"github.com/edscore-go/edscore/internal/seed"
)

// query asks for a score at some moment: the time of its test, or an earlier one.
type query struct {
	// score is an index into the outcome's scores.
	score int
	// length is the number of interactions so far.
	length int
	// progress is the share of the way to the test.
	progress float64
	// at is the moment, or zero if the model isn't told it.
	at time.Time
	// elapsed is the time since the student's [logs.Start], if the history was cut by the clock.
	elapsed time.Duration
}

// makeQueries encodes the history before each score, and cuts it short at earlier moments.
func (o *outcomeData) makeQueries(c Config) {
	o.course = o.measureCourse()
	count := c.cutoffCount(o.crossValidated())
	cutoffs := make([][]query, len(o.scores))
	earlyTests := make([][]query, len(o.scores))
	for i, s := range o.scores {
		p := o.log.before(s)
		o.Add(o.codebooks[i], p, s.TakenAt, o.window)
		o.queries = append(o.queries, query{score: i, length: len(p), progress: 1, at: s.TakenAt})
		if !o.inCohort(i) {
			cutoffs[i] = o.course.drawCutoffs(p, s, count, seed.Rand(c.Seed, "cuts", s.Student, s.TakenAt.Unix()))
		}
		if count > 0 && o.isTestedEarly(i) {
			earlyTests[i] = o.course.placeEarlyTests(p, s)
		}
	}
	o.cutoffs = make([][]int, len(o.scores))
	o.earlyTests = make([][]int, len(o.scores))
	if o.everyFoldHas(cutoffs) {
		for i := range o.scores {
			o.cutoffs[i] = o.addQueries(i, cutoffs[i])
			o.earlyTests[i] = o.addQueries(i, earlyTests[i])
		}
	}
	for _, q := range o.queries {
		o.labels = append(o.labels, o.scores[q.score].Value)
	}
}

// everyFoldHas reports whether each fold has some of the scores' cut-offs to train, to validate and to test on.
func (o *outcomeData) everyFoldHas(cutoffs [][]query) bool {
	hasCutoffs := func(score int) bool { return len(cutoffs[score]) > 0 }
	for _, f := range o.folds {
		for _, scores := range [][]int{f.train, f.validation, f.test} {
			if !slices.ContainsFunc(scores, hasCutoffs) {
				return false
			}
		}
	}
	return true
}

// isTestedEarly picks evenly among the scores that are reported on, which are the test cohort's if there is one.
func (o *outcomeData) isTestedEarly(score int) bool {
	first := 0
	if len(o.cohort) > 0 {
		first = o.cohort[0]
	}
	stride := (len(o.scores)-first-1)/maxTestedEarly + 1
	return score >= first && score%stride == 0
}

// addQueries adds some queries about a score, and returns their indexes.
func (o *outcomeData) addQueries(score int, queries []query) (indexes []int) {
	for _, q := range queries {
		q.score = score
		indexes = append(indexes, len(o.queries))
		o.queries = append(o.queries, q)
	}
	return indexes
}

// learnsEarly reports whether any query comes before its test.
func (o *outcomeData) learnsEarly() bool { return len(o.queries) > len(o.scores) }

// isWhole reports whether a query's history runs up to its test.
func (o *outcomeData) isWhole(query int) bool { return query < len(o.scores) }

// cutoffsOf returns the early queries about some scores that are learned from.
func (o *outcomeData) cutoffsOf(scores []int) []int {
	return slices.Concat(stats.Pick(o.cutoffs, scores)...)
}

// earlyTestsOf returns the early queries about some scores that are reported on.
func (o *outcomeData) earlyTestsOf(scores []int) []int {
	return slices.Concat(stats.Pick(o.earlyTests, scores)...)
}

// queriesOf returns every query about some scores, with each score's together.
func (o *outcomeData) queriesOf(scores []int) (queries []int) {
	for _, i := range scores {
		queries = append(queries, i)
		queries = append(queries, o.cutoffs[i]...)
		queries = append(queries, o.earlyTests[i]...)
	}
	return queries
}

// queriesAtOnce bounds the queries that are held in encoded form.
const queriesAtOnce = 1024

// pasts yields each of some queries with the interactions that it may read. It unpacks a history only once
// for queries about the same score that come together.
func (o *outcomeData) pasts(queries []int) iter.Seq2[int, logs.Past] {
	return func(yield func(int, logs.Past) bool) {
		var whole logs.Past
		unpacked := -1
		for _, index := range queries {
			q := o.queries[index]
			if q.score != unpacked {
				whole = o.log.before(o.scores[q.score])
				unpacked = q.score
			}
			if !yield(index, whole[:q.length]) {
				return
			}
		}
	}
}

// drawShorter returns how much of a score's example had happened by one of its cut-offs, and how many seconds earlier
// that was. It is all of the example if there are no cut-offs, or if the example's window begins after the cut-off.
func (o *outcomeData) drawShorter(score int, rng *rand.Rand) (length int, earlier float32) {
	length = o.Length(score)
	cutoffs := o.cutoffs[score]
	if len(cutoffs) == 0 {
		return length, 0
	}
	whole := o.queries[score]
	cutoff := o.queries[cutoffs[rng.IntN(len(cutoffs))]]
	later := whole.length - cutoff.length
	if later >= length {
		return length, 0
	}
	length -= later
	if !cutoff.at.IsZero() && !whole.at.IsZero() {
		return length, float32(whole.at.Sub(cutoff.at).Seconds())
	}
	start, _ := o.Seqs.Span(score)
	return length, o.Seqs.Stamps[start+length-1].Age // It is read just after its last interaction.
}

// windowLength returns the number of interactions that the network reads for a query.
func (o *outcomeData) windowLength(query int) int { return min(o.queries[query].length, o.window-1) }
