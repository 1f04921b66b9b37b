package table

import (
	"math"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/cespare/xxhash/v2"
	"golang.org/x/text/unicode/norm"
)

// Text gives a cell of the current row without the spaces round it. Like every cell
// method, it takes column -1 as an empty cell. The string may share memory with its row.
func (r *Reader) Text(col int) string {
	if col < 0 {
		return ""
	}
	text := r.row.cells[col]
	if text != "" && (text[0]-'!' > '~'-'!' || text[len(text)-1]-'!' > '~'-'!') { // few cells need the call
		text = strings.TrimSpace(text)
	}
	if r.typed && strings.IndexByte(text, '\r') >= 0 {
		text = lineEnds.Replace(text)
	}
	return text
}

var (
	lineEnds = strings.NewReplacer("\r\n", "\n", "\r", "\n")
	rounded  = regexp.MustCompile(`^\d([.,]\d+)?E\+\d\d$`)
)

// ID gives a cell as a name. 007 stays 007, but a whole number loses the .0 that it gains
// in a column of floats.
func (r *Reader) ID(col int) (string, error) {
	text := r.Text(col)
	if n := len(text) - 2; n > 0 && text[n+1] == '0' && (text[n] == '.' || text[n] == ',' && r.Delimiter != ',') &&
		allDigits(strings.TrimPrefix(text[:n], "-")) {
		return text[:n], nil
	}
	if n := len(text); n > 4 && text[n-3] == '+' && text[n-2] != '0' && rounded.MatchString(text) {
		return "", r.Errorf(col, "is an id that a spreadsheet has rounded; export it again with the column formatted as text")
	}
	for i := range len(text) {
		if text[i] >= utf8.RuneSelf {
			return norm.NFC.String(text), nil
		}
	}
	return text, nil
}

// Label gives a cell that is a number or a name. Each number has one spelling, and a missing
// value is empty. "None" is a name, because rubrics use it.
func (r *Reader) Label(col int) (string, error) {
	text := r.value(col)
	if missing(text) && !strings.EqualFold(text, "none") {
		return "", nil
	}
	if len(text) > 1 && text[0] == '#' && strings.ContainsAny(text[len(text)-1:], "!?") {
		return "", r.Errorf(col, "is a spreadsheet's error; correct it or leave the cell empty")
	}
	number, _ := cutPercent(text)
	if point, comma := readings(number); math.IsNaN(point) && math.IsNaN(comma) {
		return norm.NFC.String(text), nil
	}
	f, err := r.Number(col)
	if err != nil {
		return "", err
	}
	return FormatNumber(f), nil
}

// Credit gives a cell from 0 to 1, which may be written TRUE, yes, correct or 50%.
// A missing value is NaN.
func (r *Reader) Credit(col int) (float64, error) {
	text := r.value(col)
	if text == "0" || text == "1" {
		return float64(text[0] - '0'), nil
	}
	switch strings.ToLower(text) {
	case "true", "t", "yes", "y", "correct", "right", "wahr", "vrai", "verdadero":
		return 1, nil
	case "false", "f", "no", "n", "incorrect", "wrong", "falsch", "faux", "falso":
		return 0, nil
	}
	number, percent := cutPercent(text)
	f, err := r.number(col, number, "is not TRUE, FALSE, yes, no or a number from 0 to 1")
	if percent {
		f /= 100
	}
	if f < 0 || f > 1 {
		return 0, r.Errorf(col, "is not from 0 to 1; list it in data.missing if it means unknown, "+
			"leave such rows out with data.where, or if it is points, give the column's out_of in data.columns")
	}
	return f, err
}

// value is Text for a cell of numbers, labels or times. One that [Options.Missing] lists is empty.
func (r *Reader) value(col int) string {
	text := r.Text(col)
	if len(r.Missing) > 0 && r.listedMissing(text) {
		return ""
	}
	return text
}

func (r *Reader) listedMissing(text string) bool {
	if slices.ContainsFunc(r.Missing, func(cell string) bool { return strings.EqualFold(cell, text) }) {
		return true
	}
	if len(r.missingNumbers) == 0 || text == "" {
		return false
	}
	point, comma := readings(text)
	return slices.Contains(r.missingNumbers, point) || math.IsNaN(point) && slices.Contains(r.missingNumbers, comma)
}

// Fingerprint is a hash of the current row's cells, but for those in columns that have no name, such as an index.
func (r *Reader) Fingerprint() uint64 {
	joined := r.joined[:0]
	for col, name := range r.Names() {
		if name != "" {
			joined = append(append(joined, r.row.cells[col]...), 0)
		}
	}
	r.joined = joined
	return xxhash.Sum64(joined)
}

// Unanswered says whether a response is a mark for "unknown". Only those spellings count that programs write,
// since Na and None may be answers.
func (r *Reader) Unanswered(col int) bool {
	switch r.value(col) {
	case "", "NA", "N/A", "n/a", "NULL", "null", "NaN", "nan", "<NA>", "#N/A", `\N`:
		return true
	}
	return false
}

// missing says whether a cell of numbers, booleans or times has no value.
func missing(text string) bool {
	if text == "" {
		return true
	}
	if len(text) > 4 || text[0] >= '0' && text[0] <= '9' {
		return false
	}
	switch strings.ToLower(text) {
	case "na", "n/a", "n.a.", "null", "nan", "none", "nat", "<na>", "#n/a", `\n`:
		return true
	}
	return false
}

func allDigits(text string) bool {
	for i := range len(text) {
		if text[i] < '0' || text[i] > '9' {
			return false
		}
	}
	return text != ""
}
