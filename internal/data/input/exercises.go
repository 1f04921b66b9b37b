package input

import (
	"context"
	"fmt"
	"reflect"
	"time"

	"github.com/edscore-go/edscore/internal/data/history"
	"github.com/edscore-go/edscore/internal/message"
)

// exercise is a row of the exercises table.
type exercise struct {
	answer, part string
	limit        time.Duration
	hasLimit     bool
	// number is the answer as a number, or NaN.
	number float64
	// described has its wording and its features.
	described history.Exercise
	// tried counts the responses that it has marked, and matched those that were right.
	tried, matched int
}

// sameAs compares all but the parts, since a table may have a row for each.
func (e *exercise) sameAs(other *exercise) bool {
	return e.answer == other.answer &&
		e.limit == other.limit && e.hasLimit == other.hasLimit &&
		reflect.DeepEqual(e.described, other.described)
}

// answerKey is the exercises table.
type answerKey struct {
	exercises map[string]*exercise
	has       map[string]bool // by role
	// places has the file and line of each exercise.
	places map[string]message.Private
}

func exerciseSchema(d Data) schema {
	sch := schema{
		roles:        exerciseRoles,
		need:         [][]string{{"exercise"}},
		lenient:      true,
		needIfMapped: []string{"correct_answer", "wording"},
		defaults:     map[string]Column{"exercise": {Column: "question_id"}},
		extra:        sortedKeys(d.ExerciseFeatures),
	}
	if len(sch.extra) == 0 {
		sch.need = append(sch.need, []string{"correct_answer", "part", "time_limit", "wording"})
	}
	return sch
}

// ReadExercises returns what d.Exercises says of each exercise, in order of id. [ReadLog] gives the table's warnings.
func ReadExercises(ctx context.Context, d Data) (exercises []history.Exercise, err error) {
	key, err := readExercises(d, newSummarizer(ctx))
	for _, id := range sortedKeys(key.exercises) {
		e := key.exercises[id]
		e.described.ID = id
		e.described.Parts = history.SplitParts(e.part)
		exercises = append(exercises, e.described)
	}
	return exercises, err
}

// readExercises reads d.Exercises, if there are any. Its warnings go to the log's summary.
func readExercises(d Data, log *summarizer) (answerKey, error) {
	key := answerKey{
		exercises: map[string]*exercise{},
		has:       map[string]bool{},
		places:    map[string]message.Private{},
	}
	s := newSummarizer(log.ctx)
	d = d.For("exercises")
	d.Where = d.Tables["exercises"].Where // the shared data.where is for the log, whose rows all need their key
	err := readTables(d, d.Exercises, exerciseSchema(d), s, func(t *boundTable) error { return key.read(d, t) })
	if err != nil {
		return key, err
	}
	if len(d.Exercises) > 0 && len(key.exercises) == 0 {
		return key, noRows(s.finish(), d.Exercises, "exercises")
	}
	err = s.checkUnits()
	for _, warning := range s.Concerns() {
		log.warn("%s", warning)
	}
	for _, t := range s.tallies {
		if t.role != unused && t.role != "exercise" {
			t.name = fmt.Sprintf("%s (exercises)", t.name)
			log.tallies = append(log.tallies, t)
		}
	}
	return key, err
}

func (key answerKey) read(d Data, t *boundTable) error {
	for role, f := range t.fields {
		if f.present() {
			key.has[role] = true
		}
	}
	answer := t.fields["correct_answer"]
	for t.next() {
		t.hold(t.Text(t.fields["exercise"].col), t.Text(t.fields["wording"].col))
		id := t.id(t.fields["exercise"])
		if id == "" {
			t.drop("no exercise")
			continue
		}
		e := &exercise{answer: t.id(answer), number: t.Quantity(answer.col), part: t.parts(t.fields["part"])}
		t.fields["part"].tally.addName(history.ShowParts(e.part))
		e.described = describeExercise(d, t)
		e.limit, e.hasLimit = t.duration(t.fields["time_limit"])
		earlier, repeated := key.exercises[id]
		switch {
		case !repeated:
			key.exercises[id] = e
			key.places[id] = t.here()
		case earlier.sameAs(e) && earlier.part == e.part:
			t.drop(repeatedRow)
		case earlier.sameAs(e):
			earlier.part = history.JoinParts(append(history.SplitParts(earlier.part), history.SplitParts(e.part)...))
		default:
			t.fail(t.Errorf(t.fields["exercise"].col,
				"is described differently at %s; keep one of the rows", key.places[id]))
		}
	}
	return nil
}

// describeExercise reads the wording and the features of the current row.
func describeExercise(d Data, t *boundTable) history.Exercise {
	e := history.Exercise{Wording: t.Text(t.fields["wording"].col)}
	t.fields["wording"].tally.addText(e.Wording)
	if len(t.extra) > 0 {
		e.Categories = map[string]string{}
		e.Numbers = map[string]float64{}
		t.readFeatures(d.ExerciseFeatures, sortedKeys(d.ExerciseFeatures), e.Categories, e.Numbers)
	}
	return e
}
