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
	return r.textOf(r.row.cells[col])
}

func (r *Reader) textOf(cell string) string { return r.trim(r.formats.shown(cell)) }

func (r *Reader) trim(text string) string {
	// Few cells need trimming, and looking at their ends is quicker than the call.
	if text != "" && (!isVisibleASCII(text[0]) || !isVisibleASCII(text[len(text)-1])) {
		text = strings.TrimSpace(text)
	}
	if r.typed && strings.IndexByte(text, '\r') >= 0 {
		text = lineEnds.Replace(text)
	}
	return text
}

func isVisibleASCII(c byte) bool { return c >= '!' && c <= '~' }

var (
	lineEnds = strings.NewReplacer("\r\n", "\n", "\r", "\n")
	// roundedID matches a long number as a spreadsheet shortens it, such as 1.23457E+11.
	roundedID = regexp.MustCompile(`^\d([.,]\d+)?E\+\d\d$`)
)

// ID gives a cell as a name. 007 stays 007, but a whole number loses the .0 that it gains
// in a column of floats.
func (r *Reader) ID(col int) (string, error) {
	text := r.Text(col)
	if r.hasZeroDecimal(text) {
		return text[:len(text)-len(".0")], nil
	}
	// The exponent's place is tested first, since the pattern is slow.
	if n := len(text); n > 4 && text[n-3] == '+' && text[n-2] != '0' && roundedID.MatchString(text) {
		return "", r.Errorf(col,
			"is an id that a spreadsheet has rounded; export it again with the column formatted as text")
	}
	for i := range len(text) {
		if text[i] >= utf8.RuneSelf {
			return norm.NFC.String(text), nil
		}
	}
	return text, nil
}

// hasZeroDecimal says whether a cell is a whole number followed by .0, or by ,0 where commas don't divide cells.
func (r *Reader) hasZeroDecimal(text string) bool {
	mark := len(text) - 2
	if mark <= 0 || text[mark+1] != '0' {
		return false
	}
	isMark := text[mark] == '.' || (text[mark] == ',' && r.Delimiter != ',')
	return isMark && allDigits(strings.TrimPrefix(text[:mark], "-"))
}

// Label gives a cell that is a number or a name. Each number has one spelling, and a missing
// value is empty. "None" is a name, because rubrics use it.
func (r *Reader) Label(col int) (string, error) {
	text, outOf := CutOutOf(r.value(col))
	if isMissing(text) && !strings.EqualFold(text, "none") || outOf == "0" {
		return "", nil
	}
	if err := r.refuseDate(col); err != nil {
		return "", err
	}
	if len(text) > 1 && text[0] == '#' && strings.ContainsAny(text[len(text)-1:], "!?") {
		return "", r.Errorf(col, "is a spreadsheet's error; correct it or leave the cell empty")
	}
	number, _ := cutPercent(text)
	if point, comma := parseBothWays(number); math.IsNaN(point) && math.IsNaN(comma) {
		return norm.NFC.String(text), nil
	}
	f, err := r.points(col)
	if err != nil {
		return "", err
	}
	return FormatNumber(f), nil
}

// Credit gives a cell from 0 to 1, which may be written TRUE, yes, correct, 50% or 1 / 2.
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
	if err := r.refuseDate(col); err != nil {
		return 0, err
	}
	text, outOf := CutOutOf(text)
	number, percent := cutPercent(text)
	f, err := r.number(col, number, "is not TRUE, FALSE, yes, no or a number from 0 to 1")
	if percent {
		f /= 100
	}
	if outOf != "" {
		f = Share(f, decimalOf(outOf))
	}
	if f < 0 || f > 1 {
		return 0, r.Errorf(col, "is not from 0 to 1; list it in data.missing if it means unknown, "+
			"leave such rows out with data.where, or if it is points, give the column's out_of in data.columns")
	}
	return f, err
}

// value is Text for a cell of numbers, labels or times. One that [Options.Missing] lists is empty.
func (r *Reader) value(col int) string {
	if col < 0 {
		return ""
	}
	text := r.trim(r.formats.meant(r.row.cells[col]))
	if len(text) > 2 && text[0] == '\'' && text[1] == '-' { // as it is written to keep a spreadsheet from running it
		text = text[1:]
	}
	if len(r.Missing) > 0 && r.listedMissing(text) {
		return ""
	}
	return text
}

// refuseDate is for a cell that should be a number or a score.
func (r *Reader) refuseDate(col int) error {
	if col < 0 || !r.formats.isTime(r.row.cells[col]) {
		return nil
	}
	return r.Errorf(col, "is a date or a time, as a spreadsheet makes of 1/2 or 3-1; "+
		"format the column as text or as numbers, and enter the cell again")
}

func (r *Reader) listedMissing(text string) bool {
	if slices.ContainsFunc(r.Missing, func(cell string) bool { return strings.EqualFold(cell, text) }) {
		return true
	}
	if len(r.missingNumbers) == 0 || text == "" {
		return false
	}
	point, comma := parseBothWays(text)
	if math.IsNaN(point) {
		return slices.Contains(r.missingNumbers, comma)
	}
	return slices.Contains(r.missingNumbers, point)
}

// Fingerprint is a hash of the current row's cells, but for those in columns that have no name, such as an index.
func (r *Reader) Fingerprint() uint64 {
	joined := r.joined[:0]
	for col, name := range r.Names() {
		if name != "" {
			joined = append(joined, r.row.cells[col]...)
			joined = append(joined, 0)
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

// isMissing says whether a cell of numbers, booleans or times has no value.
func isMissing(text string) bool {
	if text == "" {
		return true
	}
	if len(text) > 4 || isDigit(text[0]) {
		return false
	}
	switch strings.ToLower(text) {
	case "na", "n/a", "n.a.", "null", "nan", "none", "nat", "<na>", "#n/a", `\n`:
		return true
	}
	return false
}

func isDigit(c byte) bool { return c >= '0' && c <= '9' }

func allDigits(text string) bool {
	for i := range len(text) {
		if !isDigit(text[i]) {
			return false
		}
	}
	return text != ""
}

func isBlank(cells []string) bool {
	for _, cell := range cells {
		if strings.TrimSpace(cell) != "" {
			return false
		}
	}
	return true
}
