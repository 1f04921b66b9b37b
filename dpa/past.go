package dpa

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"time"
)

// past is the interactions that may be read, oldest first.
type past []*Interaction

// before returns the interactions strictly before a time, or all if it is zero, and
// the number that were left out because they have no time.
func before(interactions []Interaction, t time.Time) (p past, untimed int) {
	timed := true
	for i := range interactions {
		switch row := &interactions[i]; {
		case t.IsZero():
			p, timed = append(p, row), timed && !row.Time.IsZero()
		case row.Time.IsZero():
			untimed++
		case row.Time.Before(t):
			p = append(p, row)
		}
	}
	if timed {
		slices.SortStableFunc(p, func(a, b *Interaction) int { return a.Time.Compare(b.Time) })
	}
	return p, untimed
}

// latest returns the last n interactions.
func (p past) latest(n int) past { return p[max(0, len(p)-n):] }

// inactive returns the idle seconds before interaction i: as given, or the gap since
// the one before less the time known to be spent on that. It is NaN if unknown.
func (p past) inactive(i int) float64 {
	if p[i].Inactive != nil || i == 0 || p[i].Time.IsZero() || p[i-1].Time.IsZero() {
		return seconds(p[i].Inactive)
	}
	idle := p[i].Time.Sub(p[i-1].Time)
	for _, spent := range []*time.Duration{p[i-1].Elapsed, p[i-1].Explanation} {
		if spent != nil {
			idle -= *spent
		}
	}
	return max(0, idle.Seconds())
}

func seconds(d *time.Duration) float64 {
	if d == nil {
		return math.NaN()
	}
	return d.Seconds()
}

func finite(x float64) bool { return !math.IsNaN(x) && !math.IsInf(x, 0) }

func (h History) check() error {
	for i := range h.Interactions {
		if err := h.Interactions[i].check(); err != nil {
			return fmt.Errorf("student %q, interaction %d: %w", h.Student, i+1, err)
		}
	}
	return nil
}

// check finds a value that no interaction can have.
func (x *Interaction) check() error {
	if x.Correct != nil && !(*x.Correct >= 0 && *x.Correct <= 1) {
		return fmt.Errorf("Correct is %g, not from 0 to 1", *x.Correct) //nolint:staticcheck // a field's name
	}
	for _, d := range x.durations() {
		if *d != nil && **d < 0 {
			return errors.New("a duration is negative; leave it nil if it is unknown")
		}
	}
	for name, number := range x.Numbers {
		if !finite(number) {
			return fmt.Errorf("feature %q is %g; leave it out if it is unknown", name, number)
		}
	}
	return nil
}
