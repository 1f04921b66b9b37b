package logs

import (
	"math"
	"time"

	"github.com/edscore-go/edscore/internal/data/history"
	"github.com/edscore-go/edscore/internal/eval/stats"
)

// Extras lists the inputs that an outcome's regressions have besides the summaries. A nil one adds nothing.
type Extras struct {
	// Clicks lists the kinds of event that are counted, in a log where nothing is right or wrong.
	Clicks []Level `json:"clicks,omitempty"`
	// Levels and Numbers are what is read of a student's profile.
	Levels  []Level  `json:"levels,omitempty"`
	Numbers []string `json:"numbers,omitempty"`
}

// Level is one value of a categorical feature.
type Level struct {
	Feature string `json:"feature"`
	Value   string `json:"value"`
}

// Count returns the number of interactions that have the value.
func (l Level) Count(p Past) (n int) {
	for _, row := range p {
		if Label(row, l.Feature) == l.Value {
			n++
		}
	}
	return n
}

// Describe returns whether the history is empty, the log of each count of clicks, and the profile.
// What can't be known is NaN.
func (x *Extras) Describe(p Past, profile *history.Profile) []float64 {
	if x == nil {
		return nil
	}
	if profile == nil {
		profile = &history.Profile{}
	}
	row := []float64{stats.Indicator(len(p) == 0)}
	for _, kind := range x.Clicks {
		row = append(row, math.Log1p(float64(kind.Count(p))))
	}
	for _, level := range x.Levels {
		if value := profile.Categories[level.Feature]; value != "" {
			row = append(row, stats.Indicator(value == level.Value))
		} else {
			row = append(row, math.NaN())
		}
	}
	for _, name := range x.Numbers {
		if value, known := profile.Numbers[name]; known {
			row = append(row, value)
		} else {
			row = append(row, math.NaN())
		}
	}
	return row
}

// summaryCount is the number of summaries, with the extras.
func (x *Extras) summaryCount() int {
	if x == nil {
		return SummaryCount
	}
	return SummaryCount + 1 + len(x.Clicks) + len(x.Levels) + len(x.Numbers)
}

// ProfileNames lists what is read of a profile.
func (x *Extras) ProfileNames() (names []string) {
	if x == nil {
		return nil
	}
	for _, level := range x.Levels {
		if len(names) == 0 || names[len(names)-1] != level.Feature {
			names = append(names, level.Feature)
		}
	}
	return append(names, x.Numbers...)
}

// Moment says when a question is asked: the seconds since the student began, and since the course did.
// A date is left out, since a later cohort has other dates. What can't be known is NaN.
func (x *Extras) Moment(p Past, at time.Time) []float64 {
	if x == nil {
		return nil
	}
	sinceFirst := math.NaN()
	sinceStart := math.NaN()
	if !at.IsZero() && len(p) > 0 {
		sinceFirst = at.Sub(p[0].Time).Seconds()
	}
	if history.InCourseTime(at) {
		sinceStart = at.Sub(history.CourseStart).Seconds()
	}
	return []float64{sinceFirst, sinceStart}
}

func (x *Extras) momentCount() int { return len(x.Moment(nil, time.Time{})) }
