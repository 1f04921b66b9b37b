package dpa

import (
	"math"
	"math/rand/v2"
	"time"

	"github.com/edscore-go/edscore/internal/data/history"
	"github.com/edscore-go/edscore/internal/eval/stats"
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
	case !c.preset().learnsEarly:
		return 0
	}
	return min(max(1, wantedCutoffs/scores), maxDefaultCutoffs)
}

// course is the way to the test that an outcome's students have in common. Histories are cut at shares of that, and
// never at shares of their own length: when a history ends is often the very thing that is predicted.
type course struct {
	// span is the time from a student's [logs.Start] to the test. It is zero if the log has no times.
	span time.Duration
	// inCourseTime is set if times count from the start of the course.
	inCourseTime bool
	// isSpread is set if the work is spread over the span, and not all done at its start.
	isSpread bool
	// lengths has the number of interactions of each student who has any, and usualLength is their median.
	lengths     []float64
	usualLength float64
}

// measureCourse takes the span that nearly all the cross-validated students finish within.
func (o *outcomeData) measureCourse() (c course) {

	var spans, middles []float64
	hasDates := false
	for _, s := range o.scores[:o.crossValidated()] {
		p := o.log.before(s)
		if len(p) > 0 {
			c.lengths = append(c.lengths, float64(len(p)))
		}
		if !p.IsTimed() {
			continue
		}
		start := logs.Start(p, s.TakenAt)
		end := s.TakenAt
		if end.IsZero() {
			end = p[len(p)-1].Time
		}
		hasDates = hasDates || !history.InCourseTime(p[0].Time) || !history.InCourseTime(end)
		spans = append(spans, float64(end.Sub(start)))
		middles = append(middles, float64(p[len(p)/2].Time.Sub(start)))
	}
	c.usualLength = stats.Median(c.lengths)
	c.span = max(0, time.Duration(stats.Quantile(spans, nearlyAll)))
	c.inCourseTime = len(spans) > 0 && !hasDates
	c.isSpread = c.span > 0 && (c.inCourseTime || stats.Median(middles) >= float64(c.span)/20)
	return c
}

// drawCutoffs divides the way to the test into count equal stretches, and returns a moment in each. Users ask on some
// day or after some interaction, and may not say when, so the moments are of all those kinds.
func (c course) drawCutoffs(p logs.Past, s Score, count int, rng *rand.Rand) (cutoffs []query) {
	for k := range count {
		progress := (float64(k) + rng.Float64()) / float64(count)
		byClock := c.span > 0 && (c.inCourseTime || rng.IntN(2) == 0)
		hidesTime := rng.IntN(3) == 0
		q, possible := cutByCount(p, progress, c.lengths[rng.IntN(len(c.lengths))])
		if byClock {
			q, possible = c.cutByClock(p, s, progress)
		}
		if hidesTime {
			q.at = time.Time{}
		}
		if possible {
			cutoffs = append(cutoffs, q)
		}
	}
	return cutoffs
}

// placeEarlyTests returns the moments that are reported on.
func (c course) placeEarlyTests(p logs.Past, s Score) (tests []query) {
	for _, progress := range earlyTestProgress {
		q, possible := cutByCount(p, progress, c.usualLength)
		if c.isSpread {
			q, possible = c.cutByClock(p, s, progress)
		}
		if possible {
			tests = append(tests, q)
		}
	}
	return tests
}

// cutByCount asks after a share of some other history's length, if the student got that far. It doesn't say when:
// the time of the next interaction would tell that there is one.
func cutByCount(p logs.Past, progress, length float64) (q query, possible bool) {
	q = query{progress: progress, length: max(1, int(math.Round(progress*length)))}
	return q, q.length <= len(p)
}

// cutByClock asks after a share of the span, if the student has a start and hasn't been tested by then.
func (c course) cutByClock(p logs.Past, s Score, progress float64) (q query, possible bool) {
	start := history.CourseStart
	switch {
	case len(p) > 0 && !p.IsTimed(), len(p) == 0 && !c.inCourseTime:
		return q, false
	case !c.inCourseTime:
		start = p[0].Time
	}
	q = query{progress: progress, elapsed: time.Duration(progress * float64(c.span))}
	q.at = start.Add(q.elapsed)
	for q.length < len(p) && p[q.length].Time.Before(q.at) {
		q.length++
	}
	return q, s.TakenAt.IsZero() || q.at.Before(s.TakenAt)
}

// typicalOnTheWay describes the typical student at even steps of the span, for explanations.
func (o *outcomeData) typicalOnTheWay() (typical []logs.TypicalStudent) {
	const steps, mostStudents = 12, 500
	if o.course.span == 0 {
		return nil
	}
	// The last point is just short of the span, since a test at its end is no longer to come.
	progressAt := func(step int) float64 { return min(float64(step)/steps, 0.999) }
	asked := make([][]Score, steps+1)
	for i := 0; i < o.crossValidated(); i += 1 + o.crossValidated()/mostStudents {
		s := o.scores[i]
		p := o.log.before(s)
		for step := range asked {
			if q, possible := o.course.cutByClock(p, s, progressAt(step)); possible {
				asked[step] = append(asked[step], Score{Student: s.Student, TakenAt: q.at, Profile: s.Profile})
			}
		}
	}
	for step, scores := range asked {
		if len(scores) >= minStudents {
			point := logs.NewTypicalStudent(o.codebook, o.extras, scores, o.log.before)
			point.Elapsed = progressAt(step) * o.course.span.Seconds()
			typical = append(typical, *point)
		}
	}
	return typical
}
