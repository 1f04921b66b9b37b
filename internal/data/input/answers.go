package input

import (
	"errors"
	"fmt"
	"iter"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/edscore-go/edscore/internal/eval/metrics"
)

// Answer is a row of a table of written answers. A score is a number in its shortest
// spelling or a named label, and is empty if it is missing.
type Answer struct {
	ID, Item, Text, Question, Group, Student, Score, SecondScore string
	// Criterion names the column that Score is from, if there are several. The row then gives an Answer for each.
	Criterion string
	// References has a text for each column of references.
	References []string
	// Kept has the cells that [StreamAnswers] was asked for.
	Kept Kept
}

// ReadAnswers reads the scored answers to the items of d.Items, or to all items. It takes the settings of
// data.train, unless [Data.For] has chosen another table's.
func ReadAnswers(d Data, paths []string) ([]Answer, Summary, error) {
	if len(paths) == 0 {
		return nil, Summary{}, errors.New("data.train: not set; give the file of scored answers")
	}
	d = d.For("train")
	s := newSummarizer()
	r := answerReader{data: d, items: newItemFilter(d.Items), seen: map[[4]string]int{}, scales: map[string]scale{}, cells: newScoreCells()}
	l := layout{roles: answerRoles, need: [][]string{{"text"}, {"score"}}, insist: []string{"item", "question", "reference", "score"}}
	if len(d.Items) > 0 {
		l.need = append(l.need, []string{"item"})
	}
	r.data, _ = d.cutPatterns()
	if d.Format == moodle {
		marks, err := readMarks(d, paths)
		if err != nil {
			return nil, Summary{}, err
		}
		l.marks = marks
	}
	if err := readTables(d, paths, l, s, r.read); err != nil {
		return nil, Summary{}, err
	}
	if err := r.review(s); err != nil {
		return nil, Summary{}, err
	}
	if len(l.marks) > 0 && s.Read == 0 {
		return nil, Summary{}, fmt.Errorf("%s: a Grades report has no answers; "+
			"list the quiz's Responses report with it", paths[0])
	}
	if len(r.answers) == 0 {
		return nil, Summary{}, noRows(s.finish(), paths, "scored answers")
	}
	return r.answers, s.finish(), nil
}

// StreamAnswers streams every row of paths, whatever its item, in flat memory. Only the text
// column is needed. A row without an id gets its number, counting from 1. An error is the
// last thing yielded. The mapped columns of the needed roles, such as "question", must exist.
// A row of a pipe is yielded as soon as its line is complete.
func StreamAnswers(d Data, paths []string, kept Kept, needed ...string) iter.Seq2[Answer, error] {
	return func(yield func(Answer, error) bool) {
		stopped := errors.New("stopped")
		l := layout{roles: answerRoles, need: [][]string{{"text"}}, lenient: true, insist: needed, prompt: true}
		l.extra = slices.Concat(kept.Texts, kept.Scores)
		s := newSummarizer()
		s.forget = true
		err := readTables(d, paths, l, s, func(t *sheet) error {
			for t.next() {
				a := t.answer()
				a.Kept = t.kept(kept)
				// Scoring doesn't read these, so a bad one is no reason to stop.
				a.Score, _ = t.Label(t.fields["score"].col)
				a.SecondScore, _ = t.Label(t.fields["second_score"].col)
				if t.err == nil && !yield(a, nil) {
					return stopped
				}
			}
			return nil
		})
		if err != nil && !errors.Is(err, stopped) {
			yield(Answer{}, err)
		}
	}
}

// answer reads all but the scores.
func (t *sheet) answer() Answer {
	f := t.fields
	a := Answer{
		ID: t.id(f["id"]), Item: t.id(f["item"]), Group: t.jointGroup(), Text: strings.Clone(t.text(f["text"])),
		Question: f["question"].tally.addName(t.words(f["question"])),
	}
	for _, reference := range t.lists["reference"] {
		a.References = append(a.References, reference.tally.addName(t.words(reference)))
	}
	if a.ID == "" {
		a.ID = strconv.Itoa(t.summary.Read)
	}
	return a
}

// itemFilter holds data.items, and whether each has been met.
type itemFilter map[string]bool

func newItemFilter(items []string) itemFilter {
	filter := itemFilter{}
	for _, item := range items {
		item = strings.TrimSpace(item)
		if whole, ok := strings.CutSuffix(item, ".0"); ok && strings.Trim(whole, "0123456789") == "" {
			item = whole
		}
		filter[item] = false
	}
	return filter
}

// rejects says whether the current row has an item that wasn't asked for, and then drops it.
func (filter itemFilter) rejects(t *sheet) bool {
	if len(filter) == 0 || !t.fields["item"].present() {
		return false
	}
	item, _ := t.ID(t.fields["item"].col)
	met, wanted := filter[item]
	if !wanted {
		t.drop("its item is not in data.items")
	} else if !met {
		filter[strings.Clone(item)] = true
	}
	return !wanted
}

// scale holds the place of an item's first numeric score and of its first named one.
type scale struct{ number, name string }

type answerReader struct {
	data    Data
	items   itemFilter
	answers []Answer
	places  []string
	seen    map[[4]string]int // the index of each id, item, criterion and text
	scales  map[string]scale
	cells   *scoreCells
}

func (r *answerReader) read(t *sheet) error {
	for _, role := range []string{"id", "second_score", "group", "student"} {
		mapped := r.data.Columns[role]
		if name := mapped.Column; name != "" && !t.fields[role].present() {
			t.summary.warn("%s has no column %q, so its answers have no %s", t.Name, name, role)
		} else if role == "second_score" && len(t.lists[role]) < len(mapped.Columns) {
			t.summary.warn("%s lacks some of the columns %q, so its answers have no %s", t.Name, mapped.Columns, role)
		}
	}
	for t.next() {
		if item := t.fields["item"]; t.isTotal(t.fields["id"]) || t.isTotal(t.fields["student"]) {
			t.drop("a row of totals")
		} else if item.present() && t.Text(item.col) == "" {
			t.drop("no item")
		} else if r.items.rejects(t) {
			continue
		} else if !r.readScores(t) {
			t.drop("no score")
		} else if t.lastDropped != t.summary.Read { // a repeat is dropped as its scores are read
			t.summary.Used++
		}
	}
	return nil
}

// readScores adds the current row's answer for each score that it has, and reports whether there was any.
func (r *answerReader) readScores(t *sheet) (found bool) {
	var a Answer
	criteria, seconds := r.data.Columns["score"].Columns, t.lists["second_score"]
	for i, first := range t.lists["score"] {
		score := t.label(first)
		if score == "" {
			continue
		}
		if !found {
			a, found = t.answer(), true
			a.Student = t.fields["student"].tally.addName(t.Text(t.fields["student"].col))
		}
		second := field{col: -1}
		if len(seconds) == len(t.lists["score"]) {
			second = seconds[i]
		}
		if len(criteria) > 0 {
			a.Criterion = criteria[i]
		}
		a.Score, a.SecondScore = score, t.label(second)
		item := metrics.CriterionName(a.Item, a.Criterion)
		t.fail(r.checkScale(t, item, a.Score, first))
		t.fail(r.checkScale(t, item, a.SecondScore, second))
		t.fail(r.add(t, a, first))
	}
	return found
}

func numeric(label string) (float64, bool) {
	f, err := strconv.ParseFloat(label, 64)
	return f, err == nil && !math.IsInf(f, 0) && !math.IsNaN(f)
}

// checkScale refuses a word among an item's numbers, which would turn them all into names.
func (r *answerReader) checkScale(t *sheet, item, label string, f field) error {
	if label == "" {
		return nil
	}
	if x, ok := numeric(label); ok {
		r.cells.addCell(t, f, item, x)
	}
	s := r.scales[item]
	err := s.add(t, f, label, "other scores of its item")
	r.scales[item] = s
	return err
}

// add notes a score in the current row, and fails once there have been both numbers and names.
func (s *scale) add(t *sheet, f field, label, others string) error {
	first := &s.name
	if _, ok := numeric(label); ok {
		first = &s.number
	}
	if *first == "" {
		*first = fmt.Sprintf("%s: %s %.40q", t.Place(t.Line()), t.Header[f.col], label)
	}
	if s.name != "" && s.number != "" {
		return fmt.Errorf("%s is not a number, unlike %s (%s); correct it, or list it in data.missing to skip it", s.name, others, s.number)
	}
	return nil
}

func (r *answerReader) add(t *sheet, a Answer, score field) error {
	key := [4]string{a.ID, a.Item, a.Criterion, a.Text}
	i, repeated := r.seen[key]
	if !repeated || r.data.Duplicates == "all" {
		r.seen[key] = len(r.answers)
		r.answers, r.places = append(r.answers, a), append(r.places, t.Place(t.Line()))
		return nil
	}
	old, _ := numeric(r.answers[i].Score)
	now, isNumber := numeric(a.Score)
	switch keep := r.data.Duplicates; {
	case r.answers[i].Score == a.Score:
		t.drop("repeats an earlier row")
	case keep == "", keep == "highest" && !isNumber:
		return t.Errorf(score.col, "is a second score for answer %q, which has %q at %s; put it in a second_score column, or set data.duplicates to first, last, all or, for numbers, highest",
			a.ID, r.answers[i].Score, r.places[i])
	default:
		t.drop("another score for one answer; the " + keep + " is kept")
		if keep == "last" || keep == "highest" && now > old {
			r.answers[i] = a
		}
	}
	return nil
}

// review looks for what no single row shows.
func (r *answerReader) review(s *summarizer) error {
	var absent []string
	for item, met := range r.items {
		if !met {
			absent = append(absent, item)
		}
	}
	if slices.Sort(absent); len(absent) > 0 {
		s.warn("data.items lists %q, which no row has", absent)
	}
	if len(r.answers) > 1 && !slices.ContainsFunc(r.answers, func(a Answer) bool { return a.Text != "" }) {
		return fmt.Errorf("%s: the text of every answer is empty; name the right column with data.columns.text", s.Files[0])
	}
	first := map[[2]string]int{}
	for i, a := range r.answers {
		key := [2]string{a.Item, strings.ToLower(a.Score)}
		if j, ok := first[key]; !ok {
			first[key] = i
		} else if r.answers[j].Score != a.Score {
			return fmt.Errorf("%s: the score %q differs only in case from %q at %s; spell each label one way", r.places[i], a.Score, r.answers[j].Score, r.places[j])
		}
	}
	return r.cells.check(r.data)
}
