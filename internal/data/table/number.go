package table

import (
	"math"
	"regexp"
	"strconv"
	"strings"
)

// FormatNumber gives the shortest spelling of f that has no exponent.
func FormatNumber(f float64) string {
	if f == 0 {
		return "0" // not -0
	}
	return strconv.FormatFloat(f, 'f', -1, 64)
}

// Number gives a cell as a finite number, or NaN if it is missing. 39% is 39, 17 / 20 is 17,
// and a mark out of nothing is missing.
func (r *Reader) Number(col int) (float64, error) {
	x, err := r.points(col)
	if _, outOf := CutOutOf(r.value(col)); outOf != "" && err == nil && !math.IsNaN(x) {
		c := &r.columns[col]
		if c.outOf != "" && c.outOf != outOf {
			return 0, r.Errorf(col, "is not out of %s, as the marks above are; put them on one scale", c.outOf)
		}
		c.outOf = outOf
	}
	return x, err
}

// points is Number for a column whose marks may be out of different numbers.
func (r *Reader) points(col int) (float64, error) {
	if err := r.refuseDate(col); err != nil {
		return 0, err
	}
	cell := r.value(col)
	text, outOf := CutOutOf(cell)
	if outOf == "0" {
		return math.NaN(), nil
	}
	text, percent := cutPercent(text)
	x, err := r.number(col, text, "is not a number")
	if err != nil || math.IsNaN(x) {
		return x, err
	}
	c := &r.columns[col]
	c.bare = c.bare || outOf == ""
	c.slashed = c.slashed || outOf != "" && !strings.Contains(cell, " ")
	if c.bare && c.slashed {
		return 0, r.Errorf(col, "is in a column where a cell such as 1/2 may be a half or one mark of two; "+
			"write them all one way")
	}
	switch {
	case percent:
		c.percent = true
	case x > 0 && x < 1:
		c.fraction = true
	}
	if c.percent && c.fraction {
		return 0, r.Errorf(col,
			"is in a column that has both percentages and fractions of 1; write them all one way")
	}
	return x, nil
}

var markOutOf = regexp.MustCompile(`^(--?|-?\d+(?:[.,]\d+)?) */ *(\d+(?:[.,]\d+)?)$`)

// CutOutOf splits a mark such as 1.00 / 2. Dashes before the slash are no mark yet. Any other text has no outOf.
func CutOutOf(text string) (points, outOf string) {
	if !strings.Contains(text, "/") {
		return text, ""
	}
	m := markOutOf.FindStringSubmatch(text)
	if m == nil {
		return text, ""
	}
	return strings.TrimRight(m[1], "-"), FormatNumber(decimalOf(m[2]))
}

// decimalOf reads a number that has no separator of thousands.
func decimalOf(text string) float64 {
	return parseDecimal(strings.Replace(text, ",", ".", 1), ".", ",")
}

// Share turns a mark into credit. A penalty earns none, and a mark out of nothing is unknown.
func Share(points, outOf float64) float64 {
	if outOf == 0 {
		return math.NaN()
	}
	return max(0, points/outOf)
}

func cutPercent(text string) (number string, percent bool) {
	number, percent = strings.CutSuffix(text, "%")
	if !percent || isMissing(strings.TrimSpace(number)) {
		return text, false
	}
	return strings.TrimSpace(number), true
}

// Quantity gives the number that a response stands for, or NaN if it is anything else. A comma is a decimal
// mark only in a table that is likely to have those, since 1,2 may be two options.
func (r *Reader) Quantity(col int) float64 {
	const mostDigits = 16 // longer numbers that differ may be equal as floats
	text := r.Text(col)
	if len(text) > mostDigits && allDigits(text) {
		return math.NaN()
	}
	point, comma := parseBothWays(text)
	likelyComma := r.Decimal == "" && r.Delimiter == ';' && strings.Contains(text, ",")
	if (r.Decimal == decimalComma || likelyComma) && !math.IsNaN(comma) {
		return comma
	}
	return point
}

// number reads text, which is from a cell of col. complaint is what an error says of text that is no number.
func (r *Reader) number(col int, text, complaint string) (float64, error) {
	if isMissing(text) {
		return math.NaN(), nil
	}
	if x, ok := wholeNumber(text); ok {
		return x, nil
	}
	point, comma := parseBothWays(text)
	mark := provenMark(point, comma)
	switch {
	case math.IsNaN(point) && math.IsNaN(comma):
		return 0, r.Errorf(col, "%s; correct it, or list it in data.missing if it means unknown", complaint)
	case point == comma:
		return point, nil
	case r.typed && mark != ',' && !strings.Contains(text, ","):
		return point, nil
	case r.Decimal == decimalPoint && mark == ',', r.Decimal == decimalComma && mark == '.':
		return 0, r.Errorf(col, "doesn't fit data.decimal: %s; correct the cell or the setting", r.Decimal)
	case mark != 0:
		r.columns[col].decimal = mark
	case r.Decimal == decimalPoint:
		mark = '.'
	case r.Decimal == decimalComma:
		mark = ','
	default:
		mark = r.detectDecimalMark(col, text)
	}
	switch mark {
	case '.':
		return point, nil
	case ',':
		return comma, nil
	}
	return 0, r.Errorf(col, "may be %s or %s; "+
		"set data.decimal: point for the first, or data.decimal: comma for the second",
		FormatNumber(point), FormatNumber(comma))
}

// wholeNumber is the fast way through a cell of digits, if a float holds it exactly.
func wholeNumber(text string) (float64, bool) {
	n := int64(0)
	for i := range len(text) {
		digit := text[i] - '0'
		if digit > 9 {
			return 0, false
		}
		n = 10*n + int64(digit)
	}
	return float64(n), text != "" && len(text) <= 15
}

// detectDecimalMark finds the decimal mark for a cell such as 1,234 or 1.234: from its own
// column, or failing that from the whole table. It gives 0 if nothing settles it.
func (r *Reader) detectDecimalMark(col int, text string) byte {
	c := &r.columns[col]
	if c.decimal != 0 {
		return c.decimal
	}
	hasPoint := strings.Contains(text, ".")
	if hasPoint && r.Delimiter == ',' {
		c.decimal = '.'
		return '.'
	}
	var seen [256]bool // the marks that some cell of the table proves
	for _, other := range r.columns {
		seen[other.decimal] = true
	}
	r.lookAhead(func(next row) bool {
		for i, cell := range next.cells {
			if len(cell) > 30 || !strings.ContainsAny(cell, ".,") {
				continue
			}
			number, _ := cutPercent(strings.TrimSpace(cell))
			mark := provenMark(parseBothWays(number))
			seen[mark] = true
			if i == col && mark != 0 {
				c.decimal = mark
			}
		}
		return c.decimal == 0
	})
	switch {
	case c.decimal != 0: // a later cell of the column has proved it
	case r.Delimiter == ';' && seen[','] && !seen['.']:
		c.decimal = ','
	case hasPoint && !seen[','] && (seen['.'] || r.Delimiter != ';'):
		c.decimal = '.'
	}
	return c.decimal
}

// provenMark takes a cell's two values from [parseBothWays]. It gives the decimal mark that they prove, or 0.
func provenMark(point, comma float64) byte {
	switch {
	case math.IsNaN(point) == math.IsNaN(comma):
		return 0
	case math.IsNaN(comma):
		return '.'
	}
	return ','
}

var numberSpelling = strings.NewReplacer("\u00a0", " ", "\u202f", " ", "\u2009", " ", "'", " ", "’", " ", "−", "-")

// parseBothWays gives a cell's value with a decimal point and with a decimal comma, or NaN
// where it can't be read that way.
func parseBothWays(text string) (point, comma float64) {
	if strings.ContainsFunc(text, func(r rune) bool { return r > '~' || r == '\'' }) {
		text = numberSpelling.Replace(text)
	}
	return parseDecimal(text, ".", ","), parseDecimal(text, ",", ".")
}

// parseDecimal reads a number that has this decimal mark and this separator of thousands, or gives NaN.
func parseDecimal(text, mark, group string) float64 {
	digits := text
	var sign, exponent string
	if i := strings.IndexAny(text, "eE"); i >= 0 {
		digits = text[:i]
		exponent = text[i:]
	}
	if strings.HasPrefix(digits, "-") || strings.HasPrefix(digits, "+") {
		sign = digits[:1]
		digits = digits[1:]
	}
	whole, fraction, _ := strings.Cut(digits, mark)
	grouped := whole != "" && !allDigits(whole)
	if grouped {
		whole = ungroup(whole, group)
	}
	switch {
	case grouped && (exponent != "" || !allDigits(whole)):
		return math.NaN()
	case fraction != "" && !allDigits(fraction):
		return math.NaN()
	case strings.Contains(exponent, "_"):
		return math.NaN()
	}
	if grouped || mark != "." {
		text = sign + whole + "." + fraction + exponent
	}
	f, err := strconv.ParseFloat(text, 64)
	if err != nil {
		return math.NaN()
	}
	return f
}

// ungroup removes the separators of thousands, or gives "" if they are misplaced.
func ungroup(whole, group string) string {
	if strings.Contains(whole, " ") {
		group = " "
	}
	first, rest, more := strings.Cut(whole, group)
	if !allDigits(first) || len(first) > 3 || first[0] == '0' {
		return ""
	}
	for more {
		var next string
		next, rest, more = strings.Cut(rest, group)
		if len(next) != 3 {
			return ""
		}
	}
	return strings.ReplaceAll(whole, group, "")
}
