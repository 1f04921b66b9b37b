package input

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"golang.org/x/sys/cpu"

	"github.com/edscore-go/edscore/internal/data/history"
	"github.com/edscore-go/edscore/internal/data/names"
)

// tally gathers a column's statistics over all files. Each add method returns its value, and
// does nothing else on the nil tally of an absent column.
type tally struct {
	name, role     string
	count, missing int
	// streaming is set if no names are kept, so that memory doesn't grow with the rows.
	streaming bool

	names         names.Set
	min, max, sum float64
	unit          string
	first, last   time.Time
	// long and tiny count the durations that suggest another unit, of the positive ones.
	positive, long, tiny int
	// Two goroutines count different columns, and would slow each other if those shared a line of cache.
	_ cpu.CacheLinePad
}

// addName returns the tally's own copy of the name, which all the rows that have it can share.
func (t *tally) addName(name string) string {
	switch {
	case t == nil:
		return name
	case name == "":
		t.missing++
		return name
	}
	t.count++
	if t.streaming {
		return name
	}
	i := t.names.Add(name)
	return t.names.List[i]
}

// countName is addName for a caller that doesn't keep the name.
func (t *tally) countName(name string) {
	if t == nil {
		return
	}
	if name == "" {
		t.missing++
		return
	}
	t.count++
	t.names.Add(name)
}

func (t *tally) addNumber(x float64) float64 {
	switch {
	case t == nil:
		return x
	case math.IsNaN(x):
		t.missing++
		return x
	}
	if t.count == 0 || x < t.min {
		t.min = x
	}
	if t.count == 0 || x > t.max {
		t.max = x
	}
	t.count++
	t.sum += x
	return x
}

// addText counts a text's length.
func (t *tally) addText(text string) string {
	switch {
	case t == nil:
		return text
	case text == "":
		t.missing++
		return text
	}
	t.unit = " characters"
	t.addNumber(float64(utf8.RuneCountInString(text)))
	return text
}

func (t *tally) addTime(at time.Time) time.Time {
	switch {
	case t == nil:
		return at
	case at.IsZero():
		t.missing++
		return at
	}
	if t.count == 0 || at.Before(t.first) {
		t.first = at
	}
	if t.count == 0 || at.After(t.last) {
		t.last = at
	}
	t.count++
	return at
}

func (t *tally) mean() float64 { return t.sum / float64(t.count) }

// mostListed is the most distinct names that a summary lists.
const mostListed = 8

// unlistedRoles have values that are long, or that may name a student.
var unlistedRoles = []string{"student", "id", "exercise", "response", "question", "reference"}

func (t *tally) String() string {
	switch {
	case t.count == 0 && t.missing > 0:
		return "no values"
	case t.count == 0:
		return ""
	case len(t.names.List) > mostListed, t.names.List != nil && slices.Contains(unlistedRoles, t.role):
		return fmt.Sprintf("%d distinct", len(t.names.List))
	case t.names.List != nil:
		var shown []string
		for _, name := range slices.Sorted(slices.Values(t.names.List)) {
			shown = append(shown, fmt.Sprintf("%.30s", name))
		}
		return fmt.Sprintf("%d distinct: %s", len(t.names.List), strings.Join(shown, ", "))
	case history.InCourseTime(t.first):
		return fmt.Sprintf("days %.6g to %.6g of the course", history.DayOf(t.first), history.DayOf(t.last))
	case !t.first.IsZero():
		return t.first.Format(time.DateTime) + " to " + t.last.Format(time.DateTime) + " UTC"
	}
	return fmt.Sprintf("%.6g to %.6g%s, mean %.4g", t.min, t.max, t.unit, t.mean())
}
