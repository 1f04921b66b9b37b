package table

import (
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"
)

// ErrDateOrder is in the error for a column of dates that doesn't show whether the day comes first.
var ErrDateOrder = errors.New("set data.dates: day-first or data.dates: month-first")

// Time gives a cell as a moment in UTC, or the zero time if it is missing. With a unit, a
// number counts that unit from 1970. Without one, its size tells what it is.
func (r *Reader) Time(col int, unit time.Duration) (time.Time, error) {
	text := r.value(col)
	if missing(text) {
		return time.Time{}, nil
	}
	var s stamp
	if parseISO(text, &s) && s.valid() {
		return r.place(col, &s), nil
	}
	if whole, fraction, ok := splitNumber(text); ok {
		return r.numericTime(col, whole, fraction, unit)
	}
	s, ok := parseISOInZone(text)
	if !ok {
		s, ok = parseStamp(text)
	}
	switch {
	case !ok && timeOfDay.MatchString(text):
		return time.Time{}, r.Errorf(col,
			"is a time of day with no date; name both columns in data.columns, as [DATE, %s]", r.Header[col])
	case !ok:
		return time.Time{}, r.Errorf(col, "is not a time; write it as 2024-01-31 14:30:00, with any zone as Z or +01:00")
	}
	if s.eitherOrder {
		if err := r.orderDate(col, &s); err != nil {
			return time.Time{}, err
		}
	}
	if !s.valid() {
		return time.Time{}, r.Errorf(col,
			"is not a real date and time; correct it, or list it in data.missing if it means unknown")
	}
	if s.zoneName != "" {
		if err := r.resolveZone(col, &s); err != nil {
			return time.Time{}, err
		}
	}
	return r.place(col, &s), nil
}

// Midnight says whether t begins a day in the table's zone, as a date with no time does.
func (r *Reader) Midnight(t time.Time) bool {
	hour, minute, second := t.In(r.zone).Clock()
	return !t.IsZero() && hour+minute+second+t.Nanosecond() == 0
}

// place puts a wall-clock time in its own zone, or else the table's.
func (r *Reader) place(col int, s *stamp) time.Time {
	r.noteZone(col, s.zoned)
	switch {
	case !s.zoned:
		return s.in(r.zone).UTC()
	case s.offset == 0:
		return s.in(time.UTC)
	}
	return s.in(time.UTC).Add(-s.offset)
}

// Zones says whether a column has had times with a zone, as those since 1970 have, and clock times without one.
func (r *Reader) Zones(col int) (zoned, naive bool) {
	return r.columns[col].zoned, r.columns[col].naive
}

func (r *Reader) noteZone(col int, zoned bool) {
	c := &r.columns[col]
	mixed := c.zoned && c.naive
	c.zoned, c.naive = c.zoned || zoned, c.naive || !zoned
	if !mixed && c.zoned && c.naive && r.TimeZone == "" {
		r.warn(fmt.Sprintf("%s: only some values of %s have a time zone, and the others are read as UTC; set data.time_zone if they aren't", r.Name, r.Header[col]))
	}
}

// orderDate puts the day and month of a date such as 02/11/2015 in their places.
func (r *Reader) orderDate(col int, s *stamp) error {
	c := &r.columns[col]
	order := r.Dates
	if order == "" && c.dates == "" && s.day != s.month {
		r.scan(func(next row) bool {
			if other, ok := parseStamp(strings.TrimSpace(next.cells[col])); ok {
				c.dates, c.datesLine = other.order(), next.line
			}
			return c.dates == ""
		})
		if c.dates == "" && s.dotted {
			c.dates, c.datesLine = "day-first", r.row.line
		}
		if c.dates == "" {
			return fmt.Errorf("%w; %w", r.Errorf(col, "may have the day or the month first"), ErrDateOrder)
		}
	}
	if order == "" {
		order = c.dates
	}
	if proven := s.order(); proven != "" && proven != order {
		if r.Dates != "" {
			return r.Errorf(col, "doesn't fit data.dates: %s; correct the cell or the setting", order)
		}
		return r.Errorf(col, "is %s, but line %d is %s; write all dates one way", proven, c.datesLine, order)
	}
	if order == "month-first" {
		s.day, s.month = s.month, s.day
	}
	return nil
}

// splitNumber reads a count exactly, since a float can't hold nanoseconds since 1970.
func splitNumber(text string) (whole int64, fraction string, ok bool) {
	if len(text) < 30 && strings.ContainsAny(text, "eE") {
		if f, _ := readings(text); !math.IsNaN(f) {
			text = FormatNumber(f)
		}
	}
	if i := strings.IndexAny(text, ".,"); i >= 0 {
		if text, fraction = text[:i], text[i+1:]; !allDigits(fraction) {
			return 0, "", false
		}
	}
	if !allDigits(strings.TrimPrefix(text, "-")) {
		return 0, "", false
	}
	whole, err := strconv.ParseInt(text, 10, 64)
	return whole, fraction, err == nil
}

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
		case whole >= 20_000 && whole < 80_000: // 1954 to 2119
			return r.place(col, r.serial(whole, fraction, len(digits))), nil
		case whole >= 19_000_000 && whole < 22_000_000, whole >= 19e12 && whole < 22e12:
			if s, ok := parseStamp(strconv.FormatInt(whole, 10)); ok && s.valid() {
				return r.place(col, &s), nil
			}
		default:
			unit = epochUnit(whole)
		}
	}
	if unit == 0 {
		return time.Time{}, r.Errorf(col, "is a number, but not an Excel date or a time since 1970; if it counts from some start, give its unit in data.columns, as {column: %s, unit: s}", r.Header[col])
	}
	if seconds := float64(whole) * unit.Seconds(); seconds < -6e10 || seconds > 2.5e11 {
		return time.Time{}, r.Errorf(col, "is too large for its unit; correct the unit in data.columns")
	}
	r.noteZone(col, true)
	rest := time.Duration(math.Round(fraction * float64(unit)))
	if unit >= time.Second {
		return time.Unix(whole*int64(unit/time.Second), int64(rest)).UTC(), nil
	}
	perSecond := int64(time.Second / unit)
	return time.Unix(whole/perSecond, whole%perSecond*int64(unit)+int64(rest)).UTC(), nil
}

// epochUnit gives the unit in which n falls between 1973 and 2255, or 0.
func epochUnit(n int64) time.Duration {
	for unit, scale := time.Second, int64(1); unit > 0; unit, scale = unit/1000, scale*1000 {
		if n >= 1e8*scale && n < 9e9*scale {
			return unit
		}
	}
	return 0
}

// serial converts an Excel date. A fraction of a day is rarely exact, so a whole second
// is preferred where the digits given allow it.
func (r *Reader) serial(days int64, fraction float64, decimals int) *stamp {
	clock := time.Duration(fraction * float64(24*time.Hour))
	slack := max(time.Duration(float64(12*time.Hour)/math.Pow10(decimals)), time.Millisecond/2)
	if second := clock.Round(time.Second); (clock - second).Abs() <= slack {
		clock = second
	}
	if r.date1904 {
		days += 1462
	}
	t := time.Date(1899, 12, 30+int(days), 0, 0, 0, 0, time.UTC).Add(clock.Round(time.Millisecond))
	return &stamp{
		year: t.Year(), month: int(t.Month()), day: t.Day(),
		hour: t.Hour(), minute: t.Minute(), second: t.Second(), nano: t.Nanosecond(),
	}
}
