package input

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"
)

const (
	// leastMarked responses are too many to be all wrong.
	leastMarked = 30
	// leastTried responses to one exercise are seldom all wrong.
	leastTried = 20
)

// marker marks responses by their right answers, and notices when the two are coded differently.
type marker struct {
	marked, matched int
	// example describes the first response that was marked.
	example string
}

// ownKey is the key of a row that holds its own right answer.
func (t *sheet) ownKey(answer field) *exercise {
	return &exercise{answer: t.uncounted(answer), number: t.Quantity(answer.col)}
}

// mark sets the credit of the current row, if it has none and has a response that doesn't stand for "unknown".
func (m *marker) mark(t *sheet, response field, x *logRow, e *exercise) {
	if x.Correct != nil || x.Response == "" || e.answer == "" {
		return
	}
	right := strings.EqualFold(x.Response, e.answer) || !math.IsNaN(e.number) && t.Quantity(response.col) == e.number
	if !right && t.Unanswered(response.col) {
		return
	}
	if m.marked == 0 {
		m.example = fmt.Sprintf("%.40q against %.40q at %s", x.Response, e.answer, t.Place(t.Line()))
	}
	m.marked++
	e.tried++
	x.Correct, x.credit = &x.credit, 0
	if right {
		m.matched++
		e.matched++
		x.credit = 1
	}
}

func (m *marker) review(s *summarizer, key answerKey) error {
	const advice = "if they are coded differently, translate one with data.recode.correct_answer or data.recode.response"
	switch {
	case m.matched == 0 && m.marked >= leastMarked:
		return fmt.Errorf(
			"%s: no response matches the key in %d rows, such as %s; %s",
			s.Files[0],
			m.marked,
			m.example,
			advice,
		)
	case m.matched == 0 && m.marked > 0:
		s.warn("no response matches the key, such as %s; %s", m.example, advice)
		return nil
	}
	neverRight := slices.DeleteFunc(slices.Sorted(maps.Keys(key.exercises)), func(id string) bool {
		return key.exercises[id].tried < leastTried || key.exercises[id].matched > 0
	})
	if len(neverRight) > 0 {
		s.warn("%d exercises have %d or more responses of which none matches the key, such as %q; %s",
			len(neverRight), leastTried, neverRight[0], advice)
	}
	return nil
}
