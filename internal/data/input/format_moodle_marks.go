package input

import (
	"fmt"
	"strings"

	"github.com/edscore-go/edscore/internal/data/table"
)

// moodleMarks has the marks of Grades reports, by attempt and question. Moodle puts a quiz's responses in one
// download and their marks in another.
type moodleMarks map[string]string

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

// readMarks gathers the marks of those tables that are Grades reports.
func readMarks(d Data, paths []string) (moodleMarks, error) {
	marks := moodleMarks{}
	o := d.options()
	o.AnyNames = true
	err := walk(d, paths, newSummarizer(), func(f *table.File) error {
		r, err := f.Table(o)
		if err != nil {
			return err
		}
		defer r.Close()
		for more := true; more; more = r.NextTable() {
			if !isGradesReport(r.Stored()) {
				continue
			}
			if err := marks.read(r); err != nil {
				return err
			}
		}
		return r.Err()
	})
	return marks, err
}

func (marks moodleMarks) read(r *table.Reader) error {
	attempt := attemptOf(r)
	if len(attempt) == 0 {
		return fmt.Errorf("%s: its marks can't be matched with responses, since it has none of the columns %q",
			r.Name, attemptColumns)
	}
	questions := map[int]string{}
	for col, name := range r.Stored() {
		if m := moodleMark.FindStringSubmatch(name); m != nil {
			questions[col] = m[1]
		}
	}
	for r.Next() {
		var cells []string
		for _, col := range attempt {
			cells = append(cells, r.Text(col))
		}
		if r.NotData() != "" || strings.HasSuffix(cells[0], " average") {
			continue
		}
		for col, question := range questions {
			key := markKey(append(cells, question))
			if old, ok := marks[key]; ok && old != r.Text(col) {
				return r.Errorf(col, "is a second mark for one attempt, which has %q; keep one of the reports", old)
			}
			marks[key] = strings.Clone(r.Text(col))
		}
	}
	return nil
}

// addTo gives a Responses report that has been made long a column of its marks.
func (marks moodleMarks) addTo(t *boundTable) {
	if _, marked := t.long["score"]; marked || len(marks) == 0 {
		return
	}
	from := append(attemptOf(t.Reader), t.long["item"])
	t.long["score"] = t.Derive("(Grades report)", from, func(cells []string) string { return marks[markKey(cells)] })
}
