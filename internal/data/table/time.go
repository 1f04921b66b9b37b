package table

import (
	"cmp"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/edscore-go/edscore/internal/message"
)

// ErrDateOrder is in the error for a column of dates that doesn't show whether the day comes first.
var ErrDateOrder = errors.New("set data.dates: day-first or data.dates: month-first")

// Time gives a cell as a moment in UTC, or the zero time if it is missing. With a unit, a
// number counts that unit from 1970. Without one, its size tells what it is.
func (r *Reader) Time(col int, unit time.Duration) (time.Time, error) {
	text := r.value(col)
	if isMissing(text) {
		return time.Time{}, nil
	}
	var s timestamp
	if parseISO(text, &s) && s.valid() {
		return r.toUTC(col, &s), nil
	}
	if whole, fraction, ok := splitNumber(text); ok {
		return r.numericTime(col, whole, fraction, unit)
	}
	s, ok := parseISOInZone(text)
	if !ok {
		s, ok = parseTimestamp(text)
	}
	switch {
	case !ok && timeOfDay.MatchString(text):
		return time.Time{}, r.Errorf(col,
			"is a time of day with no date; name both columns in data.columns, as [DATE, %s]", r.Header[col])
	case !ok:
		return time.Time{}, r.Errorf(col,
			"is not a time; write it as 2024-01-31 14:30:00, with any zone as Z or +01:00")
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
	return r.toUTC(col, &s), nil
}

// Midnight says whether t begins a day in the table's zone, as a date with no time does.
func (r *Reader) Midnight(t time.Time) bool {
	hour, minute, second := t.In(r.zone).Clock()
	return !t.IsZero() && hour+minute+second+t.Nanosecond() == 0
}

// toUTC converts a time from its own zone, or if it has none from the table's.
func (r *Reader) toUTC(col int, s *timestamp) time.Time {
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

// noteZone records whether a column's time had a zone, and warns when the column first has both kinds.
func (r *Reader) noteZone(col int, zoned bool) {
	c := &r.columns[col]
	wasMixed := c.zoned && c.naive
	if zoned {
		c.zoned = true
	} else {
		c.naive = true
	}
	if !wasMixed && c.zoned && c.naive && r.TimeZone == "" {
		r.warn("%s: only some values of %s have a time zone, and the others are read as UTC; "+
			"set data.time_zone if they aren't", message.Private(r.Name), r.Header[col])
	}
}

// orderDate puts the day and month of a date such as 02/11/2015 in their places.
func (r *Reader) orderDate(col int, s *timestamp) error {
	c := &r.columns[col]
	if r.Dates == "" && c.dates == "" && s.day != s.month {
		r.detectDateOrder(col, s.dotted)
		if c.dates == "" {
			return fmt.Errorf("%w; %w", r.Errorf(col, "may have the day or the month first"), ErrDateOrder)
		}
	}
	order := cmp.Or(r.Dates, c.dates)
	if proven := s.order(); proven != "" && proven != order {
		if r.Dates != "" {
			return r.Errorf(col, "doesn't fit data.dates: %s; correct the cell or the setting", order)
		}
		return r.Errorf(col, "is %s, but line %d is %s; write all dates one way", proven, c.datesLine, order)
	}
	if order == monthFirst {
		s.day, s.month = s.month, s.day
	}
	return nil
}

// detectDateOrder looks ahead for a date that proves a column's order. Failing that, dotted dates have the day first.
func (r *Reader) detectDateOrder(col int, dotted bool) {
	c := &r.columns[col]
	r.lookAhead(func(next row) bool {
		if other, ok := parseTimestamp(strings.TrimSpace(next.cells[col])); ok {
			c.dates = other.order()
			c.datesLine = next.line
		}
		return c.dates == ""
	})
	if c.dates == "" && dotted {
		c.dates = dayFirst
		c.datesLine = r.row.line
	}
}
