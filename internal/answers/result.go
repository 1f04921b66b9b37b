package answers

import (
	"fmt"
	"strings"

	"github.com/edscore-go/edscore/internal/serving"
)

// Score is a model's judgement of one answer.
type Score struct {
	// Item is the item that the answer was scored as.
	Item string
	// Prediction is a level of the item's scale, or if that is a quantity any number on it. It is empty if the answer could not be scored.
	Prediction string
	// Value is the prediction as a number, or for a label its index in the item's levels.
	Value float64
	// Probabilities has an entry for each of the item's levels, in order.
	Probabilities []Probability
	// Confidence is the calibrated chance that a human would give the predicted level, or for a quantity a score nearest to the same level.
	Confidence float64
	// Review is set if a person should score this answer.
	Review bool
	// Note says in English what is unusual about the answer, if anything is. Reasons says the same to a program.
	Note    string
	Reasons Reasons
	// Criteria has a score for each Criterion of a rubric. The rest of the Score is then their total.
	Criteria  []Score `json:",omitempty"`
	Criterion string  `json:",omitempty"`
}

// Probability is the chance that a human would give a level.
type Probability struct {
	Level string
	P     float64
}

// Reasons is a set of the things that can be unusual about an answer.
type Reasons uint32

// The reasons. Package score describes them. Their values are stored by users, so a new one goes last.
const (
	ReasonEmpty Reasons = 1 << iota
	ReasonUnknownItem
	ReasonSingleLevel
	ReasonRepeatsQuestion
	ReasonUnfamiliar
	ReasonNoContext
	ReasonTooLong
	ReasonNewItem
	ReasonLanguage
	ReasonOffTopic
	ReasonKeywords
	ReasonRepetitive
)

var reasonNames = []string{
	"empty", "unknown_item", "single_level", "repeats_question", "unfamiliar", "no_context", "too_long", "new_item",
	"language", "off_topic", "keywords", "repetitive",
}

// Has reports whether r includes any of the given reasons.
func (r Reasons) Has(reasons Reasons) bool { return r&reasons != 0 }

// String names the reasons, as in "unfamiliar,too_long".
func (r Reasons) String() string { return serving.NameBits(uint32(r), reasonNames) }

// Decide scores an answer whose reading has its logits.
func (m *Model) Decide(a Answer, r Encoded) Score {
	if r.Item == nil {
		return m.unknownItem(a.Item)
	}
	return m.DecideBy(r.Item.Decision, a, r)
}

// DecideBy is [Model.Decide] by another decision than the item's own.
func (m *Model) DecideBy(d Decision, a Answer, r Encoded) Score {
	it := r.Item
	e := NewEvidence(it.NGrams, a.Text, r.Logits)
	c := d.Choose(it.Scale, e)
	var notes serving.Notes[Reasons]
	switch {
	case r.Pieces == 0:
		notes.Add(ReasonEmpty, "the answer is empty")
		if it.Ordered() {
			c.Level, c.Value = 0, it.Value(0)
		}
	case len(it.Levels) == 1:
		notes.Add(ReasonSingleLevel, "every training answer to this item had this score")
	default:
		m.noteJunk(&notes, d, a, r, e, c.Level)
	}
	if it.LacksContext(a) {
		notes.Add(ReasonNoContext, "the model was trained with a question or a reference for each answer, and this one has neither")
	}
	if r.Kept < r.Pieces {
		notes.Add(ReasonTooLong, "the answer is too long: the network read the first %d of its %d word pieces", r.Kept, r.Pieces)
	}
	needsPerson, name := notes.Reasons != 0, it.Name
	if it == m.NewItem {
		name = a.Item
		notes.Add(ReasonNewItem, "the question is new to the model")
	}
	score := Score{
		Item:          name,
		Criterion:     it.Criterion,
		Prediction:    it.Levels[c.Level],
		Value:         c.Value,
		Probabilities: make([]Probability, len(it.Levels)),
		Confidence:    c.P[c.Level],
		Review:        needsPerson || c.P[c.Level] < d.Threshold,
		Note:          notes.Text(),
		Reasons:       notes.Reasons,
	}
	if it.Resolution > 0 {
		score.Prediction = FormatScore(c.Value)
	}
	for i, name := range it.Levels {
		score.Probabilities[i] = Probability{Level: name, P: c.P[i]}
	}
	return score
}

// unknownItem is the score of an answer to an item that the model was not trained on.
func (m *Model) unknownItem(name string) Score {
	var names []string
	for _, it := range m.Items[:min(len(m.Items), 5)] {
		names = append(names, it.Name)
	}
	if len(names) < len(m.Items) {
		names = append(names, "…")
	}
	note := fmt.Sprintf("unknown item %q: the model has %s", name, strings.Join(names, ", "))
	if m.NewItem != nil {
		note += "; give a reference to have it scored as a new question"
	}
	return Score{Item: name, Review: true, Note: note, Reasons: ReasonUnknownItem}
}
