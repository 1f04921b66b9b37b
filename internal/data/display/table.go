package display

import (
	"slices"
	"strings"

	"github.com/rivo/uniseg"
)

// gap is the space between columns.
const gap = 2

// Table aligns rows in columns. If they are too wide, the widest columns' cells are broken over several lines.
func Table(indent string, rows [][]string) string {
	widths := columnWidths(rows, Width-len(indent))
	var b strings.Builder
	for _, row := range rows {
		writeRow(&b, indent, row, widths)
	}
	return b.String()
}

// Figures is [Table] for short cells that should stay whole. Columns that don't fit go into further tables below,
// each of which begins with the first column again.
func Figures(rows [][]string) string {
	widths, _ := measure(rows)
	var tables []string
	for start := 1; start < len(widths); {
		end := start + 1
		used := widths[0] + gap + widths[start]
		for end < len(widths) && used+gap+widths[end] <= Width {
			used += gap + widths[end]
			end++
		}
		part := make([][]string, len(rows))
		for i, row := range rows {
			part[i] = slices.Concat(row[:1], row[start:end])
		}
		tables = append(tables, Table("", part))
		start = end
	}
	return strings.Join(tables, "\n")
}

// writeRow writes as many lines as the row's tallest cell needs.
func writeRow(b *strings.Builder, indent string, row []string, widths []int) {
	cells := make([][]string, len(row))
	height := 0
	for i, cell := range row {
		cells[i] = split(Name(cell), widths[i], widths[i])
		height = max(height, len(cells[i]))
	}
	for level := range height {
		line := indent
		end := len(indent)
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

// measure gives the width of each column's longest cell, and the least width that would hold its words.
// A very long word doesn't count in full, so that one path can't widen every row.
func measure(rows [][]string) (widths, least []int) {
	for _, row := range rows {
		for i, cell := range row {
			if i == len(widths) {
				widths = append(widths, 0)
				least = append(least, 0)
			}
			widths[i] = max(widths[i], uniseg.StringWidth(Name(cell)))
			for word := range strings.FieldsSeq(Name(cell)) {
				least[i] = max(least[i], min(uniseg.StringWidth(word), Width/3))
			}
		}
	}
	return widths, least
}

// columnWidths takes from the columns that have the most to spare, until all fit
// or each is as narrow as its longest word.
func columnWidths(rows [][]string, room int) []int {
	widths, least := measure(rows)
	total := gap * (len(widths) - 1)
	spare := make([]int, len(widths))
	for i, width := range widths {
		total += width
		spare[i] = width - least[i]
	}
	for total > room && slices.Max(spare) > 0 {
		i := slices.Index(spare, slices.Max(spare))
		widths[i]--
		spare[i]--
		total--
	}
	return widths
}
