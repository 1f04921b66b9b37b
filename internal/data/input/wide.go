package input

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/edscore-go/edscore/internal/data/table"
)

// patterns has, for each role that a wide table has a column of for every question, the ways that those are named.
// A pattern's first group is the question's name.
type patterns map[string][]*regexp.Regexp

// A table that has been made long may have these columns, which are no roles: points, and the most that they can be.
// The latter is a pattern's second group.
const (
	markColumn  = "mark"
	outOfColumn = "out of"
)

var (
	everyName    = regexp.MustCompile(`(?s)^(.+)$`)
	numberedName = regexp.MustCompile(`(?s)^(.*\d.*)$`)
)

// wideLog has a row for each student, and a column for each exercise.
var wideLog = form{
	format:   wide,
	name:     "a table with a column for each exercise",
	content:  logContent,
	fits:     hasNumberedColumns,
	patterns: patterns{}, // see exercisePatterns
}

// wideAnswers has a row for each student, and a text and a score for each question.
var wideAnswers = form{
	format:  wide,
	name:    "a table with columns for each question",
	content: answerContent,
	fits: func(header []string) bool {
		return hasColumnLike(header, wideText[0]) || hasColumnLike(header, wideText[1])
	},
	missing:  moodleUnmarked,
	patterns: patterns{"text": wideText, "score": append(numbered("score|mark|grade|points"), moodleMark)},
}

var wideText = numbered("response|answer|text|essay")

// numbered matches names such as "Answer 2" and "q2_answer".
func numbered(words string) []*regexp.Regexp {
	return []*regexp.Regexp{
		regexp.MustCompile(`(?i)^(?:` + words + `)[ _.-]*(q?\d\w*)$`),
		regexp.MustCompile(`(?i)^(.*\d[a-z]?)[ _.-]+(?:` + words + `)$`),
	}
}

var number = regexp.MustCompile(`\d+`)

// hasNumberedColumns says whether most of a header's names, and at least three, differ only in their numbers.
func hasNumberedColumns(header []string) bool {
	alike := map[string]int{}
	for _, name := range header {
		stem := number.ReplaceAllString(name, "0")
		alike[stem]++
		if name != "" && alike[stem] >= 3 && 2*alike[stem] > len(header) {
			return true
		}
	}
	return false
}

// isPattern says whether a role's mapping stands for a column of each question. A list of exercises does too.
func (d Data) isPattern(role string) bool {
	if d.Format != wide && d.Format != moodle {
		return false
	}
	c := d.Columns[role]
	return len(c.Columns) > 0 && (role == "correct" || role == "response") ||
		slices.ContainsFunc(c.names(), func(name string) bool { return strings.Contains(name, "*") })
}

// cutPatterns takes the names that are patterns out of d.Columns. In a log that has just one such role,
// an exercise is named as its column is. Otherwise a question's name is what the first * stands for.
func (d Data) cutPatterns() (Data, patterns) {
	roles := slices.DeleteFunc(
		slices.Collect(maps.Keys(d.Columns)),
		func(role string) bool { return !d.isPattern(role) },
	)
	found, columns := patterns{}, maps.Clone(d.Columns)
	for _, role := range roles {
		c := columns[role]
		for _, name := range c.names() {
			expression := strings.ReplaceAll(regexp.QuoteMeta(strings.ToValidUTF8(name, "")), `\*`, `(.+?)`)
			if len(roles) == 1 && contentOf(d.table) == logContent || !strings.Contains(name, "*") {
				expression = "(" + expression + ")"
			}
			found[role] = append(found[role], regexp.MustCompile(`(?is)^`+expression+`$`))
		}
		columns[role] = Column{Unit: c.Unit, OutOf: c.OutOf}
		if columns[role].isOff() {
			delete(columns, role)
		}
	}
	d.Columns = columns
	return d, found
}

// question is a wide table's cells for one question, by their roles.
type question struct {
	name  string
	cells map[string]table.Cell
}

// lengthen gives a wide table a row for each question. It leaves any other table alone.
func (t *sheet) lengthen(d Data, l layout, given patterns) error {
	if l.form.patterns == nil {
		return nil
	}
	all := merged(l.form.patterns, given)
	if d.Format == wide && t.content == logContent {
		all = t.exercisePatterns(given, l.keyed)
	}
	questions, err := t.findQuestions(all, t.reserved(d, l))
	if err != nil {
		return err
	}
	nameRole, leads := t.content.questionRole(), []string{"text"}
	if t.content == logContent {
		leads = []string{"correct", "response", markColumn}
	}
	questions = slices.DeleteFunc(questions, func(q question) bool {
		return !slices.ContainsFunc(leads, func(role string) bool { _, ok := q.cells[role]; return ok })
	})
	if len(questions) == 0 {
		return t.lacks("for each "+nameRole, "",
			fmt.Sprintf(`name them in data.columns with a * for the %s, such as %s: "Q*"`, nameRole, leads[0]))
	}
	t.unpivot(questions, nameRole)
	l.marks.addTo(t)
	if _, mapped := d.Columns[nameRole]; d.Format == moodle && !mapped {
		t.warnOfSharedNumbers(nameRole)
	}
	return nil
}

// exercisePatterns gives those of a wide log. Unless the user gave some, the exercises are the numbered columns if
// most are numbered, and otherwise all. Their cells are responses if there is a key to mark them.
func (t *sheet) exercisePatterns(given patterns, keyed bool) patterns {
	if len(given) > 0 {
		return given
	}
	role, names := "correct", everyName
	if keyed {
		role = "response"
	}
	if hasNumberedColumns(t.Stored()) {
		names = numberedName
	}
	return patterns{role: {names}}
}

// reserved marks the columns that are about a whole row: those named for a role, and those that a setting names.
func (t *sheet) reserved(d Data, l layout) map[int]bool {
	names := slices.Concat(knownRoles, l.extra, []string{"date"}, slices.Collect(maps.Keys(d.Where)))
	for _, columns := range []map[string]Column{d.Columns, d.Tables["scores"].Columns} {
		for _, c := range columns {
			names = append(append(names, c.names()...), c.OutOf)
		}
	}
	reserved := map[int]bool{}
	for _, name := range names {
		col, _ := t.Column(name) // a repeated name is reported when it is bound
		reserved[col] = true
	}
	return reserved
}

// findQuestions sorts the columns by question. A column that fits several patterns goes to the closest,
// so that "* score" takes q1 score from "*".
func (t *sheet) findQuestions(all patterns, reserved map[int]bool) (questions []question, err error) {
	places, roles := map[string]int{}, slices.Sorted(maps.Keys(all))
	for col, name := range t.Stored() {
		var role string
		var best []string
		for _, candidate := range roles {
			for _, pattern := range all[candidate] {
				if m := pattern.FindStringSubmatch(name); m != nil && (best == nil || len(m[1]) < len(best[1])) {
					role, best = candidate, m
				}
			}
		}
		if best == nil || reserved[col] {
			continue
		}
		key := strings.ToLower(strings.TrimSpace(best[1]))
		if _, ok := places[key]; !ok {
			places[key] = len(questions)
			questions = append(questions, question{strings.TrimSpace(best[1]), map[string]table.Cell{}})
		}
		q := questions[places[key]]
		if other, ok := q.cells[role]; ok {
			return nil, fmt.Errorf("%s: columns %d and %d are both the %s of %q; rename one",
				t.Place(t.Line()), other.Column+1, col+1, role, q.name)
		}
		q.cells[role] = table.Cell{Column: col}
		if role == markColumn {
			q.cells[outOfColumn] = table.Cell{Column: -1, Text: best[2]}
		}
	}
	return questions, nil
}

// unpivot makes the table long, with the questions' names under nameRole.
func (t *sheet) unpivot(questions []question, nameRole string) {
	has := map[string]bool{}
	for _, q := range questions {
		q.cells[nameRole] = table.Cell{Column: -1, Text: q.name}
		for role := range q.cells {
			has[role] = true
		}
	}
	roles := slices.Sorted(maps.Keys(has))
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
func (t *sheet) warnOfSharedNumbers(role string) {
	t.summary.quizzes++
	if t.summary.quizzes == 2 {
		t.summary.warn("questions that have the same number in different files are taken to be the same; "+
			"if the files are of different quizzes, set data.columns.%[1]s: [file, %[1]s]", role)
	}
}
