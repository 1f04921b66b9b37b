package table

import (
	"regexp"
	"strconv"
	"strings"
	"time"
)

// timestamp is a date and time as it was spelled. Date libraries choose between day and month
// for themselves. This leaves the choice open, so that a whole column can decide it.
type timestamp struct {
	year, month, day, hour, minute, second, nano int

	eitherOrder bool // day is the first number and month the second, but they may be the reverse
	dotted      bool // it is like 08.03.2024, which no country writes with the month first
	zoned       bool
	offset      time.Duration
	zoneName    string // such as EST or Europe/Berlin, if there is no offset
}

func (s *timestamp) in(zone *time.Location) time.Time {
	return time.Date(s.year, time.Month(s.month), s.day, s.hour, s.minute, s.second, s.nano, zone)
}

func (s *timestamp) valid() bool {
	if s.year <= 1 || s.month < 1 || s.month > 12 || s.day < 1 {
		return false
	}
	if s.hour >= 24 || s.minute >= 60 || s.second > 60 { // 60 is a leap second
		return false
	}
	return s.day <= 28 || s.day <= daysIn(s.year, time.Month(s.month))
}

func daysIn(year int, month time.Month) int {
	return time.Date(year, month+1, 0, 0, 0, 0, 0, time.UTC).Day()
}

// order gives the order that the date proves, or "".
func (s *timestamp) order() string {
	switch {
	case s.eitherOrder && s.day > 12 && s.month <= 12:
		return dayFirst
	case s.eitherOrder && s.month > 12 && s.day <= 12:
		return monthFirst
	}
	return ""
}

func atoi(digits string) int {
	n, _ := strconv.Atoi(digits) // an absent part is 0
	return n
}

func nanoseconds(fraction string) int { return atoi((fraction + "000000000")[:9]) }

// parseISO is the fast way through the commonest spellings, 2006-01-02[ 15:04:05[.000][Z]].
// parseTimestamp gives the same answer for them.
func parseISO(text string, s *timestamp) bool {
	hasClock := len(text) >= len(time.DateTime)
	if !hasClock && len(text) != len(time.DateOnly) {
		return false
	}
	if text[4] != '-' || text[7] != '-' {
		return false
	}
	century := twoDigits(text[0:])
	year := twoDigits(text[2:])
	s.year = 100*century + year
	s.month = twoDigits(text[5:])
	s.day = twoDigits(text[8:])
	if hasClock {
		if (text[10] != 'T' && text[10] != ' ') || text[13] != ':' || text[16] != ':' {
			return false
		}
		s.hour = twoDigits(text[11:])
		s.minute = twoDigits(text[14:])
		s.second = twoDigits(text[17:])
	}
	if min(century, year, s.month, s.day, s.hour, s.minute, s.second) < 0 {
		return false
	}
	if len(text) <= len(time.DateTime) {
		return true
	}
	fraction, zoned := strings.CutSuffix(text[len(time.DateTime):], "Z")
	s.zoned = zoned
	if fraction == "" {
		return true
	}
	if fraction[0] != '.' || !allDigits(fraction[1:]) || len(fraction) > 20 {
		return false
	}
	s.nano = nanoseconds(fraction[1:])
	return true
}

// twoDigits reads the number that a text begins with, or gives -1.
func twoDigits(text string) int {
	tens := text[0] - '0'
	ones := text[1] - '0'
	if tens > 9 || ones > 9 {
		return -1
	}
	return int(10*tens + ones)
}

// parseISOInZone is the fast way through 2006-01-02 15:04:05 Europe/Berlin, of which a whole export may consist.
func parseISOInZone(text string) (s timestamp, ok bool) {
	space := strings.LastIndexByte(text, ' ')
	if space < len(time.DateTime) || !zoneName.MatchString(text[space+1:]) {
		return s, false
	}
	ok = parseISO(text[:space], &s)
	s.zoneName = text[space+1:]
	return s, ok && !s.zoned
}

const zoneSpelling = `[A-Z]{3}\d[A-Z]{3}|[A-Z]{3,5}|[A-Z][A-Za-z]+/[-+\w/]+`

var (
	// clockPattern's groups are named in [timestamp.setClock].
	clockPattern = regexp.MustCompile(`(?:t|:|,? +(?:at )?)(\d{1,2}):(\d\d)(?::(\d\d)(?:[.,](\d+)|:(\d{3}))?)?` +
		` *(?:([ap])\.?m\.?)? *(z|utc|gmt)? *(?:([-+])([01]?\d)(?::?([0-5]\d))?)?$`)
	compact      = regexp.MustCompile(`^(\d{4})(\d\d)(\d\d)(?:t?(\d\d)(\d\d)(\d\d)(z)?)?$`)
	datePart     = regexp.MustCompile(`^(?:(\d{1,4})(?:st|nd|rd|th)?|([a-z]+))$`)
	dottedDate   = regexp.MustCompile(`^\d\d?\. ?\d\d?\. ?\d{4}`)
	dateSpelling = strings.NewReplacer("\u202f", " ", "\u00a0", " ", "年", "-", "月", "-", "日", "")

	// SAS writes 08MAR2024, and C and Java write the year last: Fri Mar 8 23:54:38 EST 2024.
	sasDate  = regexp.MustCompile(`^(\d\d?)([A-Za-z]{3})(\d{4}|\d\d)\b`)
	yearLast = regexp.MustCompile(`^(.*?[A-Za-z] +\d\d?) (\d\d?:\d\d.*) (\d{4})$`)
	// JavaScript follows an offset with (Eastern Standard Time), and Java with [Europe/Paris].
	zoneRemark = regexp.MustCompile(`(Z|[-+]\d\d:?\d\d) *(?:\(.*\)|\[.*\])$`)
	namedZone  = regexp.MustCompile(`^(.*:\d\d.*?) +(` + zoneSpelling + `)$`)
	zoneName   = regexp.MustCompile(`^(?:` + zoneSpelling + `)$`)
)

// parseTimestamp reads a date in numbers or with an English month, then perhaps a time of day and a zone.
func parseTimestamp(text string) (s timestamp, ok bool) {
	if len(text) > 120 {
		return s, false
	}
	text = dateSpelling.Replace(text)
	if plain, ok := parsePlainTimestamp(text); ok {
		return plain, true
	}
	text = sasDate.ReplaceAllString(text, "$1 $2 $3")
	text = yearLast.ReplaceAllString(text, "$1 $3 $2")
	text = zoneRemark.ReplaceAllString(text, "$1")
	zone := ""
	if m := namedZone.FindStringSubmatch(text); m != nil {
		text = m[1]
		zone = m[2]
	}
	s, ok = parsePlainTimestamp(text)
	if !s.zoned {
		s.zoneName = zone
	}
	return s, ok
}

// parsePlainTimestamp reads a date, then perhaps a time of day and an offset.
func parsePlainTimestamp(text string) (s timestamp, ok bool) {
	text = strings.ToLower(text)
	if m := compact.FindStringSubmatch(text); m != nil {
		return timestamp{
			year:   atoi(m[1]),
			month:  atoi(m[2]),
			day:    atoi(m[3]),
			hour:   atoi(m[4]),
			minute: atoi(m[5]),
			second: atoi(m[6]),
			zoned:  m[7] != "",
		}, true
	}
	if m := clockPattern.FindStringSubmatch(text); m != nil {
		text = strings.TrimSuffix(text, m[0])
		ok = s.setClock(m)
		if !ok {
			return s, false
		}
	}
	s.dotted = dottedDate.MatchString(text)
	ok = s.setDate(text)
	return s, ok
}

// setClock takes a match of clockPattern, and says whether it is a possible time of day.
func (s *timestamp) setClock(match []string) bool {
	var (
		hour          = match[1]
		minute        = match[2]
		second        = match[3]
		fraction      = match[4] + match[5] // after a point, or after a third colon
		halfOfDay     = match[6]            // a or p
		utc           = match[7]
		offsetSign    = match[8]
		offsetHours   = match[9]
		offsetMinutes = match[10]
	)
	s.hour = atoi(hour)
	s.minute = atoi(minute)
	s.second = atoi(second)
	s.nano = nanoseconds(fraction)
	if halfOfDay != "" {
		if s.hour > 12 {
			return false
		}
		s.hour %= 12
	}
	if halfOfDay == "p" {
		s.hour += 12
	}
	s.zoned = utc != "" || offsetSign != ""
	s.offset = time.Duration(60*atoi(offsetHours)+atoi(offsetMinutes)) * time.Minute
	if offsetSign == "-" {
		s.offset = -s.offset
	}
	return true
}

// setDate reads three numbers, or two and a month's name, and says whether text is such a date.
func (s *timestamp) setDate(text string) bool {
	var numbers []string
	isSeparator := func(r rune) bool { return strings.ContainsRune(" -/.,", r) }
	for i, part := range strings.FieldsFunc(text, isSeparator) {
		m := datePart.FindStringSubmatch(part)
		switch {
		case m == nil:
			return false
		case m[1] != "":
			numbers = append(numbers, m[1])
		case i == 0 && nameIndex(part, weekdays) > 0:
			continue
		case s.month == 0 && nameIndex(part, months) > 0:
			s.month = nameIndex(part, months)
		default:
			return false
		}
	}
	var day, year string
	switch {
	case s.month == 0 && len(numbers) == 3:
		day = numbers[0]
		s.month = atoi(numbers[1])
		year = numbers[2]
		s.eitherOrder = len(numbers[0]) != 4
	case s.month != 0 && len(numbers) == 2:
		day = numbers[0]
		year = numbers[1]
	default:
		return false
	}
	if len(day) == 4 { // the year came first
		day, year = year, day
	}
	s.day = atoi(day)
	s.year = atoi(year)
	if len(year) == 2 { // as POSIX: 69 is 1969 and 68 is 2068
		s.year = 1969 + (s.year+31)%100
	}
	return len(day) <= 2 && (len(year) == 2 || len(year) == 4)
}

var (
	months   = strings.Fields("january february march april may june july august september october november december")
	weekdays = strings.Fields("monday tuesday wednesday thursday friday saturday sunday")
)

// nameIndex counts from 1 to the name that word abbreviates, or gives 0.
func nameIndex(word string, names []string) int {
	for i, name := range names {
		if len(word) >= 3 && strings.HasPrefix(name, word) {
			return i + 1
		}
	}
	return 0
}
