package table

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"
	_ "time/tzdata" // zone names must work on machines that have no zone files

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"
)

// Options say how to read a table. The zero value works for every unambiguous file.
// Messages call the settings by their keys in an experiment file, such as data.encoding.
type Options struct {
	Encoding  string   // a WHATWG name; UTF-8 if empty; a byte-order mark overrides it
	Delimiter string   // one character, or tab
	Quotes    string   // excel or none
	Decimal   string   // point or comma
	Dates     string   // day-first or month-first
	TimeZone  string   // the IANA zone of times that have none; UTC if empty
	Sheets    []string // the sheets of a workbook that may be read
	Missing   []string // further cells that mean a score, a number or a time is unknown

	// Need finds the header, the delimiter and the sheet: the header has a name from each list.
	Need [][]string
	// AnyNames is for columns whose names may not be those of Need. The first row of three cells is then the header.
	AnyNames bool
	// Want names the other columns that will be read if they exist. Nested keys of JSON, and [SheetColumn] and
	// [FileColumn], are columns only if they are named here or in Need.
	Want []string
	// AllKeys makes a column of every nested key of JSON.
	AllKeys bool
	// Prompt gives each row of a pipe as soon as it is complete, so no later row settles what it leaves open.
	Prompt bool
}

// dialect is Options, parsed.
type dialect struct {
	Options
	charset   encoding.Encoding
	delimiter byte
	zone      *time.Location
	// missingNumbers holds those of Missing that are numbers, which a file may spell in several ways.
	missingNumbers []float64
}

// names lists the columns that will be read if they exist.
func (o Options) names() []string { return slices.Concat(slices.Concat(o.Need...), o.Want) }

// Check reports the first setting that isn't valid. The message begins with its key.
func (o Options) Check() error {
	_, err := o.parse()
	return err
}

func (o Options) parse() (dialect, error) {
	d := dialect{Options: o, charset: encoding.Nop, zone: time.UTC}
	for _, s := range [][]string{
		{"quotes", o.Quotes, "excel", "none"},
		{"decimal", o.Decimal, "point", "comma"},
		{"dates", o.Dates, "day-first", "month-first"},
	} {
		if s[1] != "" && !slices.Contains(s[2:], s[1]) {
			return d, fmt.Errorf("data.%s: %q is neither %s nor %s", s[0], s[1], s[2], s[3])
		}
	}
	for _, cell := range o.Missing {
		if x, err := strconv.ParseFloat(cell, 64); err == nil {
			d.missingNumbers = append(d.missingNumbers, x)
		}
	}
	if o.Encoding != "" {
		charset, err := htmlindex.Get(o.Encoding)
		if err != nil {
			return d, fmt.Errorf("data.encoding: %q is not known; use a name such as windows-1252, latin1, macintosh, shift_jis, gbk or utf-16le", o.Encoding)
		}
		if charset != unicode.UTF8 { // its decoder would hide invalid bytes
			d.charset = charset
		}
	}
	switch {
	case o.Delimiter == "":
	case o.Delimiter == "tab", o.Delimiter == `\t`:
		d.delimiter = '\t'
	case len(o.Delimiter) == 1 && !strings.ContainsAny(o.Delimiter, "\"\r\n"):
		d.delimiter = o.Delimiter[0]
	default:
		return d, fmt.Errorf("data.delimiter: %q is neither one ASCII character nor tab", o.Delimiter)
	}
	if o.TimeZone != "" {
		var err error
		if d.zone, err = time.LoadLocation(o.TimeZone); err != nil || o.TimeZone == "Local" {
			return d, fmt.Errorf("data.time_zone: %q is not a zone's name such as UTC or Europe/Berlin", o.TimeZone)
		}
	}
	return d, nil
}
