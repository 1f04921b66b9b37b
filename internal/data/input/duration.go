package input

import (
	"fmt"
	"math"
	"time"
)

// Read as seconds, most values above longAnswer (or longLimit, for a time limit) suggest
// milliseconds, and most below tinyAnswer suggest a spreadsheet's fractions of a day.
const (
	longAnswer = 1000
	longLimit  = 10_000
	tinyAnswer = 0.01
	maxSeconds = 9e9 // what a time.Duration holds
)

// duration reads a length of time. A negative one is a clock's fault, and is unknown.
func (t *boundTable) duration(f field) (time.Duration, bool) {
	if !f.present() {
		return 0, false
	}
	seconds, assumed, err := t.Seconds(f.col, f.unit)
	t.fail(err)
	switch {
	case seconds > maxSeconds:
		t.fail(t.Errorf(f.col, "is centuries long; check data.columns.%s and its unit", f.tally.role))
	case seconds < 0:
		t.summary.warn("negative values of %s are read as unknown", f.tally.name)
		seconds = math.NaN()
	case seconds > 0 && assumed:
		f.tally.addAssumedSeconds(seconds)
	}
	f.tally.unit = " s"
	f.tally.addNumber(seconds)
	if math.IsNaN(seconds) {
		return 0, false
	}
	return time.Duration(math.Round(seconds * float64(time.Second))), true
}

// addAssumedSeconds counts a positive duration that had no unit, and whether it suggests another than seconds.
func (t *tally) addAssumedSeconds(seconds float64) {
	t.positive++
	switch {
	case seconds >= longLimit, seconds >= longAnswer && t.role != "time_limit":
		t.long++
	case seconds < tinyAnswer:
		t.tiny++
	}
}

// checkUnits refuses the columns that were given no unit and don't look like seconds.
func (s *summarizer) checkUnits() error {
	for _, t := range s.tallies {
		mostlyTiny := 2*t.tiny > t.positive
		mostlyLong := 2*t.long > t.positive
		switch {
		case mostlyTiny:
			return s.wrongUnit(t, "a spreadsheet's fractions of a day", "d")
		case mostlyLong && t.role == "inactive_time": // days off are normal
			s.warn("%s is read as seconds; if it isn't, set data.columns.%s.unit", t.name, t.role)
		case mostlyLong:
			return s.wrongUnit(t, "milliseconds", "ms")
		}
	}
	return nil
}

func (s *summarizer) wrongUnit(t *tally, looksLike, unit string) error {
	return fmt.Errorf("%s: the values of %s (mean %.4g) look like %s; "+
		"set data.columns.%s: {column: %s, unit: %s}, or unit: s if they are seconds",
		s.Files[0], t.name, t.mean(), looksLike, t.role, t.name, unit)
}
