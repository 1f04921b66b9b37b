package dpa

import (
	"cmp"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"time"

	"github.com/edscore-go/edscore/internal/data/history"
	"github.com/edscore-go/edscore/internal/eval/stats"
	"github.com/edscore-go/edscore/internal/lists"
)

const (
	// Students whose dates are termGap apart, with none between, are in different terms.
	termGap = 30 * 24 * time.Hour
	// Dates that have no such gap are of several terms if they span longestTerm. The last fifth are then the latest.
	longestTerm = 270 * 24 * time.Hour
	// leastInTerm is the fewest students who must be in the latest term, and the fewest before it.
	leastInTerm = 20
)

// planForward sets the dataset's forward, if the scores span several terms. Folds that mix terms flatter a model,
// which in use only ever meets a term that it hasn't seen.
func (d *dataset) planForward(data Data, c Config, from *previous) {
	isOff := c.Forward != nil && !*c.Forward || c.Forward == nil && !c.preset().testsForward
	if isOff || len(data.Test) > 0 {
		return
	}
	latest, term := latestTerm(enrolmentsOf(data))
	if len(latest) == 0 {
		return
	}
	isLatest := map[string]bool{}
	for _, e := range latest {
		isLatest[e.student] = true
	}
	earlier := Data{Log: data.Log}
	for _, s := range data.Scores {
		s.Fold = "" // The earlier terms may lack some of the folds.
		if isLatest[s.Student] {
			earlier.Test = append(earlier.Test, s)
		} else {
			earlier.Scores = append(earlier.Scores, s)
		}
	}
	earlier.Test = append(earlier.Test, unscoredSince(data, latest)...)
	c.NextAnswer = new(false)
	forward := &dataset{copies: d.copies, term: term}
	if err := forward.fill(earlier, c, from); err != nil {
		d.warn("the scores span several terms, but the earlier ones are not enough to learn from, " +
			"so the figures mix terms and may flatter")
		return
	}
	d.forward = forward
}

// enrolment places a scored student in time.
type enrolment struct {
	student, term string
	// date is that of their first test, or else of their first interaction, neither of which depends on how they did.
	// began is that of their first interaction. Each is zero unless it is a date in the calendar.
	date, began time.Time
}

// enrolmentsOf returns one for each scored student, in the order of the scores.
func enrolmentsOf(data Data) (all []enrolment) {
	firsts := firstTests(data.Scores, Config{})
	seen := map[string]bool{}
	for _, s := range data.Scores {
		if seen[s.Student] {
			continue
		}
		seen[s.Student] = true
		e := enrolment{student: s.Student, term: s.Term, began: data.Log.firstDate(s.Student)}
		e.date = e.began
		if first := firsts[s.Student]; !first.IsZero() && !history.InCourseTime(first) {
			e.date = first
		}
		all = append(all, e)
	}
	return all
}

// firstDate returns the time of a student's first interaction, if that is a date in the calendar.
func (l *Log) firstDate(student string) time.Time {
	i, inLog := l.students.Find(student)
	if !inLog || l.table.Size(i) == 0 {
		return time.Time{}
	}
	if first := l.read(i, 0, 1)[0].Time; !history.InCourseTime(first) {
		return first
	}
	return time.Time{}
}

// latestTerm returns the students of the latest term, and describes it. It returns none unless there are several terms.
func latestTerm(all []enrolment) (latest []enrolment, term string) {
	if latest, term = latestNamedTerm(all); latest != nil {
		return latest, term
	}
	dated := lists.Filter(all, func(e enrolment) bool { return !e.date.IsZero() })
	slices.SortStableFunc(dated, func(a, b enrolment) int { return a.date.Compare(b.date) })
	first := startOfLatest(dated)
	if first == 0 {
		return nil, ""
	}
	return dated[first:], "from " + dated[first].date.Format("January 2006")
}

// canTest reports whether so many of all the students are enough to test on, and leave enough to learn from.
func canTest(latest, all int) bool {
	return latest >= max(leastInTerm, all/10) && all-latest >= max(leastInTerm, all/4)
}

// startOfLatest returns the index at which the latest term begins among students in order of date, or else 0.
func startOfLatest(dated []enrolment) int {
	n := len(dated)
	for i := n - 1; i > 0; i-- {
		if dated[i].date.Sub(dated[i-1].date) >= termGap && canTest(n-i, n) {
			return i
		}
	}
	if !canTest(n/5, n) || dated[n-1-n/20].date.Sub(dated[n/20].date) < longestTerm {
		return 0
	}
	return n - n/5
}

var (
	fourDigits = regexp.MustCompile(`\d{4}`)
	digits     = regexp.MustCompile(`\d+`)
)

// latestNamedTerm orders the terms by their students' dates, then by the year or number in their names, and then as
// they first occur. It takes as many of the last as are needed for a test.
func latestNamedTerm(all []enrolment) (latest []enrolment, term string) {
	members := lists.GroupBy(all, func(e enrolment) string { return e.term })
	var terms []string
	for _, e := range all {
		if e.term != "" && e == members[e.term][0] {
			terms = append(terms, e.term)
		}
	}
	rank := func(term string) []float64 {
		var dates []float64
		for _, e := range members[term] {
			dates = append(dates, float64(e.date.Unix()))
		}
		number, _ := strconv.ParseFloat(cmp.Or(fourDigits.FindString(term), digits.FindString(term)), 64)
		return []float64{stats.Median(dates), number}
	}
	ranks := map[string][]float64{}
	for _, term := range terms {
		ranks[term] = rank(term)
	}
	slices.SortStableFunc(terms, func(a, b string) int { return slices.Compare(ranks[a], ranks[b]) })
	for i, term := range slices.Backward(terms) {
		latest = append(latest, members[term]...)
		if !canTest(len(latest), len(all)) {
			continue
		}
		if i == len(terms)-1 {
			return latest, strconv.Quote(term) // Its name is that of many students.
		}
		return latest, fmt.Sprintf("which is the last %d that the scores name", len(terms)-i)
	}
	return nil, ""
}

// unscoredSince holds out each student with no score who began once the latest term had. A model that was trained
// before that term could not have read them.
func unscoredSince(data Data, latest []enrolment) (heldOut []Score) {
	var beginnings []float64
	for _, e := range latest {
		if !e.began.IsZero() {
			beginnings = append(beginnings, float64(e.began.Unix()))
		}
	}
	if len(beginnings) == 0 {
		return nil
	}
	start := time.Unix(int64(stats.Quantile(beginnings, 0.1)), 0)
	scored := studentsOf(stats.Indexes(len(data.Scores)), data.Scores)
	for _, student := range data.Log.students.List {
		if !scored[student] && !data.Log.firstDate(student).Before(start) {
			heldOut = append(heldOut, Score{Student: student, Value: math.NaN()})
		}
	}
	return heldOut
}
