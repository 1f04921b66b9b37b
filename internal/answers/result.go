package answers

import (
	"fmt"
	"strings"

	"github.com/edscore-go/edscore/internal/method"
	"github.com/edscore-go/edscore/internal/serving"
)

// Score is what package score gives as its own, and describes.
type Score struct {
	Item, Prediction  string
	Value, Confidence float64
	Probabilities     []Probability
	Review            bool
	Note              string
	Reasons           Reasons
	Criteria          []Score
	Criterion         string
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
	ReasonLowConfidence
	ReasonNotReady
	ReasonNumber
	ReasonUnit
	ReasonCase
	ReasonNegation
	ReasonOpposite
	ReasonSwap
	ReasonDistress
)

// ReasonsOfItem are the reasons that say nothing of the answer itself.
const ReasonsOfItem = ReasonNewItem | ReasonNotReady

// ReasonsOfMeaning are those for an answer that says the contrary of the answers with credit.
const ReasonsOfMeaning = ReasonNumber | ReasonUnit | ReasonCase | ReasonNegation | ReasonOpposite | ReasonSwap

var reasonNames = []string{
	"empty", "unknown_item", "single_level", "repeats_question", "unfamiliar", "no_context", "too_long", "new_item",
	"language", "off_topic", "keywords", "repetitive", "low_confidence", "not_ready",
	"number", "unit", "case", "negation", "opposite", "swap", "distress",
}

// Has reports whether r includes any of the given reasons.
func (r Reasons) Has(reasons Reasons) bool { return r&reasons != 0 }

// String names the reasons, as in "unfamiliar,too_long".
func (r Reasons) String() string { return serving.NameBits(uint32(r), reasonNames) }

// Settle returns the choice that stands for an answer: that of a mark if it has one, the lowest level if it is empty,
// and otherwise the given one.
func (it *Item) Settle(choice method.Choice, marks Marks, encoded Encoded) method.Choice {
	if mark, isMarked := marks[encoded.MarkKey]; isMarked {
		return mark.overrule(it.Scale, choice)
	}
	if encoded.Pieces == 0 && it.Ordered() {
		choice.Level = 0
		choice.Value = it.Value(0)
	}
	return choice
}

// Spell returns the score that a choice stands for.
func (it *Item) Spell(choice method.Choice) string {
	if it.Resolution > 0 {
		return method.FormatScore(choice.Value)
	}
	return it.Levels[choice.Level]
}

// Decide scores an answer that is [Plain], and whose evidence has been filled in.
func (m *Model) Decide(a Answer, encoded Encoded) Score {
	if it := encoded.Item; it != nil {
		return m.Judge(a, encoded, it.Choose(it.Scale, encoded.Evidence))
	}
	score := m.unknownItem(a.Item)
	encoded.flagDistress(&score)
	return score
}

// DistressNote is that of [ReasonDistress]. It comes before any other.
const DistressNote = "the student may be in distress, so a person should read this soon"

func (e Encoded) flagDistress(s *Score) {
	if e.disclosesHarm {
		s.Note = strings.TrimSuffix(DistressNote+serving.NoteSeparator+s.Note, serving.NoteSeparator)
		s.Reasons |= ReasonDistress
		s.Review = true
	}
}

// Judge is [Model.Decide] for an answer that has an item, given what its methods chose.
func (m *Model) Judge(a Answer, encoded Encoded, choice method.Choice) Score {
	it := encoded.Item
	choice = it.Settle(choice, it.Marks, encoded)
	_, isMarked := it.Marks[encoded.MarkKey]
	a.Text = encoded.Text
	notes := m.note(a, encoded.Sequence, choice.Level)
	if it.Credit(choice.Level) > 0 && !isMarked {
		it.noteMeaning(&notes, a, encoded.statement)
	}
	score := Score{
		Item:          it.Name,
		Criterion:     it.Criterion,
		Prediction:    it.Spell(choice),
		Value:         choice.Value,
		Probabilities: make([]Probability, len(it.Levels)),
		Confidence:    choice.P[choice.Level],
		Review:        notes.Reasons&^ReasonNewItem != 0,
		Note:          notes.Text(),
		Reasons:       notes.Reasons,
	}
	if m.isUnsure(it.Scale, choice, it.Threshold) {
		doubt(&score)
	}
	if it.Held && m.reviewBelow == nil {
		Flag(&score, ReasonNotReady, heldNote)
	}
	if it == m.NewItem {
		score.Item = a.Item
	}
	encoded.flagDistress(&score)

	for i, level := range it.Levels {
		score.Probabilities[i] = Probability{Level: level, P: choice.P[i]}
	}
	return score
}

// note says what is unusual about an answer that gets a level.
func (m *Model) note(a Answer, s Sequence, level int) (notes serving.Notes[Reasons]) {
	switch {
	case s.Pieces == 0:
		notes.Add(ReasonEmpty, "the answer is empty")
	case len(s.Item.Levels) == 1:
		notes.Add(ReasonSingleLevel, "every training answer to this item had this score")
	default:
		m.noteJunk(&notes, a, s, level)
	}
	if s.Item.LacksContext(a) {
		notes.Add(ReasonNoContext,
			"the model was trained with a question or a reference for each answer, and this one has neither")
	}
	if read := s.PiecesRead(); read < s.Pieces {
		notes.Add(ReasonTooLong,
			"the answer is too long: the network read the first %d of its %d word pieces", read, s.Pieces)
	}
	if s.Item == m.NewItem {
		notes.Add(ReasonNewItem, "the question is new to the model")
	}
	return notes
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
