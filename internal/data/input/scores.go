package input

import (
	"context"
	"errors"
	"fmt"
	"math"
	"time"

	"github.com/edscore-go/edscore/internal/data/history"
	"github.com/edscore-go/edscore/internal/data/table"
	"github.com/edscore-go/edscore/internal/message"
)

var errNoScores = errors.New("data.scores: not set; give the file of the students' tests")

// valueReader reads a cell of scores, as a number or as a yes or no. It gives NaN for a missing one.
type valueReader func(*boundTable, field) float64

// readScores reads d.Scores, dropping the rows that have no student or no score. Different
// scores for one student and moment are an error unless d.Duplicates chooses among them.
// On one date with no time of day they may be two tests, and are kept with a warning.
func readScores(ctx context.Context, d Data, value valueReader) ([]history.Score, Summary, error) {
	if len(d.Scores) == 0 {
		return nil, Summary{}, errNoScores
	}
	d = d.For("scores")
	s := newSummarizer(ctx)
	r := scoreReader{
		value:      value,
		duplicates: d.Duplicates,
		cells:      newScoreCells(),
		rows:       map[history.Score]bool{},
		tests:      map[testID]int{},
		students:   map[string]int{},
	}
	sch := schema{roles: scoreRoles, need: [][]string{{"student"}, {"score"}}, needIfMapped: scoreRoles}
	if err := readTables(d, d.Scores, sch, s, r.read); err != nil {
		return nil, Summary{}, err
	}
	s.Used = len(r.scores)
	if s.Used == 0 {
		return nil, Summary{}, noRows(s.finish(), d.Scores, "scores")
	}
	if err := r.cells.check(d); err != nil {
		return nil, Summary{}, err
	}
	if r.sameDay > 0 {
		s.warn("different scores for one student on one day are kept as separate tests (%d, such as %s); "+
			"if they are one test, set data.duplicates to first, last or highest", r.sameDay, r.firstSameDay)
	}
	return r.scores, s.finish(), nil
}

// ReadTests reads every row of d.Scores in order, as the tests to predict. Only the student
// column is needed. Value is NaN where there is no score.
func ReadTests(ctx context.Context, d Data) ([]history.Score, Summary, error) {
	if len(d.Scores) == 0 {
		return nil, Summary{}, errNoScores
	}
	d = d.For("scores")
	d.Where = nil // every test is to be predicted
	s := newSummarizer(ctx)
	var tests []history.Score
	sch := schema{
		roles:        scoreRoles,
		need:         [][]string{{"student"}},
		needIfMapped: []string{"taken_at"},
		extra:        sortedKeys(d.StudentFeatures),
		lenient:      true,
	}
	err := readTables(d, d.Scores, sch, s, func(t *boundTable) error {
		for t.next() {
			value, err := t.Number(t.fields["score"].col)
			if err != nil { // predicting doesn't read it
				value = math.NaN()
			}
			test := t.score(t.fields["score"].tally.addNumber(value))
			test.Profile = t.profile(d)
			tests = append(tests, test)
		}
		return nil
	})
	if err != nil {
		return nil, Summary{}, err
	}
	s.Used = len(tests)
	warnUndated(s, tests)
	return tests, s.finish(), nil
}

func (t *boundTable) score(value float64) history.Score {
	return history.Score{
		Student: t.id(t.fields["student"]),
		Value:   value,
		TakenAt: t.time(t.fields["taken_at"]),
		Fold:    t.id(t.fields["fold"]),
		Term:    t.id(t.fields["term"]),
	}
}

func warnUndated(s *summarizer, scores []history.Score) {
	undated := 0
	for _, score := range scores {
		if score.TakenAt.IsZero() {
			undated++
		}
	}
	if undated > 0 && undated < len(scores) {
		s.warn("%d of %d tests have no taken_at, so they see all of their student's interactions", undated, len(scores))
	}
}

// testID tells one test of a student from their others.
type testID struct {
	student string
	at      time.Time
}

type scoreReader struct {
	value      valueReader
	duplicates string
	scores     []history.Score
	places     []message.Private // the file and line of each score
	cells      *scoreCells
	rows       map[history.Score]bool // the scores so far, to find an exact repeat
	tests      map[testID]int         // the index of each test's score
	students   map[string]int         // the index of each student's first score

	// sameDay counts the scores that were kept although their student has another on that date.
	sameDay      int
	firstSameDay message.Private
}

func (r *scoreReader) read(t *boundTable) error {
	student := t.fields["student"]
	for t.next() {
		switch {
		case t.Text(student.col) == "":
			t.drop("no student")
		case t.isTotal(student):
			t.drop(rowOfTotals)
		default:
			r.readRow(t)
		}
	}
	return nil
}

func (r *scoreReader) readRow(t *boundTable) {
	value := r.value(t, t.fields["score"])
	if math.IsNaN(value) {
		t.drop("no score")
		return
	}
	score := t.score(value)
	if t.err != nil {
		return
	}
	r.cells.addCell(t, t.fields["score"], "", value)
	t.fail(r.checkFold(t, score))
	t.fail(r.add(t, score))
}

func (r *scoreReader) checkFold(t *boundTable, score history.Score) error {
	if len(r.scores) > 0 && (score.Fold == "") != (r.scores[0].Fold == "") {
		return fmt.Errorf("%s: fold is %q here but %q at %s; give every score a fold, or none",
			t.here(), score.Fold, r.scores[0].Fold, r.places[0])
	}
	if i, ok := r.students[score.Student]; ok && r.scores[i].Fold != score.Fold {
		return t.Errorf(t.fields["fold"].col, "differs from fold %q of student %q at %s; "+
			"keep a student in one fold, or turn the column off with data.columns.fold: \"\"",
			r.scores[i].Fold, score.Student, r.places[i])
	}
	return nil
}

// add keeps a score, or if an earlier row has one for the same test, does what data.duplicates says.
func (r *scoreReader) add(t *boundTable, score history.Score) error {
	key := testID{score.Student, score.TakenAt}
	i, repeated := r.tests[key]
	switch {
	case !repeated:
		r.tests[key] = len(r.scores)
	case r.duplicates == keepAll: // both are kept
	case r.rows[score] && r.duplicates == "":
		t.drop(repeatedRow)
		return nil
	case r.duplicates == "" && t.Midnight(score.TakenAt):
		r.sameDay++
		if r.sameDay == 1 {
			r.firstSameDay = r.places[i] + " and " + t.here()
		}
	case r.duplicates == "":
		return t.Errorf(t.fields["score"].col, "is a second score for one test of student %q, who has %s at %s; "+
			"tell the tests apart with taken_at, or set data.duplicates to first, last, highest or all",
			score.Student, table.FormatNumber(r.scores[i].Value), r.places[i])
	default:
		t.drop("another score for one test; the " + r.duplicates + " is kept")
		if replaces(r.duplicates, r.scores[i].Value, score.Value) {
			r.scores[i] = score
		}
		return nil
	}
	if _, ok := r.students[score.Student]; !ok {
		r.students[score.Student] = len(r.scores)
	}
	r.rows[score] = true
	r.scores = append(r.scores, score)
	r.places = append(r.places, t.here())
	return nil
}
