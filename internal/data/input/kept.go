package input

import (
	"context"
	"strings"
)

// Kept names the columns that a caller wants besides those with a role, or holds their cells. They must exist.
type Kept struct {
	// Texts are read as they are, and Scores as [Answer.Score] is.
	Texts, Scores []string
	// Whole asks for the Row too.
	Whole bool
	Row   *Row
}

// Row is a row as its file has it: each column's name and cell. The answers of one row of a wide table share theirs.
type Row struct {
	Cells [][2]string
	line  int
}

// wholeRow returns the current row.
func (t *boundTable) wholeRow() *Row {
	if t.long == nil || t.row == nil || t.row.line != t.Line() {
		t.row = &Row{Cells: t.StoredRow(), line: t.Line()}
	}
	return t.row
}

// VisitTests calls visit with each row of d.Scores that [ReadTests] returns a test for. It stops at visit's error.
func VisitTests(ctx context.Context, d Data, visit func(*Row) error) error {
	d = d.For("scores")
	d.Where = nil
	sch := schema{roles: []string{"student"}, need: [][]string{{"student"}}, lenient: true, readsAll: true}
	return readTables(d, d.Scores, sch, newSummarizer(ctx), func(t *boundTable) error {
		for t.next() {
			t.fail(visit(t.wholeRow()))
		}
		return nil
	})
}

// VisitKept calls visit with the student and the named cells of each row of paths, which are d.Log or d.Scores.
// The rows of d.Scores are those that [ReadTests] returns.
func VisitKept(ctx context.Context, d Data, paths, columns []string, visit func(student string, cells []string)) error {
	d = d.forPaths(paths)
	if d.table == "scores" {
		d.Where = nil
	}
	sch := schema{roles: []string{"student"}, need: [][]string{{"student"}}, lenient: true, extra: columns}
	if d.Format == ednet {
		sch.defaults = ednetColumns
		sch.need = nil
	}
	s := newSummarizer(ctx)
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
	if columns.Whole {
		cells.Row = t.wholeRow()
	}
	for _, f := range t.extra[:len(columns.Texts)] {
		cells.Texts = append(cells.Texts, strings.Clone(t.Text(f.col)))
	}
	for _, f := range t.extra[len(columns.Texts):] {
		cells.Scores = append(cells.Scores, strings.Clone(t.label(f)))
	}
	return cells
}
