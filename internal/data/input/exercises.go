package input

import (
	"fmt"
	"time"
)

// exercise is a row of the exercises table.
type exercise struct {
	answer, part string
	limit        time.Duration
	limited      bool
}

// answerKey is the exercises table.
type answerKey struct {
	exercises map[string]*exercise
	has       map[string]bool // by role
}

var exerciseLayout = layout{
	roles:    exerciseRoles,
	need:     [][]string{{"exercise"}, {"correct_answer", "part", "time_limit"}},
	lenient:  true,
	insist:   []string{"correct_answer"},
	defaults: map[string]Column{"exercise": {Column: "question_id"}},
}

// readExercises reads d.Exercises, if there are any. Its warnings go to the log's summary.
func readExercises(d Data, log *summarizer) (answerKey, error) {
	key := answerKey{exercises: map[string]*exercise{}, has: map[string]bool{}}
	s := newSummarizer()
	lines := map[string]string{}
	err := readTables(d, d.Exercises, exerciseLayout, s, func(t *sheet) error {
		for role, f := range t.fields {
			key.has[role] = key.has[role] || f.present()
		}
		for t.next() {
			id := t.id(t.fields["exercise"])
			e := &exercise{answer: t.id(t.fields["correct_answer"]), part: t.id(t.fields["part"])}
			e.limit, e.limited = t.duration(t.fields["time_limit"])
			if old, ok := key.exercises[id]; ok && *old != *e && t.err == nil {
				return t.Errorf(t.fields["exercise"].col, "is described differently at %s; keep one of the rows", lines[id])
			}
			if id != "" {
				key.exercises[id], lines[id] = e, t.Place(t.Line())
			}
		}
		return nil
	})
	if err != nil {
		return key, err
	}
	if len(d.Exercises) > 0 && len(key.exercises) == 0 {
		return key, noRows(s.finish(), d.Exercises, "exercises")
	}
	err = s.checkUnits()
	for _, warning := range s.Warnings {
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
