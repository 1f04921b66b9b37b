package input

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/edscore-go/edscore/internal/data/mapping"
	"github.com/edscore-go/edscore/internal/data/table"
)

// recoded returns a column whose cells are those of col, with some replaced. Later maps outrank earlier ones.
func (t *boundTable) recoded(col int, recodes ...map[string]string) int {
	replacements := replacementsOf(recodes...)
	if len(replacements) == 0 {
		return col
	}
	return t.Derive(t.Header[col], []int{col}, func(cells []string) string {
		if replacement, ok := replacements[mapping.Normalize(cells[0])]; ok {
			return replacement
		}
		return cells[0]
	})
}

func replacementsOf(recodes ...map[string]string) map[string]string {
	replacements := map[string]string{}
	for _, recode := range recodes {
		for _, from := range sortedKeys(recode) {
			replacements[mapping.Normalize(strings.TrimSpace(from))] = recode[from]
		}
	}
	return replacements
}

// divided returns a column of the points in col divided by outOf, which is a column's name or a number.
// A cell that isn't a number stays as it is, to be taken as unknown or refused.
func (t *boundTable) divided(col int, outOf string) (int, error) {
	from := []int{col}
	if most, ok := parseFinite(outOf); !ok || most <= 0 {
		mostCol, err := t.column(outOf)
		if err != nil {
			return -1, err
		}
		if mostCol < 0 {
			return -1, t.missingColumn(fmt.Sprintf("%q, which out_of names", outOf), outOf, "correct the name")
		}
		from = append(from, mostCol)
	}
	return t.Derive(t.Header[col], from, func(cells []string) string {
		most := outOf
		if len(cells) > 1 {
			most = cells[1]
		}
		points, err := strconv.ParseFloat(mapping.Normalize(cells[0]), 64)
		if err != nil || slices.Contains(t.Missing, mapping.Normalize(cells[0])) {
			return cells[0]
		}
		if full, ok := parseFinite(mapping.Normalize(most)); ok && full > 0 {
			return table.FormatNumber(points / full)
		}
		return cells[0] + " out of " + most
	}), nil
}
