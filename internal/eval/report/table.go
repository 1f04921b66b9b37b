package report

import (
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"
)

// A Table is a grid of text. A column is right-aligned if it holds only numbers and blanks,
// where a number may be a percentage or an interval.
type Table struct {
	Title     string
	Columns   []string
	Rows      [][]string
	Highlight []int // indexes into Rows
	Collapsed bool  // hidden behind its title until opened
}

const undefined = "–"

// Number formats a table's cell, with a dash for a value that is undefined.
func Number(x float64, decimals int) string {
	if math.IsNaN(x) || math.IsInf(x, 0) {
		return undefined
	}
	text := strconv.FormatFloat(x, 'f', decimals, 64)
	if strings.Trim(text, "-0.") == "" {
		return strings.TrimPrefix(text, "-")
	}
	return text
}

var (
	numeric = regexp.MustCompile(`^(?:[-+−–±%.,/()\[\]<>≤≥\s]|\d(?:e[-+]?\d)?|to)+$`)
	blanks  = []string{"", "-", undefined, "—", "n/a", "NaN", "undefined"}
)

type cell struct{ Text, Class, Label string }

type row struct {
	Cells     []cell
	Highlight bool
}

type tableLayout struct {
	Head  []cell
	Rows  []row
	Cards bool // a narrow screen shows each row as a card
}

func (t Table) layout() tableLayout {
	width := len(t.Columns)
	for _, texts := range t.Rows {
		width = max(width, len(texts))
	}
	classes := make([]string, width)
	for column := range classes {
		classes[column] = t.class(column)
	}
	cells := func(texts []string) []cell {
		out := make([]cell, width)
		for i := range out {
			out[i] = cell{at(texts, i), classes[i], at(t.Columns, i)}
		}
		return out
	}
	l := tableLayout{Cards: slices.Contains(classes, "prose")}
	if len(t.Columns) > 0 {
		l.Head = cells(t.Columns)
	}
	for i, texts := range t.Rows {
		l.Rows = append(l.Rows, row{cells(texts), slices.Contains(t.Highlight, i)})
	}
	return l
}

// class is "n" for a column of numbers, "prose" for one that must wrap, and otherwise empty.
func (t Table) class(column int) string {
	class := "n"
	for _, texts := range t.Rows {
		switch text := at(texts, column); {
		case utf8.RuneCountInString(text) > 32:
			return "prose"
		case !slices.Contains(blanks, text) && !numeric.MatchString(text):
			class = ""
		}
	}
	return class
}

// at returns the zero value beyond the end of a slice, so that ragged input still renders.
func at[T any](values []T, i int) (value T) {
	if i < len(values) {
		value = values[i]
	}
	return value
}
