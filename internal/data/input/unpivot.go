package input

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/edscore-go/edscore/internal/data/table"
)

// question is a wide table's cells for one question, by their roles.
type question struct {
	name  string
	cells map[string]table.Cell
}

func (q question) has(role string) bool {
	_, ok := q.cells[role]
	return ok
}

// unpivotIfWide gives a wide table a row for each question. It leaves any other table alone.
func (t *boundTable) unpivotIfWide(d Data, sch schema, given patterns) error {
	if sch.preset.patterns == nil {
		return nil
	}
	all := merged(sch.preset.patterns, given)
	if d.Format == wide && t.content == logContent {
		all = t.exercisePatterns(given, sch.keyed)
	}
	questions, err := t.findQuestions(all, t.reserved(d, sch))
	if err != nil {
		return err
	}
	nameRole := t.content.questionRole()
	// A question counts only if it has a column for one of the mainRoles.
	mainRoles := []string{"text"}
	if t.content == logContent {
		mainRoles = []string{"correct", "response", markColumn}
	}
	questions = slices.DeleteFunc(questions, func(q question) bool { return !slices.ContainsFunc(mainRoles, q.has) })
	if len(questions) == 0 {
		return t.missingColumn("for each "+nameRole, "",
			fmt.Sprintf(`name them in data.columns with a * for the %s, such as %s: "Q*"`, nameRole, mainRoles[0]))
	}
	t.unpivot(questions, nameRole)
	sch.marks.addTo(t)
	if _, mapped := d.Columns[nameRole]; d.Format == moodle && !mapped {
		t.warnOfSharedNumbers(nameRole)
	}
	return nil
}

// exercisePatterns gives the patterns of a wide log. Unless the user gave some, the exercises are the numbered columns
// if most are numbered, and otherwise all. Their cells are responses if there is a key to mark them.
func (t *boundTable) exercisePatterns(given patterns, keyed bool) patterns {
	if len(given) > 0 {
		return given
	}
	role := "correct"
	if keyed {
		role = "response"
	}
	names := everyName
	if hasNumberedColumns(t.Stored()) {
		names = numberedName
	}
	return patterns{role: {names}}
}

// reserved marks the columns that are about a whole row: those named for a role, and those that a setting names.
func (t *boundTable) reserved(d Data, sch schema) map[int]bool {
	names := slices.Concat(knownRoles, sch.extra, []string{"date"}, slices.Collect(maps.Keys(d.Where)))
	for _, columns := range []map[string]Column{d.Columns, d.Tables["scores"].Columns} {
		for _, c := range columns {
			names = append(names, c.names()...)
			names = append(names, c.OutOf)
		}
	}
	reserved := map[int]bool{}
	for _, name := range names {
		col, _ := t.Column(name) // a repeated name is reported when it is bound
		reserved[col] = true
	}
	return reserved
}

// findQuestions sorts the columns by question, but for those that are reserved.
func (t *boundTable) findQuestions(all patterns, reserved map[int]bool) (questions []question, err error) {
	byName := map[string]question{}
	for col, column := range t.Stored() {
		role, groups := all.match(column)
		if groups == nil || reserved[col] {
			continue
		}
		name := strings.TrimSpace(groups[1])
		q, known := byName[strings.ToLower(name)]
		if !known {
			q = question{name: name, cells: map[string]table.Cell{}}
			byName[strings.ToLower(name)] = q
			questions = append(questions, q)
		}
		if other, ok := q.cells[role]; ok {
			return nil, fmt.Errorf("%s: columns %d and %d are both the %s of %q; rename one",
				t.here(), other.Column+1, col+1, role, q.name)
		}
		q.cells[role] = table.Cell{Column: col}
		if role == markColumn {
			q.cells[outOfColumn] = table.Cell{Column: -1, Text: groups[2]}
		}
	}
	return questions, nil
}

// unpivot makes the table long, with the questions' names under nameRole.
func (t *boundTable) unpivot(questions []question, nameRole string) {
	has := map[string]bool{}
	for _, q := range questions {
		q.cells[nameRole] = table.Cell{Column: -1, Text: q.name}
		for role := range q.cells {
			has[role] = true
		}
	}
	roles := sortedKeys(has)
	groups := make([]table.Group, len(questions))
	for i, q := range questions {
		for _, role := range roles {
			cell, ok := q.cells[role]
			if !ok {
				cell.Column = -1
			}
			groups[i] = append(groups[i], cell)
		}
	}
	// An empty cell of a log is an exercise that wasn't met, but an empty answer is one to score.
	t.Unpivot(roles, groups, t.content == logContent)
	t.long = map[string]int{}
	for i, role := range roles {
		t.long[role] = len(t.Header) - len(roles) + i
	}
}

// warnOfSharedNumbers is for questions that are known only by their places in a quiz.
func (t *boundTable) warnOfSharedNumbers(role string) {
	t.summary.quizzes++
	if t.summary.quizzes == 2 {
		t.summary.warn("questions that have the same number in different files are taken to be the same; "+
			"if the files are of different quizzes, set data.columns.%[1]s: [file, %[1]s]", role)
	}
}
