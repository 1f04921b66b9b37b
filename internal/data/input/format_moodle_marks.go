package input

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/edscore-go/edscore/internal/data/meter"
	"github.com/edscore-go/edscore/internal/data/table"
	"github.com/edscore-go/edscore/internal/lists"
)

// moodleMarks joins a quiz's two reports, by attempt and question. Moodle puts the responses in one download and their
// marks in another.
type moodleMarks struct {
	marks map[string]quizMark
	// lastTries has the response that earned each mark. An earlier try has none.
	lastTries map[string]string
	// clash is the error for two marks of one attempt, which matters only if there are responses to join them with.
	clash error
}

type quizMark struct{ points, outOf string }

func (m *moodleMarks) hasAny() bool { return m != nil && len(m.marks) > 0 }

// attemptColumns are those that both reports may have, and that between them tell one attempt from another.
var attemptColumns = []string{
	"Last name", "Surname", "First name",
	"Email address", "Username", "ID number", "Student",
	"Started on", "Started",
}

// attemptOf lists those of the attemptColumns that a table has.
func attemptOf(r *table.Reader) (cols []int) {
	for _, name := range attemptColumns {
		if col, _ := r.Column(name); col >= 0 {
			cols = append(cols, col)
		}
	}
	return cols
}

func markKey(attemptAndQuestion []string) string { return strings.Join(attemptAndQuestion, "\x00") }

// readMarks reads the reports among some tables. It returns nil unless they are Moodle's, and can be read again.
func readMarks(ctx context.Context, d Data, paths []string) (*moodleMarks, error) {
	if d.Format != moodle || slices.ContainsFunc(paths, table.IsPipe) {
		return nil, nil
	}
	m := &moodleMarks{marks: map[string]quizMark{}, lastTries: map[string]string{}}
	o := d.options()
	o.AnyNames = true
	err := walk(d, paths, newSummarizer(ctx), func(f *table.File) error {
		r, err := f.Table(o)
		if err != nil {
			return err
		}
		defer r.Close()
		for more := true; more; more = r.NextTable() {
			if !fitsMoodleQuiz(r.Stored()) {
				continue
			}
			if err := m.read(r, meter.From(ctx)); err != nil {
				return err
			}
		}
		return r.Err()
	})
	if err == nil && len(m.lastTries) > 0 {
		err = m.clash
	}
	return m, err
}

func (m *moodleMarks) read(r *table.Reader, take meter.Meter) error {
	attempt := attemptOf(r)
	isGrades := isGradesReport(r.Stored())
	if len(attempt) == 0 && isGrades {
		return fmt.Errorf("%s: its marks can't be matched with responses, since it has none of the columns %q",
			r.Name, attemptColumns)
	}
	pattern := moodleResponse
	if isGrades {
		pattern = moodleMark
	}
	questions := map[int][]string{}
	for col, name := range r.Stored() {
		if groups := pattern.FindStringSubmatch(name); groups != nil {
			questions[col] = groups
		}
	}
	continueTries(r)
	for r.Next() {
		cells := lists.Map(attempt, r.Text)
		if r.NotData() != "" || LabelsTotal(r.Text(0)) {
			continue
		}
		for col, groups := range questions {
			key, text := markKey(append(cells, groups[1])), strings.Clone(r.Text(col))
			if err := take(int64(heldRowSize/4 + len(key) + len(text))); err != nil {
				return err
			}
			if !isGrades {
				m.lastTries[key] = cmp.Or(text, m.lastTries[key])
				continue
			}
			if old, ok := m.marks[key]; ok && old.points != text && m.clash == nil {
				m.clash = r.Errorf(
					col,
					"is a second mark for one attempt, which has %q; keep one of the reports",
					old.points,
				)
			}
			m.marks[key] = quizMark{points: text, outOf: groups[2]}
		}
	}
	return nil
}

// keyColumns lists those of a report that has been made long.
func (*moodleMarks) keyColumns(t *boundTable) []int {
	return append(attemptOf(t.Reader), t.long[t.content.questionRole()])
}

// isAnswered takes the cells of the key columns.
func (m *moodleMarks) isAnswered(cells []string) bool {
	_, has := m.lastTries[markKey(cells)]
	return has
}

// column gives a Responses report that has been made long a column of its marks.
func (m *moodleMarks) column(t *boundTable, response int, spell func(quizMark) string) int {
	return t.Derive("(Grades report)", append(m.keyColumns(t), response), func(cells []string) string {
		if !m.hasAny() {
			return ""
		}
		last := len(cells) - 1
		key := markKey(cells[:last])
		mark, has := m.marks[key]
		if !has || cells[last] != m.lastTries[key] {
			return ""
		}
		return spell(mark)
	})
}

// joins says whether a table is a Grades report that has Responses reports beside it.
func (m *moodleMarks) joins(header []string) bool {
	return m != nil && len(m.lastTries) > 0 && isGradesReport(header)
}
