package table

import (
	"math"
	"strconv"
	"strings"
	"time"
)

const day = 24 * time.Hour

// splitNumber reads a count exactly, since a float can't hold nanoseconds since 1970.
func splitNumber(text string) (whole int64, fraction string, ok bool) {
	if len(text) < 30 && strings.ContainsAny(text, "eE") {
		if f, _ := parseBothWays(text); !math.IsNaN(f) {
			text = FormatNumber(f)
		}
	}
	if i := strings.IndexAny(text, ".,"); i >= 0 {
		fraction = text[i+1:]
		text = text[:i]
		if !allDigits(fraction) {
			return 0, "", false
		}
	}
	if !allDigits(strings.TrimPrefix(text, "-")) {
		return 0, "", false
	}
	whole, err := strconv.ParseInt(text, 10, 64)
	return whole, fraction, err == nil
}

// numericTime reads a time that is a number, given as its whole part and the digits of its fraction.
func (r *Reader) numericTime(col int, whole int64, digits string, unit time.Duration) (time.Time, error) {
	fraction := 0.0
	if digits != "" {
		fraction, _ = strconv.ParseFloat("0."+digits, 64)
		if strings.HasPrefix(r.Text(col), "-") {
			fraction = -fraction
		}
	}
	if unit == 0 {
		switch {
		case whole >= 20_000 && whole < 80_000: // Excel's dates from 1954 to 2119
			return r.toUTC(col, r.fromExcelSerial(whole, fraction, len(digits))), nil
		case whole >= 19_000_000 && whole < 22_000_000, whole >= 19e12 && whole < 22e12: // 20240308 and 20240308235438
			if s, ok := parseTimestamp(strconv.FormatInt(whole, 10)); ok && s.valid() {
				return r.toUTC(col, &s), nil
			}
		default:
			unit = epochUnit(whole)
		}
	}
	if unit == 0 {
		return time.Time{}, r.Errorf(col, "is a number, but not an Excel date or a time since 1970; "+
			"if it counts from some start, give its unit in data.columns, as {column: %s, unit: s}", r.Header[col])
	}
	// These are about the years 69 and 9892.
	if seconds := float64(whole) * unit.Seconds(); seconds < -6e10 || seconds > 2.5e11 {
		return time.Time{}, r.Errorf(col, "is too large for its unit; correct the unit in data.columns")
	}
	r.noteZone(col, true)
	rest := time.Duration(math.Round(fraction * float64(unit)))
	if unit > time.Second { // As a day of a course is, when a call or a request gives it.
		rest = rest.Round(time.Microsecond)
	}
	return unixTime(whole, unit).Add(rest), nil
}

// unixTime gives the moment that is so many units after the start of 1970, in UTC.
func unixTime(count int64, unit time.Duration) time.Time {
	if unit >= time.Second {
		return time.Unix(count*int64(unit/time.Second), 0).UTC()
	}
	perSecond := int64(time.Second / unit)
	return time.Unix(count/perSecond, count%perSecond*int64(unit)).UTC()
}

// epochUnit gives the unit in which n falls between 1973 and 2255, or 0.
func epochUnit(n int64) time.Duration {
	for _, unit := range []time.Duration{time.Second, time.Millisecond, time.Microsecond, time.Nanosecond} {
		perSecond := int64(time.Second / unit)
		if n >= 1e8*perSecond && n < 9e9*perSecond {
			return unit
		}
	}
	return 0
}

// fromExcelSerial converts an Excel date. A fraction of a day is rarely exact, so a whole second
// is preferred where the digits given allow it.
func (r *Reader) fromExcelSerial(days int64, fraction float64, decimals int) *timestamp {
	clock := time.Duration(fraction * float64(day))
	slack := max(time.Duration(float64(day/2)/math.Pow10(decimals)), time.Millisecond/2)
	if second := clock.Round(time.Second); (clock - second).Abs() <= slack {
		clock = second
	}
	if r.date1904 {
		const daysFrom1900To1904 = 1462
		days += daysFrom1900To1904
	}
	t := time.Date(1899, 12, 30+int(days), 0, 0, 0, 0, time.UTC).Add(clock.Round(time.Millisecond))
	return &timestamp{
		year:   t.Year(),
		month:  int(t.Month()),
		day:    t.Day(),
		hour:   t.Hour(),
		minute: t.Minute(),
		second: t.Second(),
		nano:   t.Nanosecond(),
	}
}
