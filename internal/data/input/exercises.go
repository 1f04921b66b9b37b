package input

import (
	"fmt"
	"time"

	"github.com/edscore-go/edscore/internal/message"
)

// exercise is a row of the exercises table.
type exercise struct {
	answer, part string
	limit        time.Duration
	hasLimit     bool
	// number is the answer as a number, or NaN.
	number float64
	// tried counts the responses that it has marked, and matched those that were right.
	tried, matched int
}

func (e *exercise) sameAs(other *exercise) bool {
	return e.answer == other.answer &&
		e.part == other.part &&
		e.limit == other.limit && e.hasLimit == other.hasLimit
}

// answerKey is the exercises table.
type answerKey struct {
	exercises map[string]*exercise
	has       map[string]bool // by role
	// places has the file and line of each exercise.
	places map[string]message.Private
}

var exerciseSchema = schema{
	roles:        exerciseRoles,
	need:         [][]string{{"exercise"}, {"correct_answer", "part", "time_limit"}},
	lenient:      true,
	needIfMapped: []string{"correct_answer"},
	defaults:     map[string]Column{"exercise": {Column: "question_id"}},
}

// readExercises reads d.Exercises, if there are any. Its warnings go to the log's summary.
func readExercises(d Data, log *summarizer) (answerKey, error) {
	key := answerKey{
		exercises: map[string]*exercise{},
		has:       map[string]bool{},
		places:    map[string]message.Private{},
	}
	s := newSummarizer()
	d = d.For("exercises")
	d.Where = d.Tables["exercises"].Where // the shared data.where is for the log, whose rows all need their key
	err := readTables(d, d.Exercises, exerciseSchema, s, key.read)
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

func (key answerKey) read(t *boundTable) error {
	for role, f := range t.fields {
		if f.present() {
			key.has[role] = true
		}
	}
	answer := t.fields["correct_answer"]
	for t.next() {
		id := t.id(t.fields["exercise"])
		if id == "" {
			t.drop("no exercise")
			continue
		}
		e := &exercise{answer: t.id(answer), number: t.Quantity(answer.col), part: t.id(t.fields["part"])}
		e.limit, e.hasLimit = t.duration(t.fields["time_limit"])
		earlier, repeated := key.exercises[id]
		switch {
		case !repeated:
			key.exercises[id] = e
			key.places[id] = t.here()
		case earlier.sameAs(e):
			t.drop(repeatedRow)
		default:
			t.fail(t.Errorf(t.fields["exercise"].col,
				"is described differently at %s; keep one of the rows", key.places[id]))
		}
	}
	return nil
}
