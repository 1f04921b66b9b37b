package table

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"time"
	_ "time/tzdata" // zone names must work on machines that have no zone files

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"

	"github.com/edscore-go/edscore/internal/data/settings"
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
	// Sift, if set, passes over the objects of a JSON file whose text it refuses, which is quicker than parsing them.
	// Other formats ignore it.
	Sift func(object string) bool
	// Streaming gives each row of a pipe as soon as it is complete, so no later row settles what it leaves open.
	Streaming bool
}

// The values of Options.Quotes, Options.Decimal and Options.Dates.
const (
	excelQuotes = "excel"
	noQuotes    = "none"

	decimalPoint = "point"
	decimalComma = "comma"

	dayFirst   = "day-first"
	monthFirst = "month-first"
)

// dialect is Options, parsed.
type dialect struct {
	Options
	charset encoding.Encoding
	// delimiter is 0 if it is to be found from the header.
	delimiter byte
	zone      *time.Location
	// missingNumbers holds those of Missing that are numbers, which a file may spell in several ways.
	missingNumbers []float64
}

// names lists the columns that will be read if they exist.
func (o Options) names() []string { return append(slices.Concat(o.Need...), o.Want...) }

// Check returns a [settings.KeyError] for the first setting that isn't valid.
func (o Options) Check() error {
	_, err := o.parse()
	return err
}

func (o Options) parse() (dialect, error) {
	charset, charsetErr := parseEncoding(o.Encoding)
	delimiter, delimiterErr := parseDelimiter(o.Delimiter)
	zone, zoneErr := parseTimeZone(o.TimeZone)
	err := cmp.Or(
		checkEither("data.quotes", o.Quotes, excelQuotes, noQuotes),
		checkEither("data.decimal", o.Decimal, decimalPoint, decimalComma),
		checkEither("data.dates", o.Dates, dayFirst, monthFirst),
		charsetErr,
		delimiterErr,
		zoneErr,
	)
	if err != nil {
		return dialect{}, err
	}
	d := dialect{Options: o, charset: charset, delimiter: delimiter, zone: zone}
	for _, cell := range o.Missing {
		if x, err := strconv.ParseFloat(cell, 64); err == nil {
			d.missingNumbers = append(d.missingNumbers, x)
		}
	}
	return d, nil
}

// checkEither checks a setting that is unset or has one of two values.
func checkEither(key, value, first, second string) error {
	if value != "" && value != first && value != second {
		return settings.Errorf(key, "%q is neither %s nor %s", value, first, second)
	}
	return nil
}

// parseEncoding gives [encoding.Nop] for UTF-8, whose own decoder would hide invalid bytes.
func parseEncoding(name string) (encoding.Encoding, error) {
	if name == "" {
		return encoding.Nop, nil
	}
	charset, err := htmlindex.Get(name)
	if err != nil {
		return nil, settings.Errorf("data.encoding",
			"%q is not known; use a name such as windows-1252, latin1, macintosh, shift_jis, gbk or utf-16le", name)
	}
	if charset == unicode.UTF8 {
		return encoding.Nop, nil
	}
	return charset, nil
}

func parseDelimiter(text string) (byte, error) {
	switch {
	case text == "":
		return 0, nil
	case text == "tab", text == `\t`:
		return '\t', nil
	case len(text) == 1 && !strings.ContainsAny(text, "\"\r\n"):
		return text[0], nil
	}
	return 0, settings.Errorf("data.delimiter", "%q is neither one ASCII character nor tab", text)
}

// parseTimeZone gives UTC for an empty name. It refuses Local, which would differ between machines.
func parseTimeZone(name string) (*time.Location, error) {
	zone, err := loadLocation(name)
	if err != nil || name == "Local" {
		return nil, settings.Errorf("data.time_zone", "%q is not a zone's name such as UTC or Europe/Berlin", name)
	}
	return zone, nil
}
