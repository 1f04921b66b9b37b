package input

import (
	"fmt"
	"slices"

	"github.com/agnivade/levenshtein"

	"github.com/edscore-go/edscore/internal/data/table"
)

// missingMappedColumn returns an error if the user named a column for a role, and the table lacks it.
func (t *boundTable) missingMappedColumn(d Data, role string) error {
	for _, name := range d.Columns[role].names() {
		if col, _ := t.Column(name); col < 0 {
			what := fmt.Sprintf("%q, which data.columns.%s names", name, role)
			return t.missingColumn(what, name, "correct the name")
		}
	}
	return nil
}

// missingColumn is the error for a column that the table lacks. what completes "no column", name is the name that was
// looked for, if there was one, and fix says what to do.
func (t *boundTable) missingColumn(what, name, fix string) error {
	header := t.Names()
	if name != "" && len(header) > 0 {
		fix += fmt.Sprintf(" (the nearest is %q)", nearest(name, header))
	}
	if len(header) == 1 {
		fix += ", or set data.delimiter"
	}
	if f, ok := detectPreset(t.content, t.Stored()); ok && !t.hasPreset {
		fix = fmt.Sprintf("it looks like %s, so set data.format: %s, or else %s", f.name, f.format, fix)
	}
	if t.content == logContent && t.beginsWithSequences() {
		fix = SequencesAdvice
	}
	const mostShown = 30
	shown := header[:min(len(header), mostShown)]
	return fmt.Errorf("%s: no column %s, among %.40q; %s", t.here(), what, shown, fix)
}

// lookalikes are common names of the optional roles whose silent absence would hurt most.
var lookalikes = map[string][]string{
	"time":         {"timestamp", "date", "datetime", "createdat", "starttime", "answeredat"},
	"taken_at":     {"time", "timestamp", "date", "datetime", "testdate", "examdate"},
	"elapsed_time": {"elapsed", "elapsedms", "elapseds", "duration", "responsetime", "latency"},
	"correct":      {"iscorrect", "correctness", "outcome"},
	"item":         {"itemid", "questionid", "prompt", "promptid", "essayset"},
}

func (t *boundTable) noteUnused(d Data, sch schema) {
	for col, name := range t.Names() {
		if t.used[col] || name == "" {
			continue
		}
		t.summary.tally(name, unused)
		for _, role := range sch.roles {
			_, mapped := d.Columns[role]
			// In a wide table such a column is about a whole attempt.
			if !mapped && t.long == nil && !t.fields[role].present() &&
				slices.Contains(lookalikes[role], table.Fold(name)) {
				t.summary.warn("the column %q is unused; if it is the %s, set data.columns.%s", name, role, role)
			}
		}
	}
}

func nearest(name string, known []string) string {
	distance := func(k string) int { return levenshtein.ComputeDistance(table.Fold(name), table.Fold(k)) }
	return slices.MinFunc(known, func(a, b string) int { return distance(a) - distance(b) })
}
