package input

import (
	"strings"
)

// Kept names the columns that a caller wants besides those with a role, or holds their cells. They must exist.
type Kept struct {
	// Texts are read as they are, and Scores as [Answer.Score] is.
	Texts, Scores []string
}

// VisitKept calls visit with the student and the named cells of each row of paths, which are d.Log or d.Scores.
// The rows of d.Scores are those that [ReadTests] returns.
func VisitKept(d Data, paths, columns []string, visit func(student string, cells []string)) error {
	d = d.forPaths(paths)
	if d.table == "scores" {
		d.Where = nil
	}
	sch := schema{roles: []string{"student"}, need: [][]string{{"student"}}, lenient: true, extra: columns}
	if d.Format == ednet {
		sch.defaults = ednetColumns
		sch.need = nil
	}
	s := newSummarizer()
	s.streaming = true
	return readTables(d, paths, sch, s, func(t *boundTable) error {
		for t.next() {
			student := t.file.Stem()
			if t.fields["student"].present() {
				student = strings.Clone(t.rawID(t.fields["student"]))
			}
			visit(student, t.kept(Kept{Texts: columns}).Texts)
		}
		return nil
	})
}

// kept reads the current row's cells of the columns that were bound as extra.
func (t *boundTable) kept(columns Kept) (cells Kept) {
	for _, f := range t.extra[:len(columns.Texts)] {
		cells.Texts = append(cells.Texts, strings.Clone(t.Text(f.col)))
	}
	for _, f := range t.extra[len(columns.Texts):] {
		cells.Scores = append(cells.Scores, strings.Clone(t.label(f)))
	}
	return cells
}
