package input

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"

	"github.com/edscore-go/edscore/internal/data/table"
)

// bind finds the column of each role and of each extra name, once the table has the shape of a plain one.
func (t *sheet) bind(d Data, l layout) error {
	t.fields, t.lists, t.extra = map[string]field{}, map[string][]field{}, nil
	t.used, t.long = map[int]bool{}, nil
	t.content, t.markup = contentOf(d.table), d.Markup != "none"
	d, patterns := d.cutPatterns()
	l.form = t.chooseForm(d)
	t.Missing = slices.Concat(d.Missing, l.form.missing)
	if err := t.lengthen(d, l, patterns); err != nil {
		return err
	}
	for _, role := range l.roles {
		if err := t.bindRole(d, l, role); err != nil {
			return err
		}
	}
	for _, roles := range l.need {
		if !slices.ContainsFunc(roles, func(role string) bool { return t.fields[role].present() }) {
			return cmp.Or(t.lacksMapped(d, roles[0]),
				t.lacks("for "+strings.Join(roles, " or "), "", "name it with data.columns."+roles[0]))
		}
	}
	for _, name := range l.extra {
		if err := t.bindExtra(d, name); err != nil {
			return err
		}
	}
	if err := t.bindFilters(d, l); err != nil {
		return err
	}
	t.noteUnused(d, l)
	return nil
}

// column is [table.Reader.Column], and notes that the column is used.
func (t *sheet) column(name string) (int, error) {
	col, err := t.Column(name)
	t.used[col] = true
	return col, err
}

func (t *sheet) bindRole(d Data, l layout, role string) error {
	col, choice, err := t.findRole(d, l, role)
	if err == nil && col >= 0 && choice.OutOf != "" {
		col, err = t.share(col, choice.OutOf)
	}
	if err != nil {
		return err
	}
	newField := func(col int) field {
		col = t.recoded(col, l.form.recode[role], d.Recode[role])
		return field{col, units[choice.Unit], t.summary.tally(t.Header[col], role)}
	}
	t.fields[role] = field{col: -1}
	if col >= 0 {
		t.fields[role] = newField(col)
		t.lists[role] = []field{t.fields[role]}
	}
	if slices.Contains(listRoles, role) {
		if err := t.bindList(role, d.Columns[role].Columns, newField); err != nil {
			return err
		}
	}
	// A table that has a single column for the role needs no others.
	if col < 0 && slices.Contains(l.insist, role) {
		return t.lacksMapped(d, role)
	}
	return nil
}

// findRole gives a role's column, or -1, and the choice that led to it.
func (t *sheet) findRole(d Data, l layout, role string) (col int, choice Column, err error) {
	mapped, isMapped := d.Columns[role]
	if col, ok := t.long[role]; ok && len(mapped.names()) == 0 && (!isMapped || !mapped.isOff()) {
		t.used[col] = true
		return col, mapped, nil
	}
	choices := l.choices(d, role, l.form.presets(t.Names())[role])
	if role == "item" && t.SeveralSheets && !isMapped {
		choices = append(choices, Column{Column: table.SheetColumn})
	}
	for _, choice := range choices {
		if col, err := t.findChoice(role, choice); col >= 0 || err != nil {
			return col, choice, err
		}
	}
	return -1, Column{}, nil
}

// findChoice gives the column that a choice names or makes of several, or -1.
func (t *sheet) findChoice(role string, c Column) (int, error) {
	var cols []int
	var names []string
	for _, name := range c.names() {
		col, err := t.Column(name)
		if err != nil || col < 0 && len(c.FirstOf) == 0 {
			return -1, err
		}
		if col >= 0 {
			cols, names = append(cols, col), append(names, t.Header[col])
		}
	}
	for _, col := range cols {
		t.used[col] = true
	}
	switch {
	case len(cols) == 0:
		return -1, nil
	case len(cols) == 1 && isTimestamp(role) && c.Unit == "":
		return t.withDate(cols[0]), nil
	case len(cols) == 1:
		return cols[0], nil
	case len(c.FirstOf) > 0:
		return t.Derive(strings.Join(names, " or "), cols, func(cells []string) string { return cmp.Or(cells...) }), nil
	case isTimestamp(role):
		return t.Derive(strings.Join(names, " + "), cols, t.JoinTime), nil
	}
	join := func(cells []string) string { return strings.TrimSpace(strings.Join(cells, " ")) }
	return t.Derive(strings.Join(names, " + "), cols, join), nil
}

// withDate completes a column named time from one named date, in the rows where it is only a time of day.
func (t *sheet) withDate(col int) int {
	date, _ := t.Column("date") // two of them are no better than none
	if date < 0 || table.Fold(t.Header[col]) != "time" {
		return col
	}
	t.used[date] = true
	return t.Derive(t.Header[col], []int{date, col}, t.DateIfNeeded)
}

// bindList finds those that the table has of a role's several columns.
func (t *sheet) bindList(role string, names []string, newField func(col int) field) error {
	var found []field
	for _, name := range names {
		col, err := t.column(name)
		if err != nil {
			return err
		}
		if col >= 0 {
			found = append(found, newField(col))
		}
	}
	if len(found) > 0 {
		t.fields[role], t.lists[role] = found[0], found
	}
	return nil
}

func (t *sheet) bindExtra(d Data, name string) error {
	col, err := t.column(name)
	if err != nil {
		return err
	}
	if col < 0 {
		return t.lacks(fmt.Sprintf("%q", name), name, "correct the name")
	}
	role := "read"
	if kind := d.featureKind(name); kind != "" {
		role = kind + " feature"
	}
	col = t.recoded(col, d.Recode[name])
	t.extra = append(t.extra, field{col: col, tally: t.summary.tally(t.Header[col], role)})
	return nil
}

// lacksMapped is the error for the first column that the user named for a role and the table lacks, if there is one.
func (t *sheet) lacksMapped(d Data, role string) error {
	for _, name := range d.Columns[role].names() {
		if col, _ := t.Column(name); col < 0 {
			return t.lacks(fmt.Sprintf("%q, which data.columns.%s names", name, role), name, "correct the name")
		}
	}
	return nil
}

func (t *sheet) lacks(what, name, fix string) error {
	header := t.Names()
	if name != "" && len(header) > 0 {
		fix += fmt.Sprintf(" (the nearest is %q)", nearest(name, header))
	}
	if len(header) == 1 {
		fix += ", or set data.delimiter"
	}
	if f, ok := recognise(t.content, t.Stored()); ok && !t.formed {
		fix = fmt.Sprintf("it looks like %s, so set data.format: %s, or else %s", f.name, f.format, fix)
	}
	return fmt.Errorf("%s: no column %s, among %.40q; %s", t.Place(t.Line()), what, header[:min(len(header), 30)], fix)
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
	for col, name := range t.Names() {
		if t.used[col] || name == "" {
			continue
		}
		t.summary.tally(name, unused)
		for _, role := range l.roles {
			_, mapped := d.Columns[role]
			if !mapped && !t.fields[role].present() && slices.Contains(lookalikes[role], table.Fold(name)) {
				t.summary.warn("the column %q is unused; if it is the %s, set data.columns.%s", name, role, role)
			}
		}
	}
}

func nearest(name string, known []string) string {
	distance := func(k string) int { return levenshtein.ComputeDistance(table.Fold(name), table.Fold(k)) }
	return slices.MinFunc(known, func(a, b string) int { return distance(a) - distance(b) })
}
