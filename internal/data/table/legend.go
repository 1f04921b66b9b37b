package table

import (
	"regexp"
	"slices"
	"strings"
)

// maxLegendRows is how many rows below a header may describe its columns.
const maxLegendRows = 3

// legendStart matches the first filled cell of such a row, as gradebooks and Qualtrics write it.
var legendStart = regexp.MustCompile(
	`(?i)^(?:points possible|possible points|max(?:imum|\.)? (?:points|marks?|score)|` +
		`maximum|manual posting|muted|\{"ImportId":.*):?$`,
)

// describesColumns says whether one of a table's first rows has its columns' most points, or is a second header.
func (r *Reader) describesColumns(cells []string) bool {
	if r.keyed || len(cells) < 2 || r.body.rows > maxLegendRows {
		return false
	}
	first := slices.IndexFunc(cells, func(cell string) bool { return strings.TrimSpace(cell) != "" })
	if first >= 0 && legendStart.MatchString(strings.TrimSpace(cells[first])) {
		return true
	}
	// A second header spells a name out, as Start Date does StartDate.
	spellsOut := false
	for col, name := range r.stored {
		cell := strings.TrimSpace(cells[col])
		if allDigits(cell) {
			return false
		}
		if strings.Contains(cell, " ") && !strings.Contains(name, " ") && Fold(cell) == Fold(name) {
			spellsOut = true
		}
	}
	return spellsOut && r.body.rows == 1
}
