package dpa

import (
	"math"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/edscore-go/edscore/internal/eval/stats"
	"github.com/edscore-go/edscore/internal/logs"
	"github.com/edscore-go/edscore/internal/seed"
)

const (
	// By default there are enough cut-offs for about cutsWanted earlier questions, and at most maxDefaultCutoffs.
	cutsWanted, maxDefaultCutoffs = 8000, 8
	// maxProbed is about the most scores whose error is reported at earlier moments.
	maxProbed = 3000
)

// probeShares are the moments at which it is reported, as shares of the way to the test.
var probeShares = []float64{0.25, 0.5, 0.75}

// question asks for a score at some moment.
type question struct {
	score int
	// length is the number of interactions so far, and share how much of the way to the test that is.
	length int
	share  float64
	// at is zero if the model isn't told the time.
	at time.Time
}

// cutoffs returns the number of earlier moments at which each of so many scores is learned.
func (c Config) cutoffs(scores int) int {
	switch {
	case c.Finetune.Cutoffs != nil:
		return *c.Finetune.Cutoffs
	case c.paper():
		return 0
	}
	return min(max(1, cutsWanted/scores), maxDefaultCutoffs)
}

// askQuestions encodes the history before each score, and cuts it short at earlier moments.
func (l *outcomeData) askQuestions(c Config) {
	cutoffs := c.cutoffs(l.crossValidated())
	cuts, probes := make([][]question, len(l.scores)), make([][]question, len(l.scores))
	for i, s := range l.scores {
		p := l.log.before(s)
		l.Add(l.codebook, p, l.window)
		l.questions = append(l.questions, question{score: i, length: len(p), share: 1, at: s.TakenAt})
		if i < l.crossValidated() {
			cuts[i] = drawCuts(p, s, cutoffs, seed.Rand(c.Seed, "cuts", s.Student, s.TakenAt.Unix()))
		}
		if cutoffs > 0 && l.isProbed(i) {
			probes[i] = placeProbes(p, s)
		}
	}
	l.cuts, l.probes = make([][]int, len(l.scores)), make([][]int, len(l.scores))
	hasCuts := func(scores []int) bool {
		return slices.ContainsFunc(scores, func(i int) bool { return len(cuts[i]) > 0 })
	}
	if !slices.ContainsFunc(l.folds, func(f fold) bool { return !hasCuts(f.train) || !hasCuts(f.validation) || !hasCuts(f.test) }) {
		for i := range l.scores {
			l.cuts[i] = l.addQuestions(i, cuts[i])
			l.probes[i] = l.addQuestions(i, probes[i])
		}
	}
	for _, q := range l.questions {
		l.labels = append(l.labels, l.scores[q.score].Value)
	}
}

// isProbed picks evenly among the scores that are reported on: the test cohort's if there is one.
func (l *outcomeData) isProbed(score int) bool {
	first := 0
	if len(l.cohort) > 0 {
		first = l.cohort[0]
	}
	stride := (len(l.scores)-first-1)/maxProbed + 1
	return score >= first && score%stride == 0
}

func (l *outcomeData) addQuestions(score int, questions []question) (numbers []int) {
	for _, q := range questions {
		q.score = score
		numbers = append(numbers, len(l.questions))
		l.questions = append(l.questions, q)
	}
	return numbers
}

// learnsEarly reports whether any question comes before its test.
func (l *outcomeData) learnsEarly() bool { return len(l.questions) > len(l.scores) }

// drawCuts returns a moment in each of so many equal stretches of the way to the test. Users ask on some day or after
// some interaction, and may not say when, so the moments are of all those kinds.
func drawCuts(p logs.Past, s Score, count int, rng *rand.Rand) (cuts []question) {
	for k := range count {
		share := (float64(k) + rng.Float64()) / float64(count)
		cut := cutByCount
		if logs.InCourseTime(s.TakenAt) || isTimed(p) && rng.IntN(2) == 0 {
			cut = cutByClock
		}
		q, possible := cut(p, s, share)
		if rng.IntN(3) == 0 {
			q.at = time.Time{}
		}
		if possible {
			cuts = append(cuts, q)
		}
	}
	return cuts
}

// placeProbes goes by the clock if that counts from the start of the course. It tells the time only if the score does.
func placeProbes(p logs.Past, s Score) (probes []question) {
	cut := cutByCount
	if logs.InCourseTime(s.TakenAt) {
		cut = cutByClock
	}
	for _, share := range probeShares {
		q, possible := cut(p, s, share)
		if s.TakenAt.IsZero() {
			q.at = time.Time{}
		}
		if possible {
			probes = append(probes, q)
		}
	}
	return probes
}

func isTimed(p logs.Past) bool {
	return len(p) > 0 && !slices.ContainsFunc(p, func(row *Interaction) bool { return row.Time.IsZero() })
}

// cutByCount asks as the student begins the interaction after a share of them. It leaves at least one on each side.
func cutByCount(p logs.Past, _ Score, share float64) (q question, possible bool) {
	if len(p) < 2 {
		return q, false
	}
	q = question{share: share, length: min(max(1, int(math.Round(share*float64(len(p))))), len(p)-1)}
	if isTimed(p) {
		q.at = p[q.length].Time
	}
	return q, true
}

// cutByClock asks after a share of the time from the start of the course, or else from the first interaction.
func cutByClock(p logs.Past, s Score, share float64) (q question, possible bool) {
	start, end := logs.CourseStart, s.TakenAt
	if !logs.InCourseTime(end) {
		start = p[0].Time
	}
	if end.IsZero() {
		end = p[len(p)-1].Time
	}
	q = question{share: share, at: start.Add(time.Duration(share * float64(end.Sub(start))))}
	for q.length < len(p) && p[q.length].Time.Before(q.at) {
		q.length++
	}
	return q, q.at.After(start)
}

// among returns the questions that a table, such as the cuts, has for some scores.
func among(table [][]int, scores []int) []int { return slices.Concat(stats.Pick(table, scores)...) }

// eachPast calls f with the past that each of some questions is asked of.
func (l *outcomeData) eachPast(questions []int, f func(number int, p logs.Past)) {
	var whole logs.Past
	held := -1
	for _, number := range questions {
		q := l.questions[number]
		if q.score != held {
			whole, held = l.log.before(l.scores[q.score]), q.score
		}
		f(number, whole[:q.length])
	}
}

// allQuestions returns those of some scores, with each score's together.
func (l *outcomeData) allQuestions(scores []int) (questions []int) {
	for _, i := range scores {
		questions = append(questions, i)
		questions = append(questions, l.cuts[i]...)
		questions = append(questions, l.probes[i]...)
	}
	return questions
}

// everyScore numbers them all.
func (l *outcomeData) everyScore() []int {
	numbers := make([]int, len(l.scores))
	for i := range numbers {
		numbers[i] = i
	}
	return numbers
}

// read returns the number of interactions that the network reads for a question.
func (l *outcomeData) read(number int) int { return min(l.questions[number].length, l.window-1) }
