package report

import (
	"cmp"
	"fmt"
)

// A Confusion is a square table of counts, each shaded by its share of its row.
type Confusion struct {
	Title                 string
	RowTitle, ColumnTitle string // "Human" and "Model" if empty
	Labels                []string
	Counts                [][]int // Counts[row][column]
}

type count struct {
	N     int
	Share int // percent of the row
	Class string
}

type confusionLayout struct {
	Title, RowTitle, ColumnTitle string
	Labels                       []string
	Rows                         [][]count
}

func (c Confusion) layout() confusionLayout {
	l := confusionLayout{c.Title, cmp.Or(c.RowTitle, "Human"), cmp.Or(c.ColumnTitle, "Model"), c.Labels, nil}
	for i := range c.Labels {
		var total int
		for _, n := range at(c.Counts, i) {
			total += n
		}
		counts := make([]count, len(c.Labels))
		for j := range counts {
			n, whole := at(at(c.Counts, i), j), max(total, 1)
			shade := (5*n + whole - 1) / whole // 0 only for none, then fifths
			counts[j] = count{n, (100*n + whole/2) / whole, fmt.Sprintf("shade%d", shade)}
			if i == j {
				counts[j].Class += " agree"
			}
		}
		l.Rows = append(l.Rows, counts)
	}
	return l
}
