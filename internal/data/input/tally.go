package input

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"golang.org/x/sys/cpu"

	"github.com/edscore-go/edscore/internal/data/names"
)

// tally gathers a column's statistics over all files. Each add method returns its value, and
// does nothing else on the nil tally of an absent column.
type tally struct {
	name, role     string
	count, missing int
	// forget keeps no names, for streams whose memory must stay flat.
	forget bool

	names         names.Set
	min, max, sum float64
	unit          string
	first, last   time.Time
	// long and tiny count the durations that suggest another unit, of the positive ones.
	positive, long, tiny int
	// Two goroutines count different columns, and would slow each other if those shared a line of cache.
	_ cpu.CacheLinePad
}

// counts counts a value or a gap, and says whether there is a value to record.
func (t *tally) counts(missing bool) bool {
	switch {
	case t == nil:
		return false
	case missing:
		t.missing++
		return false
	}
	t.count++
	return true
}

func (t *tally) addName(name string) string {
	if !t.counts(name == "") || t.forget {
		return name
	}
	i := t.names.Add(name)
	return t.names.List[i] // which all its rows share
}

// countName is addName for a caller that doesn't keep the name.
func (t *tally) countName(name string) {
	if t.counts(name == "") {
		t.names.Add(name)
	}
}

func (t *tally) addNumber(x float64) float64 {
	if t.counts(math.IsNaN(x)) {
		if t.count == 1 {
			t.min, t.max = x, x
		}
		t.min, t.max, t.sum = min(t.min, x), max(t.max, x), t.sum+x
	}
	return x
}

func (t *tally) addText(text string) string {
	if text == "" {
		t.counts(true)
	} else if t != nil {
		t.unit = " characters"
		t.addNumber(float64(utf8.RuneCountInString(text)))
	}
	return text
}

func (t *tally) addTime(at time.Time) time.Time {
	if t.counts(at.IsZero()) {
		if t.count == 1 || at.Before(t.first) {
			t.first = at
		}
		if t.count == 1 || at.After(t.last) {
			t.last = at
		}
	}
	return at
}

// unlistedRoles have values that are long, or that may name a student.
var unlistedRoles = []string{"student", "id", "exercise", "response", "question", "reference"}

func (t *tally) String() string {
	switch {
	case t.count == 0 && t.missing > 0:
		return "no values"
	case t.count == 0:
		return ""
	case len(t.names.List) > 8 || t.names.List != nil && slices.Contains(unlistedRoles, t.role):
		return fmt.Sprintf("%d distinct", len(t.names.List))
	case t.names.List != nil:
		var shown []string
		for _, name := range slices.Sorted(slices.Values(t.names.List)) {
			shown = append(shown, fmt.Sprintf("%.30s", name))
		}
		return fmt.Sprintf("%d distinct: %s", len(t.names.List), strings.Join(shown, ", "))
	case !t.first.IsZero():
		return t.first.Format(time.DateTime) + " to " + t.last.Format(time.DateTime) + " UTC"
	}
	return fmt.Sprintf("%.6g to %.6g%s, mean %.4g", t.min, t.max, t.unit, t.sum/float64(t.count))
}
