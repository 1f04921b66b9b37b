package input

import (
	"errors"
	"iter"
	"slices"
	"strings"
)

// Kept names the columns that a caller wants besides those with a role. They must exist.
type Kept struct {
	// Texts are read as they are, and Scores as [Answer.Score] is.
	Texts, Scores []string
}

// KeptAnswer is an answer with a cell for each of the [Kept] columns.
type KeptAnswer struct {
	Answer
	Cells Kept
}

// AnswersKeeping is [Answers] with more columns, and without the roles score and second_score.
func AnswersKeeping(d Data, paths []string, kept Kept, needed ...string) iter.Seq2[KeptAnswer, error] {
	return func(yield func(KeptAnswer, error) bool) {
		stopped := errors.New("stopped")
		l := layout{roles: answerRoles, need: [][]string{{"text"}}, lenient: true, insist: needed, prompt: true}
		l.extra = slices.Concat(kept.Texts, kept.Scores)
		s := newSummarizer()
		s.forget = true
		err := readTables(d, paths, l, s, func(t *sheet) error {
			for width := len(t.Header); t.next(); width = len(t.Header) {
				if len(t.Header) > width { // a line of JSON has brought a new key
					t.fail(t.bind(d, l))
				}
				a := KeptAnswer{Answer: t.answer(), Cells: t.kept(kept)}
				if t.err == nil && !yield(a, nil) {
					return stopped
				}
			}
			return nil
		})
		if err != nil && !errors.Is(err, stopped) {
			yield(KeptAnswer{}, err)
		}
	}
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
