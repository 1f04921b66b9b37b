package input

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/edscore-go/edscore/internal/message"
)

const (
	// If leastMarked responses are all wrong, the key and the log must be coded differently.
	leastMarked = 30
	// If leastTried responses to one exercise are all wrong, its key is worth a warning.
	leastTried = 20
)

// marker marks responses by their right answers, and notices when the two are coded differently.
type marker struct {
	marked, matched int
	// example describes the first response that was marked.
	example message.Private
}

// ownKey is the key of a row that holds its own right answer.
func (t *boundTable) ownKey(answer field) *exercise {
	return &exercise{answer: t.rawID(answer), number: t.Quantity(answer.col)}
}

// mark sets the credit of the current row, if it has none. A response that stands for "unknown" is left unmarked.
func (m *marker) mark(t *boundTable, response field, x *logRow, e *exercise) {
	if x.Correct != nil || x.Response == "" || e.answer == "" {
		return
	}
	right := strings.EqualFold(x.Response, e.answer)
	if !right && !math.IsNaN(e.number) {
		right = t.Quantity(response.col) == e.number
	}
	if !right && t.Unanswered(response.col) {
		return
	}
	if m.marked == 0 {
		m.example = message.Private(fmt.Sprintf("%.40q against %.40q at %s", x.Response, e.answer, t.here()))
	}
	m.marked++
	e.tried++
	x.setCredit(0)
	if right {
		m.matched++
		e.matched++
		x.setCredit(1)
	}
}

func (m *marker) checkWhole(s *summarizer, key answerKey) error {
	const advice = "if they are coded differently, " +
		"translate one with data.recode.correct_answer or data.recode.response"
	switch {
	case m.matched == 0 && m.marked >= leastMarked:
		return fmt.Errorf("%s: no response matches the key in %d rows, such as %s; %s",
			s.Files[0], m.marked, m.example, advice)
	case m.matched == 0 && m.marked > 0:
		s.warn("no response matches the key, such as %s; %s", m.example, advice)
		return nil
	}
	neverRight := slices.DeleteFunc(sortedKeys(key.exercises), func(id string) bool {
		return key.exercises[id].tried < leastTried || key.exercises[id].matched > 0
	})
	if len(neverRight) > 0 {
		s.warn("%d exercises have %d or more responses of which none matches the key, such as %q; %s",
			len(neverRight), leastTried, neverRight[0], advice)
	}
	return nil
}
