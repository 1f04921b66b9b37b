package answers

import (
	"cmp"
	"strings"

	"github.com/edscore-go/edscore/evaluate/heldout"
	"github.com/edscore-go/edscore/internal/method"
	"github.com/edscore-go/edscore/internal/serving"
)

// leastChance is the chance of being right below which an answer is reviewed, whatever the share to review.
const leastChance = 0.5

// isUnsure reports whether a choice is too doubtful to stand without a person. threshold is the least confidence that
// training allowed. The caller's own threshold replaces both that and [leastChance].
func (m *Model) isUnsure(s method.Scale, c method.Choice, threshold float64) bool {
	if m.reviewBelow != nil {
		return c.P[c.Level] < *m.reviewBelow
	}
	return c.P[c.Level] < threshold || s.Target().ChanceOfRight(c) < leastChance
}

// HoldItem holds the named item. For a question that the model wasn't trained on, it holds all such questions.
func (m *Model) HoldItem(name string) {
	if it := cmp.Or(m.Find(name), m.NewItem); it != nil {
		it.Held = true
	}
}

// HoldAll holds every item but those that were kept from an earlier model.
func (m *Model) HoldAll() {
	for _, it := range m.withNewItem() {
		it.Held = it.Held || it.Input == nil
	}
}

// FlagHeld sends for review each case that the model scored earlier, if its item has since been held.
func (m *Model) FlagHeld(cases []heldout.Case) {
	for _, c := range cases {
		p := c.Model()
		it := cmp.Or(m.Find(c.Target), m.NewItem)
		if it != nil && it.Held && p.Level != "" && !strings.HasSuffix(p.Note, heldNote) {
			p.Review = true
			p.Note = withNote(p.Note, heldNote)
			c.By[heldout.Model] = p
		}
	}
}

const heldNote = "the model's test didn't show that it can score this question alone"

// doubt sends a score for review because it is too likely to be wrong.
func doubt(s *Score) { Flag(s, ReasonLowConfidence, "the model is not sure enough of this score") }

// Flag sends a score for review, unless it has that reason already.
func Flag(s *Score, reason Reasons, note string) {
	if s.Reasons.Has(reason) {
		return
	}
	s.Note = withNote(s.Note, note)
	s.Reasons |= reason
	s.Review = true
}

func withNote(notes, note string) string {
	if notes == "" {
		return note
	}
	return notes + serving.NoteSeparator + note
}
