package report

import (
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/rivo/uniseg"
)

// A Table is a grid of text. A column is right-aligned if it holds only numbers and blanks, where a number may be a
// percentage, an interval or a time. An empty column is left out. Where the page is too narrow for the table, each
// row is shown as a card.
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
func pieces(text string, marks []Mark) []piece {
	marks = slices.Clone(marks)
	slices.SortFunc(marks, func(a, b Mark) int { return a.Start - b.Start })
	var parts []piece
	done := 0
	for _, mark := range marks {
		start := max(mark.Start, done)
		end := min(mark.End, len(text))
		if start >= end {
			continue
		}
		class := "for"
		if mark.Against {
			class = "against"
		}
		parts = append(parts, piece{Text: text[done:start]})
		parts = append(parts, piece{Text: text[start:end], Class: class, Title: mark.Title})
		done = end
	}
	return append(parts, piece{Text: text[done:]})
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
	numeric = regexp.MustCompile(`^(?:[-+−–±%.,:/()\[\]<>≤≥\s]|\d(?:e[-+]?\d)?|to)+$`)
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
	Head []cell
	Rows []row
	// Width is the least that the table needs, in em.
	Width int
}

// The classes of a column. One of short texts has none.
const (
	numberClass = "n"
	proseClass  = "prose"
)

func (t Table) layout() tableLayout {
	count := len(t.Columns)
	for _, texts := range t.Rows {
		count = max(count, len(texts))
	}
	layout := tableLayout{Rows: make([]row, len(t.Rows))}
	width := 0.0
	for column := range count {
		if t.isEmpty(column) {
			continue
		}
		class := t.class(column)
		heading := at(t.Columns, column)
		width += t.leastWidth(column, class)
		if len(t.Columns) > 0 {
			layout.Head = append(layout.Head, cell{Text: heading, Class: class})
		}
		for i, texts := range t.Rows {
			c := cell{Text: at(texts, column), Class: class, Label: heading}
			if column == count-1 {
				c.Marks = t.Marks[i]
			}
			layout.Rows[i].Cells = append(layout.Rows[i].Cells, c)
		}
	}
	for i := range layout.Rows {
		layout.Rows[i].Highlight = slices.Contains(t.Highlight, i)
	}
	layout.Width = int(math.Ceil(width))
	return layout
}

// isEmpty reports whether there are rows, and none has anything in a column.
func (t Table) isEmpty(column int) bool {
	filled := slices.ContainsFunc(t.Rows, func(texts []string) bool { return at(texts, column) != "" })
	return len(t.Rows) > 0 && !filled
}

func (t Table) class(column int) string {
	const longestShortText = 32
	class := numberClass
	for _, texts := range t.Rows {
		text := at(texts, column)
		if utf8.RuneCountInString(text) > longestShortText {
			return proseClass
		}
		if !slices.Contains(blanks, text) && !numeric.MatchString(text) {
			class = ""
		}
	}
	return class
}

// leastWidth estimates how narrow a column can be, in em. Numbers stay on one line, and other text breaks at spaces.
func (t Table) leastWidth(column int, class string) float64 {
	// These follow page.css. A character is taken to be as wide as a digit in a wide font.
	const padding, proseWidth, characterWidth = 1.1, 13, 0.66
	if class == proseClass {
		return padding + proseWidth
	}
	unbroken := strings.Fields(at(t.Columns, column))
	for _, texts := range t.Rows {
		if class == numberClass {
			unbroken = append(unbroken, at(texts, column))
		} else {
			unbroken = append(unbroken, strings.Fields(at(texts, column))...)
		}
	}
	longest := 0
	for _, text := range unbroken {
		longest = max(longest, uniseg.StringWidth(text))
	}
	return padding + characterWidth*float64(longest)
}

// at returns the zero value beyond the end of a slice, so that ragged input still renders.
func at[T any](values []T, i int) (value T) {
	if i < len(values) {
		value = values[i]
	}
	return value
}
