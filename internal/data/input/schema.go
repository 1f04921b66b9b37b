package input

import (
	"cmp"
	"slices"
	"time"

	"github.com/edscore-go/edscore/internal/data/table"
)

// schema is what one kind of table holds.
type schema struct {
	roles []string
	// need lists the roles that the table must have: one of each list.
	need [][]string
	// needIfMapped lists the other roles whose column must exist if the user mapped it. Any other
	// mapped column may be absent, since one mapping serves several tables.
	needIfMapped []string
	// lenient lets a column named for its role stand in for a mapped one that is absent. It
	// is off for the tables that are trained on, where it would hide a misspelled mapping.
	lenient bool
	// defaults are a format's own columns.
	defaults map[string]Column
	// extra names columns that are read without having a role. They must exist, unless extraIsOptional.
	extra           []string
	extraIsOptional bool
	// streaming is [table.Options.Streaming], for a reader that streams every answer.
	streaming bool
	// keyed is set if an answer key marks the responses.
	keyed bool
	// preset is that of the table at hand. It is the zero preset for a plain table.
	preset preset
	// marks has the marks of Moodle's Grades reports, to be joined with its Responses reports.
	marks *moodleMarks
	// statements is what xAPI's statements say of one another.
	statements statementSurvey
	// readsAll is set if the columns that have no role are read too.
	readsAll bool
}

// field is a role's column in one table.
type field struct {
	col   int           // -1 if the table lacks it
	unit  time.Duration // 0 if none was given
	tally *tally
}

var absentField = field{col: -1}

func (f field) present() bool { return f.col >= 0 }

// choices gives the columns that may hold a role, best first. fromPreset has those that the table's preset names.
func (sch schema) choices(d Data, role string, fromPreset []Column) []Column {
	mapped, isMapped := d.Columns[role]
	if isMapped && mapped.isOff() {
		return nil
	}
	isList := len(mapped.Columns) > 0 && slices.Contains(listRoles, role)
	if isList && !sch.lenient {
		return nil // bindList finds its columns
	}
	var choices []Column
	if len(mapped.names()) > 0 && !isList {
		choices = append(choices, mapped)
		if !sch.lenient && role != "student" { // the log and the scores may name students differently
			return choices
		}
	}
	others := slices.Clone(fromPreset)
	if c, ok := sch.defaults[role]; ok {
		others = append(others, c)
	}
	// A column that the user gave to one role isn't also taken for the role of its name.
	takes := func(other string) bool {
		return other != role && table.Fold(d.Columns[other].Column) == table.Fold(role)
	}
	if !slices.ContainsFunc(sch.roles, takes) {
		others = append(others, Column{Column: role})
	}
	for _, c := range others {
		if len(mapped.names()) == 0 {
			c.OutOf = cmp.Or(mapped.OutOf, c.OutOf)
		}
		if len(mapped.names()) == 0 || sch.lenient {
			c.Unit = cmp.Or(mapped.Unit, c.Unit)
			c.Split = cmp.Or(mapped.Split, c.Split)
		}
		choices = append(choices, c)
	}
	return choices
}

// options tells the reader of tables how to read the files, and which columns to look for.
func (sch schema) options(d Data) table.Options {
	d, _ = d.cutPatterns()
	names := func(roles []string) (names []string) {
		for _, role := range roles {
			for _, c := range sch.choices(d, role, nil) {
				names = append(names, c.names()...)
			}
			names = append(names, d.Columns[role].Columns...)
		}
		return names
	}
	o := d.options()
	o.Streaming = sch.streaming
	o.Want = slices.Concat(names(sch.roles), sortedKeys(d.Where), []string{d.Columns["correct"].OutOf})
	if len(sch.statements.voided) > 0 {
		o.Want = append(o.Want, "id")
	}
	for _, f := range presetsOf(d) {
		o.AnyNames = true
		o.Want = append(o.Want, f.names()...)
	}
	for _, roles := range sch.need {
		need := names(roles)
		if roles[0] == "item" && len(d.Sheet) > 1 {
			need = append(need, table.SheetColumn)
		}
		o.Need = append(o.Need, need)
	}
	if sch.extraIsOptional {
		o.Want = append(o.Want, sch.extra...)
		return o
	}
	for _, name := range sch.extra {
		o.Need = append(o.Need, []string{name})
	}
	return o
}
