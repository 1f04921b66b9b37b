package report

import (
	"cmp"
	"fmt"
	"math"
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
	layout := confusionLayout{
		Title:       c.Title,
		RowTitle:    cmp.Or(c.RowTitle, "Human"),
		ColumnTitle: cmp.Or(c.ColumnTitle, "Model"),
		Labels:      c.Labels,
	}
	for i := range c.Labels {
		layout.Rows = append(layout.Rows, c.layoutRow(i))
	}
	return layout
}

func (c Confusion) layoutRow(i int) []count {
	const shades = 5 // and one more for a count of zero
	row := at(c.Counts, i)
	total := 0
	for _, n := range row {
		total += n
	}
	total = max(total, 1)
	counts := make([]count, len(c.Labels))
	for j := range counts {
		n := at(row, j)
		shade := math.Ceil(float64(shades*n) / float64(total))
		share := math.Round(float64(100*n) / float64(total))
		counts[j] = count{N: n, Share: int(share), Class: fmt.Sprint("shade", shade)}
		if i == j {
			counts[j].Class += " agree"
		}
	}
	return counts
}
