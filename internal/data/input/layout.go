package input

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/agnivade/levenshtein"

	"github.com/edscore-go/edscore/internal/data/table"
)

// layout is what one kind of table holds.
type layout struct {
	roles []string
	// need lists the roles that the table must have: one of each list.
	need [][]string
	// insist lists the other roles whose column must exist if the user mapped it. Any other
	// mapped column may be absent, since one mapping serves several tables.
	insist []string
	// lenient lets a column named for its role stand in for a mapped one that is absent. It
	// is off for the tables that are trained on, where it would hide a misspelled mapping.
	lenient bool
	// defaults are a format's own columns.
	defaults map[string]Column
	// extra names columns that are read without having a role. They must exist.
	extra []string
	// prompt is [table.Options.Prompt]. The reader must look its fields up for each row.
	prompt bool
}

// field is a role's column in one table.
type field struct {
	col   int           // -1 if the table lacks it
	unit  time.Duration // 0 if none was given
	tally *tally
}

func (f field) present() bool { return f.col >= 0 }

// choices gives the columns that may hold a role, best first.
func (l layout) choices(d Data, role string) []Column {
	mapped, ok := d.Columns[role]
	if ok && (mapped.isOff() || len(mapped.Columns) > 0 && !l.lenient) {
		return nil
	}
	var choices []Column
	if mapped.Column != "" {
		choices = append(choices, mapped)
		if !l.lenient && role != "student" { // the log and the scores may name students differently
			return choices
		}
	}
	if c, ok := l.defaults[role]; ok {
		if mapped.Column == "" && mapped.Unit != "" {
			c.Unit = mapped.Unit
		}
		choices = append(choices, c)
	}
	// A column that the user gave to one role isn't also taken for the role of its name.
	for _, other := range l.roles {
		if other != role && table.Fold(d.Columns[other].Column) == table.Fold(role) {
			return choices
		}
	}
	own := Column{Column: role}
	if mapped.Column == "" {
		own.Unit = mapped.Unit
	}
	return append(choices, own)
}

func (l layout) options(d Data) table.Options {
	names := func(roles []string) (names []string) {
		for _, role := range roles {
			for _, c := range l.choices(d, role) {
				names = append(names, c.Column)
			}
			names = append(names, d.Columns[role].Columns...)
		}
		return names
	}
	o := d.options()
	o.Want, o.Prompt = names(l.roles), l.prompt
	for _, roles := range l.need {
		o.Need = append(o.Need, names(roles))
	}
	for _, name := range l.extra {
		o.Need = append(o.Need, []string{name})
	}
	return o
}

// bind finds the column of each role and of each extra name.
func (t *sheet) bind(d Data, l layout) error {
	t.fields, t.lists = map[string]field{}, map[string][]field{}
	for _, role := range l.roles {
		f := field{col: -1}
		for _, c := range l.choices(d, role) {
			col, err := t.Column(c.Column)
			if err != nil {
				return err
			}
			if col >= 0 {
				f = field{col, units[c.Unit], t.summary.tally(t.Header[col], role)}
				break
			}
		}
		t.fields[role] = f
		if name := d.Columns[role].Column; name != "" && !f.present() && slices.Contains(l.insist, role) {
			return t.lacks(fmt.Sprintf("%q, which data.columns.%s names", name, role), name, "correct the name")
		}
		if err := t.bindList(role, d.Columns[role].Columns, slices.Contains(l.insist, role)); err != nil {
			return err
		}
	}
	for _, roles := range l.need {
		if slices.ContainsFunc(roles, func(role string) bool { return t.fields[role].present() }) {
			continue
		}
		if name := d.Columns[roles[0]].Column; name != "" {
			return t.lacks(fmt.Sprintf("%q, which data.columns.%s names", name, roles[0]), name, "correct the name")
		}
		return t.lacks("for "+strings.Join(roles, " or "), "", "name it with data.columns."+roles[0])
	}
	for _, name := range l.extra {
		col, err := t.Column(name)
		if err != nil {
			return err
		}
		if col < 0 {
			return t.lacks(fmt.Sprintf("%q", name), name, "correct the name")
		}
		role := "read"
		if kind, ok := d.Features[name]; ok {
			role = kind + " feature"
		}
		t.extra = append(t.extra, field{col: col, tally: t.summary.tally(t.Header[col], role)})
	}
	t.noteUnused(d, l)
	return nil
}

// bindList finds the columns of a role that may have several. A table that has a single column for the role needs no others.
func (t *sheet) bindList(role string, names []string, insist bool) error {
	missing := ""
	for _, name := range names {
		col, err := t.Column(name)
		if err != nil {
			return err
		}
		if col < 0 {
			missing = name
			continue
		}
		t.lists[role] = append(t.lists[role], field{col: col, tally: t.summary.tally(t.Header[col], role)})
	}
	switch {
	case len(t.lists[role]) == 0 && t.fields[role].present():
		t.lists[role] = []field{t.fields[role]}
	case missing != "" && insist:
		return t.lacks(fmt.Sprintf("%q, which data.columns.%s names", missing, role), missing, "correct the name")
	case len(t.lists[role]) > 0:
		t.fields[role] = t.lists[role][0]
	}
	return nil
}

func (t *sheet) lacks(what, name, fix string) error {
	header := t.Header[:min(len(t.Header), 30)]
	if name != "" && len(header) > 0 {
		fix += fmt.Sprintf(" (the nearest is %q)", nearest(name, header))
	}
	if len(header) == 1 {
		fix += ", or set data.delimiter"
	}
	return fmt.Errorf("%s: no column %s, among %.40q; %s", t.Place(t.Line()), what, header, fix)
}

// lookalikes are common names of the optional roles whose silent absence would hurt most.
var lookalikes = map[string][]string{
	"time":         {"timestamp", "date", "datetime", "createdat", "starttime", "answeredat"},
	"taken_at":     {"time", "timestamp", "date", "datetime", "testdate", "examdate"},
	"elapsed_time": {"elapsed", "elapsedms", "elapseds", "duration", "responsetime", "latency"},
	"correct":      {"iscorrect", "correctness", "outcome"},
	"item":         {"itemid", "questionid", "prompt", "promptid", "essayset"},
}

func (t *sheet) noteUnused(d Data, l layout) {
	used := map[int]bool{}
	for _, fields := range t.lists {
		for _, f := range fields {
			used[f.col] = true
		}
	}
	for _, f := range t.fields {
		used[f.col] = true
	}
	for _, f := range t.extra {
		used[f.col] = true
	}
	for col, name := range t.Header {
		if used[col] || name == "" {
			continue
		}
		t.summary.tally(name, unused)
		for _, role := range l.roles {
			if _, mapped := d.Columns[role]; !mapped && !t.fields[role].present() && slices.Contains(lookalikes[role], table.Fold(name)) {
				t.summary.warn("the column %q is unused; if it is the %s, set data.columns.%s", name, role, role)
			}
		}
	}
}

func nearest(name string, known []string) string {
	distance := func(k string) int { return levenshtein.ComputeDistance(table.Fold(name), table.Fold(k)) }
	return slices.MinFunc(known, func(a, b string) int { return distance(a) - distance(b) })
}
