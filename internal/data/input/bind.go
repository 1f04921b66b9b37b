package input

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/edscore-go/edscore/internal/data/table"
)

// bind finds the column of each role and of each extra name, once the table has the shape of a plain one.
func (t *boundTable) bind(d Data, sch schema) error {
	t.fields = map[string]field{}
	t.lists = map[string][]field{}
	t.extra = nil
	t.used = map[int]bool{}
	t.long = nil
	t.hasSeveralQuestions = false
	t.made = map[string]int{}
	t.filters = nil
	t.row = nil
	t.unmetNeed = nil
	t.content = contentOf(d.table)
	t.markup = d.Markup
	d, patterns := d.cutPatterns()
	sch.preset = t.choosePreset(d)
	t.hasPreset = sch.preset.format != ""
	t.Missing = slices.Concat(d.Missing, sch.preset.missing)
	if err := t.reshape(d, sch, patterns); err != nil {
		return err
	}
	for _, role := range sch.roles {
		if err := t.bindRole(d, sch, role); err != nil {
			return err
		}
	}
	for _, roles := range sch.need {
		err := t.requireOneOf(d, roles)
		if err != nil && d.Format != xapi {
			return err
		}
		t.unmetNeed = cmp.Or(t.unmetNeed, err)
	}
	for _, name := range sch.extra {
		if err := t.bindExtra(d, sch, name); err != nil {
			return err
		}
	}
	if err := t.bindFilters(d, sch); err != nil {
		return err
	}
	t.noteUnused(d, sch)
	return nil
}

// reshape makes an export a plain table.
func (t *boundTable) reshape(d Data, sch schema, given patterns) error {
	t.newestFirst = sch.preset.newestFirst
	if sch.preset.before != nil {
		sch.preset.before(t, sch)
	}
	if err := t.unpivotIfWide(d, sch, given); err != nil {
		return err
	}
	if sch.preset.after != nil {
		sch.preset.after(t, sch)
	}
	return nil
}

// use notes that some columns are read.
func (t *boundTable) use(cols ...int) {
	for _, col := range cols {
		t.used[col] = true
	}
}

// find returns the first of the named columns that the table has, or -1.
func (t *boundTable) find(names ...string) int {
	for _, name := range names {
		if col, _ := t.column(name); col >= 0 {
			return col
		}
	}
	return -1
}

// requireOneOf fails unless the table has a column for one of some roles.
func (t *boundTable) requireOneOf(d Data, roles []string) error {
	if slices.ContainsFunc(roles, func(role string) bool { return t.fields[role].present() }) {
		return nil
	}
	if err := t.missingMappedColumn(d, roles[0]); err != nil {
		return err
	}
	if len(roles) == 1 && t.wouldBeTotal(roles[0]) {
		return fmt.Errorf("%s: it has several questions, and no column of marks for each; export the marks too, "+
			"or give their pattern in data.columns.%s", t.here(), roles[0])
	}
	return t.missingColumn("for "+strings.Join(roles, " or "), "", "name it with data.columns."+roles[0])
}

// column is [table.Reader.Column], and notes that the column is used.
func (t *boundTable) column(name string) (int, error) {
	col, err := t.Column(name)
	t.used[col] = true
	return col, err
}

func (t *boundTable) bindRole(d Data, sch schema, role string) error {
	col, choice, err := t.findRole(d, sch, role)
	if err == nil && col >= 0 && choice.OutOf != "" {
		col, err = t.divided(col, choice.OutOf)
	}
	if err != nil {
		return err
	}
	newField := func(col int) field {
		col = t.recoded(col, sch.preset.recode[role], d.Recode[role])
		return field{col: col, unit: units[choice.Unit], tally: t.summary.tally(t.Header[col], role)}
	}
	if role == "part" {
		t.splitter = partSplitter{split: choice.Split, recode: replacementsOf(d.Recode[role])}
	}
	t.fields[role] = absentField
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
	if col < 0 && slices.Contains(sch.needIfMapped, role) {
		return t.missingMappedColumn(d, role)
	}
	return nil
}

// findRole gives a role's column, or -1, and the choice that led to it.
func (t *boundTable) findRole(d Data, sch schema, role string) (col int, choice Column, err error) {
	mapped, isMapped := d.Columns[role]
	turnedOff := isMapped && mapped.isOff()
	if mark, ok := t.long[markColumn]; ok && mapped.OutOf != "" && len(mapped.names()) == 0 {
		return mark, mapped, nil
	}
	if col, ok := t.made[role]; ok && len(mapped.names()) == 0 && !turnedOff {
		t.used[col] = true
		return col, mapped, nil
	}
	if !isMapped && t.wouldBeTotal(role) {
		return -1, Column{}, nil
	}
	choices := sch.choices(d, role, sch.preset.columnsFor(t.Names())[role])
	if role == "item" && t.SeveralSheets && !isMapped {
		choices = append(choices, Column{Column: table.SheetColumn})
	}
	if role == "order" && !isMapped {
		choices = append(choices, anyOf("order_id")...)
	}
	if role == "term" && !isMapped {
		choices = append(choices, anyOf("semester", "cohort")...)
	}
	for _, choice := range choices {
		col, err := t.findChoice(role, choice)
		if col >= 0 || err != nil {
			return col, choice, err
		}
	}
	return -1, Column{}, nil
}

// wouldBeTotal says whether a role is a question's mark, in a table whose own columns are about several questions.
func (t *boundTable) wouldBeTotal(role string) bool {
	return t.hasSeveralQuestions && slices.Contains([]string{"score", "second_score", "correct"}, role)
}

// findChoice gives the column that a choice names or makes of several, or -1.
func (t *boundTable) findChoice(role string, c Column) (int, error) {
	if role == "part" && c.listsParts() {
		return t.findParts(c), nil
	}
	var cols []int
	var names []string
	for _, name := range c.names() {
		col, err := t.Column(name)
		if made, isMade := t.made[role]; isMade && name == role {
			col, err = made, nil
		}
		switch {
		case err != nil:
			return -1, err
		case col >= 0:
			cols = append(cols, col)
			names = append(names, t.Header[col])
		case len(c.FirstOf) == 0: // only first_of can do without some of its columns
			return -1, nil
		}
	}
	t.use(cols...)
	switch {
	case len(cols) == 0:
		return -1, nil
	case len(cols) == 1 && isTimestamp(role) && c.Unit == "":
		return t.withDate(cols[0]), nil
	case len(cols) == 1:
		return cols[0], nil
	case len(c.FirstOf) > 0:
		firstFilled := func(cells []string) string { return cmp.Or(cells...) }
		return t.Derive(strings.Join(names, " or "), cols, firstFilled), nil
	case isTimestamp(role):
		return t.DeriveValue(strings.Join(names, " + "), cols, t.JoinTime), nil
	}
	join := func(cells []string) string { return strings.TrimSpace(strings.Join(cells, " ")) }
	return t.Derive(strings.Join(names, " + "), cols, join), nil
}

// withDate completes a column named time from one named date, in the rows where it is only a time of day.
func (t *boundTable) withDate(col int) int {
	date, _ := t.Column("date") // two of them are no better than none
	if date < 0 || table.Fold(t.Header[col]) != "time" {
		return col
	}
	t.used[date] = true
	return t.DeriveValue(t.Header[col], []int{date, col}, t.DateIfNeeded)
}

// bindList binds a role that has several columns, to those of them that the table has.
func (t *boundTable) bindList(role string, names []string, newField func(col int) field) error {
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
		t.fields[role] = found[0]
		t.lists[role] = found
	}
	return nil
}

func (t *boundTable) bindExtra(d Data, sch schema, name string) error {
	col, err := t.column(name)
	if err != nil {
		return err
	}
	if col < 0 && sch.extraIsOptional {
		t.extra = append(t.extra, absentField)
		return nil
	}
	if col < 0 {
		return t.missingColumn(fmt.Sprintf("%q", name), name, "correct the name")
	}
	role := "read"
	if kind := d.featureKind(name); kind != "" {
		role = kind + " feature"
	}
	col = t.recoded(col, d.Recode[name])
	t.extra = append(t.extra, field{col: col, tally: t.summary.tally(t.Header[col], role)})
	return nil
}
