package dpa

import (
	"slices"
	"sort"
	"time"

	"github.com/edscore-go/edscore/internal/data/store"
	"github.com/edscore-go/edscore/internal/eval/stats"
	"github.com/edscore-go/edscore/internal/logs"
)

// nearlyAll is the share of the histories that a span covers.
const nearlyAll = 0.9

// placeInTime sets the corpus's span, and the start and the end of each history that has times.
// until has the time from which a student's rows are withheld, if they are.
func (c *corpus) placeInTime(until map[string]time.Time) {
	var durations []float64
	lastSeen := map[int][]time.Time{} // These are by course.
	lasts := make([]time.Time, len(c.entries))
	for i := range c.entries {
		if slices.Contains(c.column(nil, i, columnSecond), store.Unknown) {
			continue
		}
		e := &c.entries[i]
		e.start = logs.Start(c.past(i, 0, 1), time.Time{})
		e.end = until[c.log.students.List[e.student]]
		lasts[i] = c.past(i, e.length-1, e.length)[0].Time
		durations = append(durations, lasts[i].Sub(e.start).Seconds())
		if e.end.IsZero() {
			lastSeen[e.course] = append(lastSeen[e.course], lasts[i])
		}
	}
	c.span = max(0, stats.Quantile(durations, nearlyAll))

	cliffs := map[int][]time.Time{}
	for course, own := range lastSeen {
		cliffs[course] = findCliffs(own, time.Duration(c.span*float64(time.Second)))
	}
	for i := range c.entries {
		if e := &c.entries[i]; !e.start.IsZero() && e.end.IsZero() {
			own := cliffs[e.course]
			e.end = own[countBefore(own, lasts[i])]
		}
	}
}

// findCliffs returns, in order, the times at which many histories end together. There a course has ended, or a cohort's
// log was exported, so its students have not dropped out. The last cliff is the last that anyone was seen.
// It sorts lastSeen, which has the time of each student's last interaction.
func findCliffs(lastSeen []time.Time, span time.Duration) (cliffs []time.Time) {
	const (
		// In the twentieth of a span that leads up to a cliff, at least leastShare of the students are last seen.
		// That is steepness times as many as in each of the next few twentieths.
		leastShare = 0.05
		steepness  = 3
		lookAhead  = 4
	)
	slices.SortFunc(lastSeen, time.Time.Compare)
	width := span / 20
	countUpTo := func(t time.Time) int { return countBefore(lastSeen, t.Add(time.Nanosecond)) }
	countWithin := func(end time.Time) int { return countUpTo(end) - countUpTo(end.Add(-width)) }

	for i, t := range lastSeen {
		leaving := countWithin(t)
		later := 0
		for k := range time.Duration(lookAhead) {
			later = max(later, countWithin(t.Add((k+1)*width)))
		}
		// The cliff is at the edge: just after it, almost no one is last seen.
		justAfter := countUpTo(t.Add(width/4)) - countUpTo(t)
		isEdge := 4*steepness*steepness*justAfter <= leaving
		isMany := leaving >= max(minStudents, int(leastShare*float64(len(lastSeen))))
		if isMany && isEdge && steepness*later <= leaving || i == len(lastSeen)-1 {
			cliffs = append(cliffs, t)
		}
	}
	return slices.CompactFunc(cliffs, time.Time.Equal)
}

// countBefore returns how many of some sorted times come before another.
func countBefore(times []time.Time, t time.Time) int {
	return sort.Search(len(times), func(i int) bool { return !times[i].Before(t) })
}

// timesOf returns the times and the end of a window of the history, as a [pretrain.Batch] has them.
func (e entry) timesOf(window logs.Past, isLast bool) (times []float64, end float64) {
	times = make([]float64, len(window))
	if e.start.IsZero() || len(window) == 0 {
		return times, 0
	}
	for at, row := range window {
		times[at] = row.Time.Sub(e.start).Seconds()
	}
	if isLast {
		return times, e.end.Sub(e.start).Seconds()
	}
	return times, times[len(times)-1]
}
