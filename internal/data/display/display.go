// Package display makes text fit a terminal, and keeps a file's control characters from acting on it.
package display

import (
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/rivo/uniseg"
)

// Width is the number of columns that a line may fill.
const Width = 80

// Name writes every control character as Go does, such as \x1b. So the result is one line.
func Name(text string) string { return escape(text, "") }

// Text is Name that leaves tabs and line breaks.
func Text(text string) string { return escape(text, "\t\n") }

func escape(text, kept string) string {
	acts := func(r rune) bool {
		return unicode.IsControl(r) && !strings.ContainsRune(kept, r) || unicode.Is(unicode.Bidi_Control, r)
	}
	if !strings.ContainsFunc(text, acts) {
		return text
	}
	var b strings.Builder
	for _, r := range text {
		if acts(r) {
			b.WriteString(strings.Trim(strconv.QuoteRuneToASCII(r), "'"))
		} else {
			b.WriteRune(r)
		}
	}
	return b.String()
}

// Wrap breaks each line that is too long at its spaces, and indents the rest of it by two more than its beginning.
// A word that is too long, such as a path, stays whole so that it can be copied.
func Wrap(text string) string {
	var b strings.Builder
	for line := range strings.Lines(text) {
		content, ended := strings.CutSuffix(line, "\n")
		indent := content[:len(content)-len(strings.TrimLeft(content, " "))]
		lines := split(content[len(indent):], Width-len(indent), Width-len(indent)-2)
		b.WriteString(indent + strings.Join(lines, "\n  "+indent))
		if ended {
			b.WriteByte('\n')
		}
	}
	return b.String()
}

// Paragraphs is Wrap with no indent, to any width.
func Paragraphs(text string, width int) string {
	var lines []string
	for line := range strings.SplitSeq(text, "\n") {
		lines = append(lines, split(line, width, width)...)
	}
	return strings.Join(lines, "\n")
}

// split breaks a line at spaces, into a first part of one width and others of another.
func split(line string, first, others int) []string {
	words := strings.Split(line, " ")
	lines := []string{words[0]}
	room := first - uniseg.StringWidth(words[0])
	for _, word := range words[1:] {
		width := uniseg.StringWidth(word)
		if width < room || word == "" {
			lines[len(lines)-1] += " " + word
			room -= 1 + width
			continue
		}
		lines[len(lines)-1] = strings.TrimRight(lines[len(lines)-1], " ")
		lines = append(lines, word)
		room = others - width
	}
	return lines
}

// Table aligns rows in columns. If they are too wide, the widest columns' cells are broken over several lines.
func Table(indent string, rows [][]string) string {
	widths := columnWidths(rows, Width-len(indent))
	var b strings.Builder
	for _, row := range rows {
		cells, height := make([][]string, len(row)), 0
		for i, cell := range row {
			cells[i] = split(Name(cell), widths[i], widths[i])
			height = max(height, len(cells[i]))
		}
		for level := range height {
			line, end := indent, len(indent)
			for i, parts := range cells {
				if level < len(parts) {
					line += parts[level]
				}
				end += widths[i] + gap
				line += strings.Repeat(" ", max(1, end-uniseg.StringWidth(line)))
			}
			b.WriteString(strings.TrimRight(line, " ") + "\n")
		}
	}
	return b.String()
}

// gap is the space between columns.
const gap = 2

// columnWidths takes from the columns that have the most to spare, until all fit
// or each is as narrow as its longest word.
func columnWidths(rows [][]string, room int) []int {
	var widths, least []int
	for _, row := range rows {
		for i, cell := range row {
			if i == len(widths) {
				widths, least = append(widths, 0), append(least, 0)
			}
			widths[i] = max(widths[i], uniseg.StringWidth(Name(cell)))
			for word := range strings.FieldsSeq(Name(cell)) {
				least[i] = max(least[i], min(uniseg.StringWidth(word), Width/3))
			}
		}
	}
	excess, spare := gap*(len(widths)-1)-room, make([]int, len(widths))
	for i, width := range widths {
		excess += width
		spare[i] = width - least[i]
	}
	for ; excess > 0 && slices.Max(spare) > 0; excess-- {
		i := slices.Index(spare, slices.Max(spare))
		widths[i]--
		spare[i]--
	}
	return widths
}
