package input

import (
	"regexp"
	"strings"
)

// SequencesAdvice is for a table that [HoldsSequences].
const SequencesAdvice = "its cells hold a student's whole history as lists, as pyKT keeps them; " +
	"give each interaction a row of its own, as pandas' explode does"

var numberList = regexp.MustCompile(`^\[?-?[\d_.]+(?:, ?-?[\d_.]+){2,}\]?$`)

// HoldsSequences says whether two of a row's cells are lists of numbers, and equally long.
func HoldsSequences(cells []string) bool {
	lengths := map[int]bool{}
	for _, cell := range cells {
		if !numberList.MatchString(cell) {
			continue
		}
		commas := strings.Count(cell, ",")
		if lengths[commas] {
			return true
		}
		lengths[commas] = true
	}
	return false
}

func (t *boundTable) beginsWithSequences() bool {
	var cells []string
	t.Peek(func(text func(int) string) bool {
		for col := range t.Names() {
			cells = append(cells, text(col))
		}
		return false
	})
	return HoldsSequences(cells)
}
