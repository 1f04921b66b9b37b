package input

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/edscore-go/edscore/internal/data/richtext"
	"github.com/edscore-go/edscore/internal/data/table"
	"github.com/edscore-go/edscore/internal/lists"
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
	if sch.preset.patterns == nil && sch.preset.form == nil {
		return nil
	}
	questions, err := t.questionsOf(d, sch, given)
	if err != nil {
		return err
	}
	nameRole := t.content.questionRole()
	// A question counts only if it has a column for one of the mainRoles, and for its most points if any has.
	mainRoles := []string{"text"}
	if t.content == logContent {
		mainRoles = []string{"correct", "response", markColumn}
	}
	needsOutOf := t.content == logContent &&
		slices.ContainsFunc(questions, func(q question) bool { return q.has(outOfColumn) })
	questions = lists.Filter(questions, func(q question) bool {
		return slices.ContainsFunc(mainRoles, q.has) && (!needsOutOf || q.has(outOfColumn))
	})
	if len(questions) == 0 {
		return t.missingColumn("for each "+nameRole, "",
			fmt.Sprintf(`name them in data.columns with a * for the %s, such as %s: "Q*"`, nameRole, mainRoles[0]))
	}
	t.warnOfStrays(questions)
	drawn := t.drawnAtRandom(d, questions)
	t.unpivot(questions, nameRole)
	if len(drawn) > 0 {
		t.nameByWording(nameRole, drawn)
	}
	if _, mapped := d.Columns[nameRole]; d.Format == moodle && !mapped && !sch.marks.joins(t.Stored()) {
		t.warnOfSharedNumbers(nameRole)
	}
	return nil
}

func (t *boundTable) questionsOf(d Data, sch schema, given patterns) ([]question, error) {
	reserved := t.reserved(d, sch)
	if f := sch.preset.form; f != nil {
		return f.questions(t.Stored(), t.content, reserved), nil
	}
	all := merged(sch.preset.patterns, given)
	if d.Format == wide && t.content == logContent && (len(given) > 0 || len(all) == 0) {
		all = t.exercisePatterns(given, sch.keyed)
	}
	return t.findQuestions(all, reserved)
}

// warnOfStrays names the columns that begin as a question's do, and are about a question that is not read.
func (t *boundTable) warnOfStrays(questions []question) {
	stem := func(name string) string { return name[:max(0, strings.IndexAny(name, "0123456789"))] }
	stems, names, isRead := map[string]bool{}, map[string]bool{}, map[int]bool{}
	for _, q := range questions {
		names[q.name] = true
		for _, cell := range q.cells {
			for _, col := range append([]int{cell.Column}, cell.Or...) {
				isRead[col] = true
				if col >= 0 {
					stems[stem(t.Header[col])] = true
				}
			}
		}
	}
	var strays []string
	for col, name := range t.Stored() {
		isOfQuestion := slices.ContainsFunc(strings.Fields(name), func(word string) bool { return names[word] })
		if !isRead[col] && !isOfQuestion && stem(name) != "" && stems[stem(name)] {
			strays = append(strays, name)
		}
	}
	if len(strays) > 0 {
		t.summary.warn("%d columns look like a question's and are not read, such as %q; "+
			"name them as the others are, or give their pattern in data.columns", len(strays), strays[0])
	}
}

// drawnAtRandom looks at the first rows for the places in a quiz that hold different questions. It has a true value for
// each of those, and is empty if the table gives no wordings or its questions' names are not places.
func (t *boundTable) drawnAtRandom(d Data, questions []question) map[string]bool {
	worded := lists.Filter(
		questions,
		func(q question) bool { return q.has("question") && q.cells["question"].Column >= 0 },
	)
	if d.Format == blackboard || len(worded) == 0 {
		return nil
	}
	drawn, first := map[string]bool{}, map[string]string{}
	t.Peek(func(text func(int) string) bool {
		for _, q := range worded {
			wording := wordingOf(text(q.cells["question"].Column))
			first[q.name] = cmp.Or(first[q.name], wording)
			drawn[q.name] = drawn[q.name] || wording != "" && wording != first[q.name]
		}
		return true
	})
	return drawn
}

// wordingOf is empty for the dash that stands for a question which a student didn't reach.
func wordingOf(cell string) string { return richtext.Line(strings.TrimPrefix(cell, "-")) }

// nameByWording names a question by its wording, if its place is known to hold several or turns out to.
func (t *boundTable) nameByWording(role string, drawn map[string]bool) {
	first := map[string]string{}
	t.use(t.long[role], t.long["question"])
	t.made[role] = t.Derive(role, []int{t.long[role], t.long["question"]}, func(cells []string) string {
		place, wording := cells[0], wordingOf(cells[1])
		first[place] = cmp.Or(first[place], wording)
		if wording != "" && (drawn[place] || wording != first[place]) {
			return wording
		}
		return place
	})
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
	for col, name := range t.Stored() {
		if t.content == answerContent && IsPersonal(name) {
			reserved[col] = true
		}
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
		if role == markColumn && len(groups) > 2 {
			q.cells[outOfColumn] = table.Cell{Column: -1, Text: groups[2]}
		}
	}
	for _, q := range questions {
		q.joinStandIns()
	}
	return questions, nil
}

// joinStandIns makes one cell of each role's columns.
func (q question) joinStandIns() {
	for _, key := range sortedKeys(q.cells) {
		role, _, isStandIn := strings.Cut(key, "#")
		if !isStandIn {
			continue
		}
		cell := q.cells[key]
		if first, has := q.cells[role]; has {
			cell = table.Cell{Column: first.Column, Or: append(first.Or, cell.Column)}
		}
		q.cells[role] = cell
		delete(q.cells, key)
	}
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
	t.used = map[int]bool{}
	t.hasSeveralQuestions = len(questions) > 1
	t.long = map[string]int{}
	for i, role := range roles {
		t.long[role] = len(t.Header) - len(roles) + i
	}
	t.made = maps.Clone(t.long)
}

// warnOfSharedNumbers is for questions that are known only by their places in a quiz.
func (t *boundTable) warnOfSharedNumbers(role string) {
	t.summary.quizzes++
	if t.summary.quizzes == 2 {
		t.summary.warn("questions that have the same number in different files are taken to be the same; "+
			"if the files are of different quizzes, set data.columns.%[1]s: [file, %[1]s]", role)
	}
}
