package table

import (
	"cmp"
	"regexp"
	"strconv"
	"strings"
	"time"

	iso8601 "github.com/sosodev/duration"

	"github.com/edscore-go/edscore/internal/message"
)

var (
	clockDuration = regexp.MustCompile(`^(?:(\d{1,5}) days?,? )?(\d{1,5}):([0-5]\d):([0-5]\d(?:\.\d+)?)$`)
	shortDuration = regexp.MustCompile(`^(\d{1,5}):([0-5]\d(?:\.\d+)?)$`)
	// unitWords turns "1 min 5 secs", as Moodle writes it, into what time.ParseDuration reads.
	unitWords = strings.NewReplacer(" ", "", "hours", "h", "hour", "h", "minutes", "m", "minute", "m", "mins", "m",
		"min", "m", "seconds", "s", "second", "s", "secs", "s", "sec", "s")
)

// Seconds gives a length of time in seconds, or NaN if it is missing. A bare number counts the unit that the file
// or the caller gives. If neither gives one, the number is taken as seconds, and assumed is set.
func (r *Reader) Seconds(col int, unit time.Duration) (seconds float64, assumed bool, err error) {
	text := r.value(col)
	if col >= 0 {
		unit = cmp.Or(r.columns[col].unit, unit)
	}
	count, whole := wholeNumber(text)
	if !whole && !isMissing(text) {
		if seconds, ok := r.spelledSeconds(col, text, unit); ok {
			return seconds, false, nil
		}
	}
	if !whole {
		count, err = r.number(col, text, "is not a length of time such as 45, 0:00:45 or PT45S")
	}
	return count * float64(cmp.Or(unit, time.Second)) / float64(time.Second), unit == 0, err
}

// spelledSeconds reads the lengths of time that are more than a number.
func (r *Reader) spelledSeconds(col int, text string, unit time.Duration) (seconds float64, ok bool) {
	last := text[len(text)-1]
	switch {
	case strings.Contains(text, ":"):
		return r.clockSeconds(col, text, unit)
	case isDigit(last):
		return 0, false
	case text[0] == 'P' || strings.HasPrefix(text, "-P"):
		return isoSeconds(text)
	}
	d, err := time.ParseDuration(unitWords.Replace(text))
	return d.Seconds(), err == nil
}

// clockSeconds reads h:mm:ss or m:ss. If the unit is minutes or hours, two fields are h:mm instead.
func (r *Reader) clockSeconds(col int, text string, unit time.Duration) (float64, bool) {
	if m := clockDuration.FindStringSubmatch(text); m != nil {
		hours := 24*atoi(m[1]) + atoi(m[2])
		minutes := 60*hours + atoi(m[3])
		seconds, _ := strconv.ParseFloat(m[4], 64)
		return float64(60*minutes) + seconds, true
	}
	m := shortDuration.FindStringSubmatch(text)
	if m == nil {
		return 0, false
	}
	last, _ := strconv.ParseFloat(m[2], 64)
	count := float64(atoi(m[1])*60) + last
	if unit == time.Minute || unit == time.Hour {
		return count * 60, true
	}
	if unit != time.Second && !r.columns[col].warnedOfMinutes {
		r.columns[col].warnedOfMinutes = true
		r.warn("%s: values of %s such as %s are read as minutes and seconds; in data.columns, "+
			"give it unit: s if they are, or unit: min if they are hours and minutes",
			message.Private(r.Name), r.Header[col], text)
	}
	return count, true
}

// isoSeconds reads an ISO 8601 duration, unless it has months or years, whose lengths vary.
func isoSeconds(text string) (float64, bool) {
	d, err := iso8601.Parse(strings.Replace(text, ",", ".", 1))
	if err != nil || d.Years != 0 || d.Months != 0 || !strings.ContainsAny(text, "0123456789") {
		return 0, false
	}
	seconds := ((d.Weeks*7+d.Days)*24+d.Hours)*3600 + d.Minutes*60 + d.Seconds
	if d.Negative {
		seconds = -seconds
	}
	return seconds, true
}
