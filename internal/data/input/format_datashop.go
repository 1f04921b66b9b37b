package input

import (
	"regexp"
	"slices"
	"strings"

	"github.com/cespare/xxhash/v2"

	"github.com/edscore-go/edscore/internal/data/table"
	"github.com/edscore-go/edscore/internal/lists"
)

const datashopStudent = "Anon Student Id"

// datashopLog is DataShop's export by transaction. The export by student and step differs only in
// its columns' names, so it is read too.
var datashopLog = preset{
	format:  datashop,
	name:    "an export from DataShop",
	content: logContent,
	fits:    func(header []string) bool { return hasColumns(header, datashopStudent, "Problem Name") },
	columns: datashopColumns,
	missing: []string{".", "UNKNOWN"},
	// DataShop's own error rate counts asking for a hint as an error.
	recode: map[string]map[string]string{"correct": {
		"ok": "1", "error": "0", "bug": "0", "hint": "0", "initial_hint": "0", "hint_level_change": "0",
		"study": "", "unknown": "",
	}},
	before: func(t *boundTable, _ schema) {
		t.separatePartners()
		t.dropOtherSamples()
	},
}

// datashopFlatLog is how the models of formats 1 and 2 read it. They are given this format when they are opened.
var datashopFlatLog = func() preset {
	p := datashopLog
	p.format = "datashop-flat"
	p.columns = func(header []string) map[string][]Column {
		columns := datashopColumns(slices.DeleteFunc(slices.Clone(header), datashopLevel.MatchString))
		columns["part"] = anyOf(lists.Filter(header, datashopSkills.MatchString)...)
		for i := range columns["part"] {
			columns["part"][i].Column += "#1"
		}
		return columns
	}
	return p
}()

var (
	// A problem's name is unique only within its levels.
	datashopLevel  = regexp.MustCompile(`^(?:Level ?\(.*\)|Problem Hierarchy)$`)
	datashopSkills = regexp.MustCompile(`^KC ?\(`)
	// DataShop adds these two models to every data set: one skill for all the steps, and one for each.
	datashopAutomatic = regexp.MustCompile(`(?i)\((?:Single-KC|Unique-step)\)$`)
)

func datashopColumns(header []string) map[string][]Column {
	var levels []string
	for _, name := range lists.Filter(header, datashopLevel.MatchString) {
		levels = lists.AppendNew(levels, name+"#1")
	}
	columns := map[string][]Column{
		"student": anyOf(datashopStudent),
		"time":    {{Columns: []string{"Time", "Time Zone"}}, {Column: "First Transaction Time"}},
		"exercise": {
			{Columns: slices.Concat(levels, []string{"Problem Name", "Step Name"})},
			{Columns: slices.Concat(levels, []string{"Problem Name"})},
		},
		"response":     anyOf("Input#1"),
		"correct":      anyOf("Outcome", "First Attempt", "Correct First Attempt"),
		"elapsed_time": {{Column: "Duration (sec)", Unit: "s"}, {Column: "Step Duration (sec)", Unit: "s"}},
	}
	// A step that has several knowledge components has a column for each, all of one name, or a list in one cell.
	isSkills := func(name string) bool {
		return datashopSkills.MatchString(name) && !datashopAutomatic.MatchString(name)
	}
	if i := slices.IndexFunc(header, isSkills); i >= 0 {
		columns["part"] = []Column{{Column: header[i], Split: "~~"}}
	}
	return columns
}

// separatePartners gives a row to each of the students who worked together, who each have a column.
func (t *boundTable) separatePartners() {
	if cols := t.Columns(datashopStudent); len(cols) > 1 {
		groups := lists.Map(cols, func(col int) table.Group { return table.Group{{Column: col}} })
		t.Unpivot([]string{datashopStudent}, groups, true)
	}
}

// dropOtherSamples keeps a transaction once, though it is exported with each sample that has it.
func (t *boundTable) dropOtherSamples() {
	sample, _ := t.Column("Sample Name")
	if sample < 0 {
		return
	}
	from := []int{sample}
	for _, name := range []string{datashopStudent, "Time", "First Transaction Time", "Problem Name", "Step Name"} {
		from = append(from, t.Columns(name)...)
	}
	hasAll := false
	t.dropWhere("it is in an earlier sample too", from, func(cells []string) bool {
		const everything = "All Data"
		if hasAll && cells[0] != everything {
			return true
		}
		row, own := xxhash.Sum64String(strings.Join(cells[1:], "\t")), xxhash.Sum64String(cells[0])
		first, isMet := t.summary.sampleOf[row]
		hasAll = cells[0] == everything
		if !isMet && !hasAll {
			t.summary.sampleOf[row] = own
		}
		return isMet && first != own
	})
}
