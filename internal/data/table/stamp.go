package table

import (
	"regexp"
	"strconv"
	"strings"
	"time"
)

// stamp is a date and time as it was spelled. Date libraries choose between day and month
// for themselves; this leaves the choice open, so that a whole column can decide it.
type stamp struct {
	year, month, day, hour, minute, second, nano int

	eitherOrder bool // day is the first number and month the second, but they may be the reverse
	dotted      bool // it is like 08.03.2024, which no country writes with the month first
	zoned       bool
	offset      time.Duration
	zoneName    string // such as EST or Europe/Berlin, if there is no offset
}

func (s *stamp) in(zone *time.Location) time.Time {
	return time.Date(s.year, time.Month(s.month), s.day, s.hour, s.minute, s.second, s.nano, zone)
}

func (s *stamp) valid() bool {
	return s.year > 1 && s.month >= 1 && s.month <= 12 && s.day >= 1 && s.hour < 24 && s.minute < 60 && s.second <= 60 &&
		(s.day <= 28 || s.day <= time.Date(s.year, time.Month(s.month)+1, 0, 0, 0, 0, 0, time.UTC).Day())
}

// order gives the order that the date proves, or "".
func (s *stamp) order() string {
	switch {
	case !s.eitherOrder || s.day > 12 == (s.month > 12):
		return ""
	case s.day > 12:
		return "day-first"
	}
	return "month-first"
}

func atoi(digits string) int {
	n, _ := strconv.Atoi(digits) // an absent part is 0
	return n
}

func nanoseconds(fraction string) int { return atoi((fraction + "000000000")[:9]) }

// parseISO is the fast way through the commonest spellings, 2006-01-02[ 15:04:05[.000][Z]].
// parseStamp gives the same answer for them.
func parseISO(text string, s *stamp) bool {
	const shape = "0000-00-00T00:00:00"
	if len(text) != len(time.DateOnly) && len(text) < len(shape) || text[4] != '-' || text[7] != '-' {
		return false
	}
	century, year := twoDigits(text[0:]), twoDigits(text[2:])
	s.year, s.month, s.day = 100*century+year, twoDigits(text[5:]), twoDigits(text[8:])
	if len(text) >= len(shape) {
		if text[10] != 'T' && text[10] != ' ' || text[13] != ':' || text[16] != ':' {
			return false
		}
		s.hour, s.minute, s.second = twoDigits(text[11:]), twoDigits(text[14:]), twoDigits(text[17:])
	}
	if century|year|s.month|s.day|s.hour|s.minute|s.second < 0 {
		return false
	}
	if len(text) > len(shape) {
		var rest string
		if rest, s.zoned = strings.CutSuffix(text[len(shape):], "Z"); rest == "" {
			return true
		}
		if rest[0] != '.' || !allDigits(rest[1:]) || len(rest) > 20 {
			return false
		}
		s.nano = nanoseconds(rest[1:])
	}
	return true
}

// twoDigits reads the number that a text begins with, or gives -1.
func twoDigits(text string) int {
	tens, ones := text[0]-'0', text[1]-'0'
	if tens > 9 || ones > 9 {
		return -1
	}
	return int(10*tens + ones)
}

// parseISOInZone is the fast way through 2006-01-02 15:04:05 Europe/Berlin, of which a whole export may consist.
func parseISOInZone(text string) (s stamp, ok bool) {
	space := strings.LastIndexByte(text, ' ')
	if space < len(time.DateTime) || !zoneName.MatchString(text[space+1:]) {
		return s, false
	}
	ok = parseISO(text[:space], &s)
	s.zoneName = text[space+1:]
	return s, ok && !s.zoned
}

const zoneSpelling = `[A-Z]{3,5}|[A-Z][A-Za-z]+/[-+\w/]+`

var (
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

// parseStamp reads a date in numbers or with an English month, then perhaps a time of day and a zone.
func parseStamp(text string) (s stamp, ok bool) {
	if len(text) > 120 {
		return s, false
	}
	text = dateSpelling.Replace(text)
	if plain, ok := parsePlainStamp(text); ok {
		return plain, true
	}
	text = sasDate.ReplaceAllString(text, "$1 $2 $3")
	text = yearLast.ReplaceAllString(text, "$1 $3 $2")
	text = zoneRemark.ReplaceAllString(text, "$1")
	zone := ""
	if m := namedZone.FindStringSubmatch(text); m != nil {
		text, zone = m[1], m[2]
	}
	s, ok = parsePlainStamp(text)
	if !s.zoned {
		s.zoneName = zone
	}
	return s, ok
}

// parsePlainStamp reads a date, then perhaps a time of day and an offset.
func parsePlainStamp(text string) (s stamp, ok bool) {
	text = strings.ToLower(text)
	if m := compact.FindStringSubmatch(text); m != nil {
		s.year, s.month, s.day = atoi(m[1]), atoi(m[2]), atoi(m[3])
		s.hour, s.minute, s.second, s.zoned = atoi(m[4]), atoi(m[5]), atoi(m[6]), m[7] != ""
		return s, true
	}
	if m := clockPattern.FindStringSubmatch(text); m != nil {
		text = text[:len(text)-len(m[0])]
		s.hour, s.minute, s.second, s.nano = atoi(m[1]), atoi(m[2]), atoi(m[3]), nanoseconds(m[4]+m[5])
		half, utc, sign := m[6], m[7], m[8]
		if half != "" {
			if s.hour > 12 {
				return s, false
			}
			s.hour %= 12
		}
		if half == "p" {
			s.hour += 12
		}
		s.zoned = utc != "" || sign != ""
		s.offset = time.Duration(atoi(sign+m[9]))*time.Hour + time.Duration(atoi(sign+m[10]))*time.Minute
	}
	s.dotted = dottedDate.MatchString(text)
	ok = s.parseDate(text)
	return s, ok
}

func (s *stamp) parseDate(text string) bool {
	var numbers []string
	for i, part := range strings.FieldsFunc(text, func(r rune) bool { return strings.ContainsRune(" -/.,", r) }) {
		switch m := datePart.FindStringSubmatch(part); {
		case m == nil:
			return false
		case m[1] != "":
			numbers = append(numbers, m[1])
		case i == 0 && nameIndex(part, weekdays) > 0:
		case s.month == 0 && nameIndex(part, months) > 0:
			s.month = nameIndex(part, months)
		default:
			return false
		}
	}
	if s.month == 0 && len(numbers) == 3 {
		s.month, s.eitherOrder = atoi(numbers[1]), len(numbers[0]) != 4
		numbers = []string{numbers[0], numbers[2]}
	} else if s.month == 0 || len(numbers) != 2 {
		return false
	}
	day, year := numbers[0], numbers[1]
	if len(day) == 4 {
		day, year = year, day
	}
	s.day, s.year = atoi(day), atoi(year)
	if len(year) == 2 { // as POSIX: 69 is 1969 and 68 is 2068
		s.year = 1969 + (s.year+31)%100
	}
	return len(day) <= 2 && len(year)%2 == 0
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
