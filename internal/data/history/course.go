package history

import (
	"cmp"
	"math"
	"time"
)

const (
	day = 24 * time.Hour
	// LongestCourse bounds the days of a course, either side of its start. Any other time is a date in the calendar.
	LongestCourse = 3650
)

// CourseStart is the moment that times count from if they are numbers of days or hours, and not dates.
var CourseStart = time.Unix(0, 0).UTC()

// Day returns the moment that is so many days after the start of a course. They may have a fraction, or be negative.
func Day(days float64) time.Time {
	whole, fraction := math.Modf(days)
	// A float has no room for nanoseconds, and its rounding error could part two times that are the same.
	rest := time.Duration(fraction * float64(day)).Round(time.Microsecond)
	return CourseStart.AddDate(0, 0, int(whole)).Add(rest)
}

// DayOf undoes [Day].
func DayOf(t time.Time) float64 { return float64(t.Sub(CourseStart)) / float64(day) }

// InCourseTime reports whether a time is counted from the start of a course, and is no date in the calendar.
func InCourseTime(t time.Time) bool { return !t.IsZero() && math.Abs(DayOf(t)) < LongestCourse }

// Cell returns a time as a table of results has it: nil if it is unknown, a number if it is in course time, and
// otherwise itself. The number counts the given unit, or if that is zero, days.
func Cell(t time.Time, unit time.Duration) any {
	switch {
	case t.IsZero():
		return nil
	case InCourseTime(t):
		return float64(t.Sub(CourseStart)) / float64(cmp.Or(unit, day))
	}
	return t.UTC()
}
