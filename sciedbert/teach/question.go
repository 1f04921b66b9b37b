package teach

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/edscore-go/edscore/internal/lists"
	"github.com/edscore-go/edscore/internal/method"
	"github.com/edscore-go/edscore/internal/panics"
)

// Answer is what one student wrote.
type Answer struct {
	ID   string `json:"id"`
	Text string `json:"text"`
}

// Mark is a teacher's score for the answer that has an ID. It is a number on the scale, or one of the labels.
type Mark struct {
	ID    string `json:"id"`
	Score string `json:"score"`
}

// Question holds a spec, answers and marks, and learns from them. It is safe for concurrent use.
//
// A change is quick, and is made whole or not at all. The work is done when a result is next asked for.
type Question struct {
	base   *Base
	number uint64

	mu     sync.Mutex
	spec   Spec
	levels method.Scale
	// texts and marks are by the answers' ids.
	texts, marks map[string]string
	// revision counts the changes to the marks.
	revision int
}

// NewQuestion returns one that has no answers.
func (b *Base) NewQuestion(spec Spec) (*Question, error) {
	q := &Question{base: b, number: b.questions.Add(1), texts: map[string]string{}, marks: map[string]string{}}
	if err := q.SetSpec(spec); err != nil {
		return nil, err
	}
	return q, nil
}

// SetSpec changes the wording, the references or the scale. A mark that is not on the new scale is kept, and counts
// again if the scale changes back. Until then its answer is scored like an unmarked one, and is flagged.
func (q *Question) SetSpec(spec Spec) error {
	levels, err := spec.check()
	if err != nil {
		return err
	}
	q.mu.Lock()
	defer q.mu.Unlock()
	q.spec = spec.clone()
	q.levels = levels
	q.base.readings.remove(q.number)
	return nil
}

// Add takes some answers. One replaces an earlier answer with its id, unless that was marked and has another text.
func (q *Question) Add(ctx context.Context, answers ...Answer) error {
	q.mu.Lock()
	defer q.mu.Unlock()
	added := map[string]string{}
	for _, a := range answers {
		if text, isRepeated := added[a.ID]; isRepeated && text != a.Text {
			return invalid("two different answers have the id %.40q", a.ID)
		}
		if err := q.checkAnswer(a); err != nil {
			return err
		}
		added[a.ID] = a.Text
	}
	all := maps.Clone(q.texts)
	maps.Copy(all, added)
	if err := cmp.Or(checkSize(all), ctx.Err()); err != nil {
		return err
	}
	if !maps.Equal(all, q.texts) {
		q.texts = all
		q.base.readings.remove(q.number)
	}
	return nil
}

func checkSize(texts map[string]string) error {
	size := 0
	for id, text := range texts {
		size += len(id) + len(text)
	}
	if len(texts) > mostAnswers || size > mostBytes {
		return invalid("the question would be over its limit of %d answers, or of %d MB", mostAnswers, mostBytes>>20)
	}
	return nil
}

func (q *Question) checkAnswer(a Answer) error {
	if a.ID == "" {
		return invalid("an answer has no id")
	}
	if _, isMarked := q.marks[a.ID]; isMarked && q.texts[a.ID] != a.Text {
		return invalid("the answer %.40q was marked with another text; withdraw its mark first", a.ID)
	}
	return cmp.Or(
		checkText("an id", a.ID, longestID),
		checkText(fmt.Sprintf("the answer %.40q", a.ID), a.Text, longestAnswer),
	)
}

// Mark takes marks for answers that have been added. One replaces any earlier mark of its answer.
func (q *Question) Mark(ctx context.Context, marks ...Mark) error {
	q.mu.Lock()
	defer q.mu.Unlock()
	given := map[string]string{}
	for _, m := range marks {
		if _, isKnown := q.texts[m.ID]; !isKnown {
			return noAnswer(m.ID)
		}
		given[m.ID] = canonical(m.Score)
		if !slices.Contains(q.levels.Levels, given[m.ID]) {
			return invalid(
				"the mark %.40q for %.40q is not one of %.200s",
				m.Score,
				m.ID,
				strings.Join(q.levels.Levels, ", "),
			)
		}
	}
	if err := ctx.Err(); err != nil {
		return err
	}
	maps.Copy(q.marks, given)
	q.revision++
	return nil
}

// Unmark withdraws the marks of some answers. The question is then as if they had never been given.
func (q *Question) Unmark(ids ...string) error {
	q.mu.Lock()
	defer q.mu.Unlock()
	return q.unmark(ids)
}

func (q *Question) unmark(ids []string) error {
	for _, id := range ids {
		if _, isKnown := q.texts[id]; !isKnown {
			return noAnswer(id)
		}
	}
	for _, id := range ids {
		delete(q.marks, id)
	}
	q.revision++
	return nil
}

// Remove withdraws some answers, with their marks. The question is then as if they had never been given.
func (q *Question) Remove(ids ...string) error {
	q.mu.Lock()
	defer q.mu.Unlock()
	if err := q.unmark(ids); err != nil {
		return err
	}
	for _, id := range ids {
		delete(q.texts, id)
	}
	q.base.readings.remove(q.number)
	return nil
}

// answers returns them in order of their ids.
func (q *Question) answers() []Answer {
	return lists.Map(
		slices.Sorted(maps.Keys(q.texts)),
		func(id string) Answer { return Answer{ID: id, Text: q.texts[id]} },
	)
}

// with calls use on what the question has learned, while nothing else can change it.
func with[T any](ctx context.Context, q *Question, use func(*lesson) (T, error)) (_ T, err error) {
	defer panics.Recover(&err)
	q.mu.Lock()
	defer q.mu.Unlock()
	l, err := q.learn(ctx)
	if err := cmp.Or(err, ctx.Err()); err != nil {
		return *new(T), err
	}
	return use(l)
}

// learn brings what the base keeps for the question up to date.
func (q *Question) learn(ctx context.Context) (_ *lesson, err error) {
	r := q.base.readings.get(q.number)
	if r == nil {
		if r, err = q.base.read(ctx, q.spec, q.levels, q.answers()); err != nil {
			return nil, err
		}
		q.base.readings.put(q.number, r, r.bytes())
	}
	if r.latest == nil || r.revision != q.revision {
		if r.latest, err = r.learn(ctx, maps.Clone(q.marks)); err != nil {
			return nil, err
		}
		r.revision = q.revision
	}
	return r.latest, nil
}
