package dpa

import (
	"math"
	"math/rand/v2"
	"time"

	"github.com/edscore-go/edscore/internal/logs"
)

const (
	// By default there are enough cut-offs for about wantedCutoffs in all, and at most maxDefaultCutoffs for a score.
	wantedCutoffs     = 8000
	maxDefaultCutoffs = 8
	// maxTestedEarly is about the most scores whose error is reported at earlier moments.
	maxTestedEarly = 3000
)

// earlyTestProgress has the moments at which that error is reported, as shares of the way to the test.
var earlyTestProgress = []float64{0.25, 0.5, 0.75}

// cutoffCount returns the number of earlier moments at which each score is learned, given the number of scores.
func (c Config) cutoffCount(scores int) int {
	switch {
	case c.Finetune.Cutoffs != nil:
		return *c.Finetune.Cutoffs
	case c.paper():
		return 0
	}
	return min(max(1, wantedCutoffs/scores), maxDefaultCutoffs)
}

// drawCutoffs divides the way to the test into count equal stretches, and returns a moment in each. Users ask on some
// day or after some interaction, and may not say when, so the moments are of all those kinds.
func drawCutoffs(p logs.Past, s Score, count int, rng *rand.Rand) (cutoffs []query) {
	for k := range count {
		progress := (float64(k) + rng.Float64()) / float64(count)
		byClock := logs.InCourseTime(s.TakenAt)
		if !byClock && p.IsTimed() {
			byClock = rng.IntN(2) == 0
		}
		hidesTime := rng.IntN(3) == 0
		q, possible := cutShort(p, s, progress, byClock)
		if hidesTime {
			q.at = time.Time{}
		}
		if possible {
			cutoffs = append(cutoffs, q)
		}
	}
	return cutoffs
}

// placeEarlyTests returns the moments that are reported on. They go by the clock if that counts from the start of the
// course. The model is told their time only if the score has one.
func placeEarlyTests(p logs.Past, s Score) (tests []query) {
	for _, progress := range earlyTestProgress {
		q, possible := cutShort(p, s, progress, logs.InCourseTime(s.TakenAt))
		if s.TakenAt.IsZero() {
			q.at = time.Time{}
		}
		if possible {
			tests = append(tests, q)
		}
	}
	return tests
}

// cutShort makes a query after a share of the time before a test, or else after a share of the interactions.
func cutShort(p logs.Past, s Score, progress float64, byClock bool) (q query, possible bool) {
	if byClock {
		return cutByClock(p, s, progress)
	}
	return cutByCount(p, progress)
}

// cutByCount asks as the student begins the next interaction. It leaves at least one interaction on each side.
func cutByCount(p logs.Past, progress float64) (q query, possible bool) {
	if len(p) < 2 {
		return q, false
	}
	length := int(math.Round(progress * float64(len(p))))
	q = query{progress: progress, length: min(max(1, length), len(p)-1)}
	if p.IsTimed() {
		q.at = p[q.length].Time
	}
	return q, true
}

// cutByClock counts the time from the start of the course, or else from the first interaction.
func cutByClock(p logs.Past, s Score, progress float64) (q query, possible bool) {
	start, end := logs.CourseStart, s.TakenAt
	if !logs.InCourseTime(end) {
		start = p[0].Time
	}
	if end.IsZero() {
		end = p[len(p)-1].Time
	}
	elapsed := time.Duration(progress * float64(end.Sub(start)))
	q = query{progress: progress, at: start.Add(elapsed)}
	for q.length < len(p) && p[q.length].Time.Before(q.at) {
		q.length++
	}
	return q, q.at.After(start)
}
