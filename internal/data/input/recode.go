package input

import (
	"fmt"
	"slices"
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
	return t.DeriveValue(t.Header[col], from, func(cells []string) string {
		if len(cells) > 1 {
			return t.share(cells[0], cells[1])
		}
		return t.share(cells[0], outOf)
	}), nil
}

// share spells a mark as credit. One that isn't a number stays as it is, to be taken as unknown or refused.
func (t *boundTable) share(mark, outOf string) string {
	plain := mapping.Normalize(strings.TrimPrefix(mark, "'"))
	points, isNumber := parseFinite(plain)
	if !isNumber || slices.Contains(t.Missing, plain) {
		return mark
	}
	if full, ok := parseFinite(mapping.Normalize(outOf)); ok && full >= 0 {
		return table.FormatNumber(table.Share(points, full))
	}
	return mark + " out of " + outOf
}
