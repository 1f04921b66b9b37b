package input

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/edscore-go/edscore/evaluate/heldout"
	"github.com/edscore-go/edscore/internal/eval/metrics"
	"github.com/edscore-go/edscore/internal/message"
)

// Answer is a row of a table of written answers. A score is a number in its shortest
// spelling or a named label, and is empty if it is missing.
type Answer struct {
	ID, Item, Text, Question, Student, Score, SecondScore string
	// Groups has the row's group in each column of groups.
	Groups []heldout.Group
	// Markup is the table's data.markup. The texts are as the file has them.
	Markup string
	// Criterion names the column that Score is from, if there are several. The row then gives an Answer for each.
	Criterion string
	// References has a text for each column of references.
	References []string
	// Kept has the cells that [StreamAnswers] was asked for.
	Kept Kept
}

// ReadAnswers reads the scored answers to the items of d.Items, or to all items. It takes the settings of
// data.train, unless [Data.For] has chosen another table's.
func ReadAnswers(ctx context.Context, d Data, paths []string) ([]Answer, Summary, error) {
	if len(paths) == 0 {
		return nil, Summary{}, errors.New("data.train: not set; give the file of scored answers")
	}
	d = d.For("train")
	sch := schema{
		roles:        answerRoles,
		need:         [][]string{{"text"}, {"score"}},
		needIfMapped: []string{"item", "question", "reference", "score"},
	}
	if len(d.Items) > 0 {
		sch.need = append(sch.need, []string{"item"})
	}
	var err error
	if sch.marks, err = readMarks(ctx, d, paths); err != nil {
		return nil, Summary{}, err
	}
	s := newSummarizer(ctx)
	r := newAnswerReader(d)
	if err := readTables(d, paths, sch, s, r.read); err != nil {
		return nil, Summary{}, err
	}
	if err := r.checkWhole(s); err != nil {
		return nil, Summary{}, err
	}
	if sch.marks.hasAny() && s.Read == 0 {
		return nil, Summary{}, fmt.Errorf("%s: a Grades report has no answers; "+
			"list the quiz's Responses report with it", paths[0])
	}
	if len(r.answers) == 0 {
		return nil, Summary{}, noRows(s.finish(), paths, "scored answers")
	}
	return r.answers, s.finish(), nil
}

// answer reads the current row's answer, without its student and its scores.
func (t *boundTable) answer() Answer {
	f := t.fields
	a := Answer{
		ID:       t.id(f["id"]),
		Item:     t.id(f["item"]),
		Groups:   t.groups(),
		Text:     strings.Clone(f["text"].tally.addText(t.text(f["text"]))),
		Markup:   t.markup,
		Question: f["question"].tally.addName(t.text(f["question"])),
	}
	for _, reference := range t.lists["reference"] {
		a.References = append(a.References, reference.tally.addName(t.text(reference)))
	}
	if a.ID == "" {
		a.ID = strconv.Itoa(t.summary.Read)
	}
	return a
}

// groups names a group's column only if there are several.
func (t *boundTable) groups() (groups []heldout.Group) {
	for _, f := range t.lists["group"] {
		group := heldout.Group{Value: t.id(f)}
		if len(t.lists["group"]) > 1 {
			group.Column = t.Header[f.col]
		}
		if group.Value != "" {
			groups = append(groups, group)
		}
	}
	return groups
}

// answerID is what two rows share if they score the same answer.
type answerID struct{ id, item, criterion, text string }

type answerReader struct {
	data    Data
	items   itemFilter
	answers []Answer
	// places has the file and line of each of the answers, and indexes the position of each among them.
	places  []message.Private
	indexes map[answerID]int
	// kinds has, by item, whether its scores are numbers or labels.
	kinds map[string]scoreKind
	cells *scoreCells
}

func newAnswerReader(d Data) *answerReader {
	d, _ = d.cutPatterns()
	return &answerReader{
		data:    d,
		items:   newItemFilter(d.Items),
		indexes: map[answerID]int{},
		kinds:   map[string]scoreKind{},
		cells:   newScoreCells(),
	}
}

func (r *answerReader) read(t *boundTable) error {
	r.warnOfAbsentColumns(t)
	item := t.fields["item"]
	for t.next() {
		switch {
		case t.isTotal(t.fields["id"]), t.isTotal(t.fields["student"]):
			t.drop(rowOfTotals)
		case item.present() && t.Text(item.col) == "":
			t.drop("no item")
		case !r.items.allows(t):
			t.drop(otherItem)
		default:
			r.readRow(t)
		}
	}
	return nil
}

func (r *answerReader) warnOfAbsentColumns(t *boundTable) {
	for _, role := range []string{"id", "second_score", "group", "student"} {
		mapped := r.data.Columns[role]
		switch {
		case mapped.Column != "" && !t.fields[role].present():
			t.summary.warn("%s has no column %q, so its answers have no %s", t.name(), mapped.Column, role)
		case role == "second_score" && len(t.lists[role]) < len(mapped.Columns):
			t.summary.warn("%s lacks some of the columns %q, so its answers have no %s", t.name(), mapped.Columns, role)
		}
	}
}

// readRow adds the current row's answer once for each score that it has.
func (r *answerReader) readRow(t *boundTable) {
	item, _ := t.ID(t.fields["item"].col) // an error is reported when the answer is read
	r.items.markSeen(item)
	criteria := r.data.Columns["score"].Columns
	firsts := t.lists["score"]
	seconds := t.lists["second_score"]
	var a Answer
	scored := false
	for i, first := range firsts {
		score := t.label(first)
		if score == "" {
			continue
		}
		if !scored {
			scored = true
			a = t.answer()
			student := t.fields["student"]
			a.Student = student.tally.addName(t.Text(student.col))
		}
		second := absentField
		if len(seconds) == len(firsts) {
			second = seconds[i]
		}
		if len(criteria) > 0 {
			a.Criterion = criteria[i]
		}
		a.Score = score
		a.SecondScore = t.label(second)
		name := metrics.CriterionName(a.Item, a.Criterion)
		t.fail(r.noteScore(t, name, a.Score, first))
		t.fail(r.noteScore(t, name, a.SecondScore, second))
		t.fail(r.add(t, a, first))
	}
	if !scored {
		t.drop("no score")
	}
	if !t.isDropped() {
		t.summary.Used++
	}
}

// noteScore records one of an item's scores. It refuses a word among numbers, which would turn them all into labels.
func (r *answerReader) noteScore(t *boundTable, item, score string, f field) error {
	if score == "" {
		return nil
	}
	if x, ok := parseFinite(score); ok {
		r.cells.addCell(t, f, item, x)
	}
	kind := r.kinds[item]
	err := kind.add(t, f, score, "other scores of its item")
	r.kinds[item] = kind
	return err
}

// add keeps an answer, or if an earlier row has scored it, does what data.duplicates says.
func (r *answerReader) add(t *boundTable, a Answer, score field) error {
	id := answerID{id: a.ID, item: a.Item, criterion: a.Criterion, text: a.Text}
	i, repeated := r.indexes[id]
	keep := r.data.Duplicates
	if !repeated || keep == keepAll {
		r.indexes[id] = len(r.answers)
		r.answers = append(r.answers, a)
		r.places = append(r.places, t.here())
		return nil
	}
	earlier := r.answers[i].Score
	if earlier == a.Score {
		t.drop(repeatedRow)
		return nil
	}
	earlierValue, _ := parseFinite(earlier)
	value, isNumber := parseFinite(a.Score)
	if keep == "" || (keep == keepHighest && !isNumber) {
		return t.Errorf(score.col, "is a second score for answer %q, which has %q at %s; "+
			"put it in a second_score column, or set data.duplicates to first, last, all or, for numbers, highest",
			a.ID, earlier, r.places[i])
	}
	t.drop("another score for one answer; the " + keep + " is kept")
	if replaces(keep, earlierValue, value) {
		r.answers[i] = a
	}
	return nil
}

// checkWhole looks for the faults that no single row shows.
func (r *answerReader) checkWhole(s *summarizer) error {
	if unseen := r.items.unseen(); len(unseen) > 0 {
		s.warn("data.items lists %q, which no row has", unseen)
	}
	hasText := func(a Answer) bool { return a.Text != "" }
	if len(r.answers) > 1 && !slices.ContainsFunc(r.answers, hasText) {
		return fmt.Errorf("%s: the text of every answer is empty; name the right column with data.columns.text",
			s.Files[0])
	}
	if err := r.checkSpellings(); err != nil {
		return err
	}
	return r.cells.check(r.data)
}

// checkSpellings refuses two of an item's labels that differ only in case.
func (r *answerReader) checkSpellings() error {
	type itemLabel struct{ item, label string }
	firstWith := map[itemLabel]int{}
	for i, a := range r.answers {
		key := itemLabel{a.Item, strings.ToLower(a.Score)}
		first, seen := firstWith[key]
		if !seen {
			firstWith[key] = i
			continue
		}
		if r.answers[first].Score != a.Score {
			return fmt.Errorf("%s: the score %q differs only in case from %q at %s; spell each label one way",
				r.places[i], a.Score, r.answers[first].Score, r.places[first])
		}
	}
	return nil
}
