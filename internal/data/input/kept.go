package input

import (
	"strings"
)

// Kept names the columns that a caller wants besides those with a role, or holds their cells. They must exist.
type Kept struct {
	// Texts are read as they are, and Scores as [Answer.Score] is.
	Texts, Scores []string
}

// VisitKept calls visit with the student and the named cells of every row of a log or a table of tests.
func VisitKept(d Data, paths, columns []string, visit func(student string, cells []string)) error {
	l := layout{roles: []string{"student"}, need: [][]string{{"student"}}, lenient: true, extra: columns}
	if d.Format == ednet {
		l.defaults = ednetColumns
		l.need = nil
	}
	s := newSummarizer()
	s.forget = true
	return readTables(d, paths, l, s, func(t *sheet) error {
		for t.next() {
			student := t.file.Stem()
			if t.fields["student"].present() {
				student = strings.Clone(t.uncounted(t.fields["student"]))
			}
			visit(student, t.kept(Kept{Texts: columns}).Texts)
		}
		return nil
	})
}

// kept reads the current row's cells of the columns that were bound as extra.
func (t *sheet) kept(columns Kept) (cells Kept) {
	for _, f := range t.extra[:len(columns.Texts)] {
		cells.Texts = append(cells.Texts, strings.Clone(t.Text(f.col)))
	}
	for _, f := range t.extra[len(columns.Texts):][:len(columns.Scores)] {
		cells.Scores = append(cells.Scores, strings.Clone(t.label(f)))
	}
	return cells
}
