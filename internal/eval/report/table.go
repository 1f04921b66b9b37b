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
	// Marks has, by the index of a row, the parts of its last cell to highlight.
	Marks map[int][]Mark
}

// A Mark is a part of a text, from one offset in bytes up to another, that counts for or against something.
type Mark struct {
	Start, End int
	Against    bool
	// Title is shown when the pointer rests on it.
	Title string
}

// piece is a part of a cell, with a Class if it is marked.
type piece struct{ Text, Class, Title string }

// pieces cuts a text at its marks. One that overlaps another, or runs past the text, is cut short.
func pieces(text string, marks []Mark) (parts []piece) {
	at := 0
	for _, m := range slices.SortedFunc(slices.Values(marks), func(a, b Mark) int { return a.Start - b.Start }) {
		start, end := max(m.Start, at), min(m.End, len(text))
		if start >= end {
			continue
		}
		class := "for"
		if m.Against {
			class = "against"
		}
		parts = append(parts, piece{Text: text[at:start]}, piece{Text: text[start:end], Class: class, Title: m.Title})
		at = end
	}
	return append(parts, piece{Text: text[at:]})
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

type cell struct {
	Text, Class, Label string
	Marks              []Mark
}

// Pieces is called by the page.
func (c cell) Pieces() []piece { return pieces(c.Text, c.Marks) }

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
			out[i] = cell{Text: at(texts, i), Class: classes[i], Label: at(t.Columns, i)}
		}
		return out
	}
	l := tableLayout{Cards: slices.Contains(classes, "prose")}
	if len(t.Columns) > 0 {
		l.Head = cells(t.Columns)
	}
	for i, texts := range t.Rows {
		l.Rows = append(l.Rows, row{cells(texts), slices.Contains(t.Highlight, i)})
		if width > 0 {
			l.Rows[i].Cells[width-1].Marks = t.Marks[i]
		}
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
