package table

import (
	"math"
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

// Number gives a cell as a finite number, or NaN if it is missing. 39% is 39.
func (r *Reader) Number(col int) (float64, error) {
	text, percent := cutPercent(r.value(col))
	x, err := r.number(col, text, "is not a number")
	if err != nil || math.IsNaN(x) {
		return x, err
	}
	c := &r.columns[col]
	c.percent = c.percent || percent
	c.fraction = c.fraction || !percent && x > 0 && x < 1
	if c.percent && c.fraction {
		return 0, r.Errorf(col, "is in a column that has both percentages and fractions of 1; write them all one way")
	}
	return x, nil
}

func cutPercent(text string) (number string, percent bool) {
	number, percent = strings.CutSuffix(text, "%")
	if !percent || missing(strings.TrimSpace(number)) {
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
	point, comma := readings(text)
	decimalComma := r.Decimal == "comma" || r.Decimal == "" && r.Delimiter == ';' && strings.Contains(text, ",")
	if decimalComma && !math.IsNaN(comma) {
		return comma
	}
	return point
}

func (r *Reader) number(col int, text, complaint string) (float64, error) {
	if missing(text) {
		return math.NaN(), nil
	}
	if x, ok := wholeNumber(text); ok {
		return x, nil
	}
	point, comma := readings(text)
	mark := markOf(point, comma)
	switch {
	case math.IsNaN(point) && math.IsNaN(comma):
		return 0, r.Errorf(col, "%s; correct it, or list it in data.missing if it means unknown", complaint)
	case point == comma:
		return point, nil
	case r.typed && mark != ',' && !strings.Contains(text, ","):
		return point, nil
	case r.Decimal == "point" && mark == ',', r.Decimal == "comma" && mark == '.':
		return 0, r.Errorf(col, "doesn't fit data.decimal: %s; correct the cell or the setting", r.Decimal)
	case mark != 0:
		r.columns[col].decimal = mark
	case r.Decimal == "point":
		mark = '.'
	case r.Decimal == "comma":
		mark = ','
	default:
		if mark = r.settleDecimal(col, text); mark == 0 {
			return 0, r.Errorf(col, "may be %s or %s; set data.decimal: point for the first, or data.decimal: comma for the second",
				FormatNumber(point), FormatNumber(comma))
		}
	}
	if mark == ',' {
		return comma, nil
	}
	return point, nil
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

// settleDecimal finds the decimal mark for a cell such as 1,234 or 1.234: from its own
// column, or failing that from the whole table. It gives 0 if nothing settles it.
func (r *Reader) settleDecimal(col int, text string) byte {
	c := &r.columns[col]
	if c.decimal != 0 {
		return c.decimal
	}
	hasPoint := strings.Contains(text, ".")
	if hasPoint && r.Delimiter == ',' {
		c.decimal = '.'
		return '.'
	}
	var seen [256]bool
	for _, other := range r.columns {
		seen[other.decimal] = true
	}
	r.scan(func(next row) bool {
		for i, cell := range next.cells {
			if len(cell) > 30 || !strings.ContainsAny(cell, ".,") {
				continue
			}
			number, _ := cutPercent(strings.TrimSpace(cell))
			mark := markOf(readings(number))
			if seen[mark] = true; i == col && mark != 0 {
				c.decimal = mark
			}
		}
		return c.decimal == 0
	})
	switch {
	case c.decimal != 0:
	case r.Delimiter == ';' && seen[','] && !seen['.']:
		c.decimal = ','
	case hasPoint && !seen[','] && (seen['.'] || r.Delimiter != ';'):
		c.decimal = '.'
	}
	return c.decimal
}

// markOf gives the decimal mark that a cell proves, or 0.
func markOf(point, comma float64) byte {
	switch {
	case math.IsNaN(point) == math.IsNaN(comma):
		return 0
	case math.IsNaN(comma):
		return '.'
	}
	return ','
}

var numberSpelling = strings.NewReplacer("\u00a0", " ", "\u202f", " ", "\u2009", " ", "'", " ", "’", " ", "−", "-")

// readings gives a cell's value with a decimal point and with a decimal comma, or NaN
// where it can't be read that way.
func readings(text string) (point, comma float64) {
	if strings.ContainsFunc(text, func(r rune) bool { return r > '~' || r == '\'' }) {
		text = numberSpelling.Replace(text)
	}
	return reading(text, ".", ","), reading(text, ",", ".")
}

func reading(text, mark, group string) float64 {
	digits, exponent := text, ""
	if i := strings.IndexAny(text, "eE"); i >= 0 {
		digits, exponent = text[:i], text[i:]
	}
	sign := ""
	if strings.HasPrefix(digits, "-") || strings.HasPrefix(digits, "+") {
		sign, digits = digits[:1], digits[1:]
	}
	whole, fraction, _ := strings.Cut(digits, mark)
	plain := whole == "" || allDigits(whole)
	if !plain && exponent == "" {
		whole = ungroup(whole, group)
	}
	if !plain && !allDigits(whole) || fraction != "" && !allDigits(fraction) || strings.Contains(exponent, "_") {
		return math.NaN()
	}
	if !plain || mark != "." {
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
		if next, rest, more = strings.Cut(rest, group); len(next) != 3 {
			return ""
		}
	}
	return strings.ReplaceAll(whole, group, "")
}
