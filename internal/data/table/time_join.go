package table

import (
	"regexp"
	"strconv"
	"strings"
	"time"
)

var (
	timeOfDay = regexp.MustCompile(`^\d\d?:\d\d`)
	// A program that has no type for a date writes it with a time of midnight.
	midnight = regexp.MustCompile(`[ T]00:00(:00(\.0+)?)?Z?$`)
)

// JoinTime makes one cell for [Reader.Time] of a date, a time of day and a zone, or of the two that there are.
func (r *Reader) JoinTime(cells []string) string {
	joined := cells[0]
	for _, cell := range cells[1:] {
		cell = r.spellClock(cell)
		switch {
		case r.isUnknown(joined):
			return ""
		case timeOfDay.MatchString(cell):
			joined = midnight.ReplaceAllString(r.spellDate(joined), "") + " " + cell
		case !r.isUnknown(cell) && !isEpoch(joined):
			joined += " " + cell
		}
	}
	return joined
}

// isEpoch says whether a cell is a count since 1970, which needs no zone.
func isEpoch(cell string) bool { return allDigits(strings.Replace(cell, ".", "", 1)) }

func (r *Reader) isUnknown(cell string) bool { return isMissing(cell) || r.listedMissing(cell) }

// DateIfNeeded is JoinTime for a date and a time of day. If the second cell is not a time of day, it stands alone.
func (r *Reader) DateIfNeeded(cells []string) string {
	if !timeOfDay.MatchString(r.spellClock(cells[1])) {
		return cells[1]
	}
	return r.JoinTime(cells)
}

// spellClock writes out a spreadsheet's time of day, which is a fraction of a day.
func (r *Reader) spellClock(cell string) string {
	if !r.typed || r.keyed {
		return cell
	}
	share, err := strconv.ParseFloat(cell, 64)
	if err != nil || !(share >= 0 && share < 1) {
		return cell
	}
	const decimals = 9
	return r.fromExcelSerial(0, share, decimals).in(time.UTC).Format("15:04:05.999")
}

// spellDate writes out a date that is a number: a spreadsheet's, or one such as 20240308.
func (r *Reader) spellDate(cell string) string {
	switch {
	case len(cell) == 5 && allDigits(cell):
		return r.fromExcelSerial(int64(atoi(cell)), 0, 0).in(time.UTC).Format(time.DateOnly)
	case len(cell) == 8 && allDigits(cell):
		return cell[:4] + "-" + cell[4:6] + "-" + cell[6:]
	}
	return cell
}
