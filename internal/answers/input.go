package answers

import (
	"cmp"
	"slices"
	"strings"

	"github.com/edscore-go/edscore/internal/serving"
)

// Answer is what a student wrote.
type Answer struct {
	// Item names the question. It may be empty if the model has only one.
	Item string
	Text string
	// Question and Reference, a model answer, are read with the text. A model remembers
	// those that it was trained with, so they can be left empty when scoring.
	Question, Reference string
}

// LeastLength is the fewest word pieces that an input can be limited to.
const LeastLength = 8

// Sequence is an answer as a network reads it: [CLS] answer [SEP], or with
// context [CLS] question reference [SEP] answer [SEP]. Some tokenizers double the first [SEP].
type Sequence struct {
	Item *Item
	IDs  []int32
	// Second is where the second segment starts. It is zero without context.
	Second int
	// The answer has so many pieces, of which the first are kept.
	Pieces, Kept int
}

// Encode cuts the context to half of the input, and the answer to the rest.
func (m *Model) Encode(it *Item, a Answer) Sequence {
	special, answer := m.Tokenizer.Special(), m.Tokenizer.Encode(strings.TrimSpace(a.Text))
	s := Sequence{Item: it, IDs: []int32{special.CLS}, Pieces: len(answer)}
	if it.Context {
		separators := slices.Repeat([]int32{special.SEP}, m.Tokenizer.Pair().Separators)
		room := m.MaxLength/2 - 1 - len(separators)
		question := m.Tokenizer.Encode(cmp.Or(a.Question, it.Question))
		encode := m.Tokenizer.Encode
		if len(question) > 0 { // the reference then follows a space
			encode = m.Tokenizer.EncodeWords
		}
		reference := encode(cmp.Or(a.Reference, it.Reference))
		reference = reference[:min(len(reference), room)]
		question = question[max(0, len(question)-min(m.QuestionLength, room-len(reference))):]
		s.IDs = slices.Concat(s.IDs, question, reference, separators)
		s.Second = len(s.IDs)
	}
	s.Kept = min(len(answer), m.MaxLength-len(s.IDs)-1)
	s.IDs = slices.Concat(s.IDs, answer[:s.Kept], []int32{special.SEP})
	return s
}

// Reading is an answer on its way to a score. Its item is nil if the model doesn't know it.
type Reading struct {
	Sequence
	Logits []float64
}

// Read encodes answers, on up to so many goroutines.
func (m *Model) Read(answers []Answer, threads int) []Reading {
	readings := make([]Reading, len(answers))
	serving.Each(len(answers), threads, func(i int) {
		if it := m.Find(answers[i].Item); it != nil {
			readings[i] = Reading{Sequence: m.Encode(it, answers[i]), Logits: make([]float64, len(it.Levels))}
		}
	})
	return readings
}
