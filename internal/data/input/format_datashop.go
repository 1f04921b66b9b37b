package input

import (
	"slices"
	"strings"
)

// datashopLog is DataShop's export by transaction. The export by student and step differs only in
// its columns' names, so it is read too.
var datashopLog = preset{
	format:  datashop,
	name:    "an export from DataShop",
	content: logContent,
	fits:    func(header []string) bool { return hasColumns(header, "Anon Student Id", "Problem Name") },
	columns: datashopColumns,
	missing: []string{".", "UNKNOWN"},
	// DataShop's own error rate counts asking for a hint as an error.
	recode: map[string]map[string]string{"correct": {"hint": "0", "study": "", "unknown": ""}},
}

func datashopColumns(header []string) map[string][]Column {
	columns := map[string][]Column{
		"student":      anyOf("Anon Student Id"),
		"time":         {{Columns: []string{"Time", "Time Zone"}}, {Column: "First Transaction Time"}},
		"exercise":     {{Columns: []string{"Problem Name", "Step Name"}}, {Column: "Problem Name"}},
		"response":     anyOf("Input#1"),
		"correct":      anyOf("Outcome", "First Attempt", "Correct First Attempt"),
		"elapsed_time": {{Column: "Duration (sec)", Unit: "s"}, {Column: "Step Duration (sec)", Unit: "s"}},
	}
	// A step that has several knowledge components has a column for each, all of one name, or a list in one cell.
	isSkill := func(name string) bool { return strings.HasPrefix(name, "KC (") || strings.HasPrefix(name, "KC(") }
	if i := slices.IndexFunc(header, isSkill); i >= 0 {
		columns["part"] = []Column{{Column: header[i], Split: "~~"}}
	}
	return columns
}
