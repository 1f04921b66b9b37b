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
func (t *sheet) duration(f field) (time.Duration, bool) {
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
		f.tally.positive++
		if seconds >= longLimit || seconds >= longAnswer && f.tally.role != "time_limit" {
			f.tally.long++
		} else if seconds < tinyAnswer {
			f.tally.tiny++
		}
	}
	f.tally.unit = " s"
	if math.IsNaN(f.tally.addNumber(seconds)) {
		return 0, false
	}
	return time.Duration(math.Round(seconds * float64(time.Second))), true
}

// checkUnits refuses the columns that were given no unit and don't look like seconds.
func (s *summarizer) checkUnits() error {
	for _, t := range s.tallies {
		looks, unit := "milliseconds", "ms"
		switch {
		case 2*t.tiny > t.positive:
			looks, unit = "a spreadsheet's fractions of a day", "d"
		case 2*t.long <= t.positive:
			continue
		case t.role == "inactive_time": // days off are normal
			s.warn("%s is read as seconds; if it isn't, set data.columns.%s.unit", t.name, t.role)
			continue
		}
		return fmt.Errorf("%s: the values of %s (mean %.4g) look like %s; set data.columns.%s: {column: %s, unit: %s}, or unit: s if they are seconds",
			s.Files[0], t.name, t.sum/float64(t.count), looks, t.role, t.name, unit)
	}
	return nil
}
