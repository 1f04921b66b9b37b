package logs

import (
	"math"
	"slices"
	"time"

	"github.com/edscore-go/edscore/internal/data/history"
	"github.com/edscore-go/edscore/internal/lists"
)

// Past is the interactions that may be read, oldest first.
type Past []*history.Interaction

// Before returns the interactions strictly before a time, or all of them if it is zero. It also returns
// the number that were left out because they have no time.
func Before(interactions []history.Interaction, t time.Time) (p Past, untimed int) {
	for i := range interactions {
		row := &interactions[i]
		switch {
		case t.IsZero():
			p = append(p, row)
		case row.Time.IsZero():
			untimed++
		case row.Time.Before(t):
			p = append(p, row)
		}
	}
	if p.IsTimed() {
		slices.SortStableFunc(p, func(a, b *history.Interaction) int { return a.Time.Compare(b.Time) })
	}
	return p, untimed
}

// IsTimed reports whether there are interactions, and each has a time.
func (p Past) IsTimed() bool {
	return len(p) > 0 && !slices.ContainsFunc(p, func(row *history.Interaction) bool { return row.Time.IsZero() })
}

// Start returns when a student's way to a moment began: with the course if times count from that, and otherwise with
// their first interaction. It is the moment itself if neither is known.
func Start(p Past, at time.Time) time.Time {
	if p.IsTimed() {
		at = p[0].Time
	}
	if history.InCourseTime(at) {
		return history.CourseStart
	}
	return at
}

// Clock returns the seconds from [Start] to each interaction, and to a moment, or if that is zero to the last of them.
// All are zero unless each interaction has a time.
func (p Past) Clock(at time.Time) (times []float64, moment float64) {
	times = make([]float64, len(p))
	if !p.IsTimed() {
		return times, 0
	}
	start := Start(p, at)
	for i, row := range p {
		times[i] = row.Time.Sub(start).Seconds()
	}
	if at.IsZero() {
		return times, times[len(p)-1]
	}
	return times, at.Sub(start).Seconds()
}

// Rows returns copies of the interactions.
func (p Past) Rows() []history.Interaction {
	return lists.Map(p, func(row *history.Interaction) history.Interaction { return *row })
}

// Latest returns the last n interactions.
func (p Past) Latest(n int) Past { return p[max(0, len(p)-n):] }

// marked returns the interactions that say how much credit they earned.
func (p Past) marked() Past {
	return slices.DeleteFunc(slices.Clone(p), func(row *history.Interaction) bool { return row.Correct == nil })
}

// inactive returns the idle seconds before interaction i: as given, or the gap since
// the one before less the time known to be spent on that. It is NaN if unknown.
func (p Past) inactive(i int) float64 {
	if p[i].Inactive != nil || i == 0 || p[i].Time.IsZero() || p[i-1].Time.IsZero() {
		return seconds(p[i].Inactive)
	}
	idle := p[i].Time.Sub(p[i-1].Time) - spentOn(p[i-1])
	return max(0, idle.Seconds())
}

// spentOn returns the time that is known to have been spent on an interaction.
func spentOn(row *history.Interaction) (total time.Duration) {
	for _, spent := range []*time.Duration{row.Elapsed, row.Explanation} {
		if spent != nil {
			total += *spent
		}
	}
	return total
}

func seconds(d *time.Duration) float64 {
	if d == nil {
		return math.NaN()
	}
	return d.Seconds()
}

// Credit returns the credit that an interaction earned, or NaN if it wasn't marked.
func Credit(row *history.Interaction) float64 {
	if row.Correct == nil {
		return math.NaN()
	}
	return *row.Correct
}
