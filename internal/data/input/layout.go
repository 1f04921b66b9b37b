package input

import (
	"cmp"
	"maps"
	"slices"
	"time"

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
	// prompt is [table.Options.Streaming], for a reader that streams every answer.
	prompt bool
	// keyed is set if an answer key marks the responses.
	keyed bool
	// form is that of the table at hand. It is the zero form for a plain table.
	form form
	// marks has those of Moodle's grades reports, for its responses reports.
	marks moodleMarks
}

// field is a role's column in one table.
type field struct {
	col   int           // -1 if the table lacks it
	unit  time.Duration // 0 if none was given
	tally *tally
}

func (f field) present() bool { return f.col >= 0 }

// choices gives the columns that may hold a role, best first. presets are those of the table's form.
func (l layout) choices(d Data, role string, presets []Column) []Column {
	mapped, ok := d.Columns[role]
	isList := len(mapped.Columns) > 0 && slices.Contains(listRoles, role)
	if ok && (mapped.isOff() || isList && !l.lenient) {
		return nil
	}
	var choices []Column
	if len(mapped.names()) > 0 && !isList {
		choices = append(choices, mapped)
		if !l.lenient && role != "student" { // the log and the scores may name students differently
			return choices
		}
	}
	others := slices.Clone(presets)
	if c, ok := l.defaults[role]; ok {
		others = append(others, c)
	}
	// A column that the user gave to one role isn't also taken for the role of its name.
	takes := func(other string) bool {
		return other != role && table.Fold(d.Columns[other].Column) == table.Fold(role)
	}
	if !slices.ContainsFunc(l.roles, takes) {
		others = append(others, Column{Column: role})
	}
	for _, c := range others {
		if len(mapped.names()) == 0 {
			c.Unit = cmp.Or(mapped.Unit, c.Unit)
			c.OutOf = cmp.Or(mapped.OutOf, c.OutOf)
		}
		choices = append(choices, c)
	}
	return choices
}

func (l layout) options(d Data) table.Options {
	d, _ = d.cutPatterns()
	names := func(roles []string) (names []string) {
		for _, role := range roles {
			for _, c := range l.choices(d, role, nil) {
				names = append(names, c.names()...)
			}
			names = append(names, d.Columns[role].Columns...)
		}
		return names
	}
	o := d.options()
	o.Streaming = l.prompt
	o.Want = slices.Concat(names(l.roles), slices.Collect(maps.Keys(d.Where)), []string{d.Columns["correct"].OutOf})
	for _, f := range formsOf(d) {
		o.AnyNames = true
		o.Want = append(o.Want, f.names()...)
	}
	for _, roles := range l.need {
		need := names(roles)
		if roles[0] == "item" && len(d.Sheet) > 1 {
			need = append(need, table.SheetColumn)
		}
		o.Need = append(o.Need, need)
	}
	for _, name := range l.extra {
		o.Need = append(o.Need, []string{name})
	}
	return o
}
