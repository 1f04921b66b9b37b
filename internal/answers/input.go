package answers

import (
	"cmp"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/edscore-go/edscore/internal/serving"
)

// Answer is what a student wrote.
type Answer struct {
	// Item names the question. It may be empty if the model has only one.
	Item string
	Text string
	// Question and Reference, a model answer, are read with the text. A model remembers
	// those that it was trained with, so they can be left empty when scoring. See also [JoinReferences].
	Question, Reference string
}

// NormalizeText is equal for texts that differ only in case, spacing or a closing full stop.
func NormalizeText(text string) string {
	return strings.TrimRight(strings.Join(strings.Fields(strings.ToLower(norm.NFKC.String(text))), " "), ".!? ")
}

// MinLength is the fewest word pieces that an input can be limited to.
const MinLength = 8

// Sequence is an answer as a network reads it: [CLS] answer [SEP], or with context [CLS] question reference [SEP] answer [SEP].
// A classifier of entailment reads [CLS] answer [SEP] reference [SEP]. Some tokenizers double the first [SEP].
type Sequence struct {
	Item *Item
	IDs  []int32
	// Second is where the second segment starts. It is zero without context.
	Second int
	// The answer has so many Pieces, of which the first Kept are in IDs from Start on.
	Pieces, Kept, Start int
}

// Encode returns an answer's sequence. Of several references it takes the one that the answer is nearest to in wording.
func (m *Model) Encode(it *Item, a Answer) Sequence { return m.encodeWithEach(it, a)[0] }

// encodeWithEach returns a sequence for each reference, or one if there is none.
func (m *Model) encodeWithEach(it *Item, a Answer) (sequences []Sequence) {
	special, answer := m.Tokenizer.Special(), m.Tokenizer.Encode(strings.TrimSpace(a.Text))
	first, last := []int32{special.CLS}, []int32{special.SEP}
	if !it.Context {
		kept := min(len(answer), m.MaxLength-2)
		return []Sequence{{Item: it, IDs: slices.Concat(first, answer[:kept], last), Pieces: len(answer), Kept: kept, Start: 1}}
	}
	references := nearestFirst(cmp.Or(a.Reference, it.Reference), a.Text)
	if len(references) == 0 {
		references = []string{""}
	}
	between := slices.Repeat(last, m.Tokenizer.Pair().Separators)
	for _, reference := range references {
		context := m.encodeContext(cmp.Or(a.Question, it.Question), reference, m.MaxLength/2-1-len(between))
		s := Sequence{Item: it, Pieces: len(answer), Kept: min(len(answer), m.MaxLength-2-len(between)-len(context))}
		if m.Entailment == "" {
			s.IDs = slices.Concat(first, context, between, answer[:s.Kept], last)
			s.Second = 1 + len(context) + len(between)
			s.Start = s.Second
		} else {
			s.IDs = slices.Concat(first, answer[:s.Kept], between, context, last)
			s.Second = 1 + s.Kept + len(between)
			s.Start = 1
		}
		sequences = append(sequences, s)
	}
	return sequences
}

// encodeContext returns the end of the question and the start of the reference, in at most so many pieces.
func (m *Model) encodeContext(question, reference string, room int) []int32 {
	if m.Entailment != "" && reference != "" { // a question is nothing that an answer could entail
		question = ""
	}
	asked, encode := m.Tokenizer.Encode(question), m.Tokenizer.Encode
	if len(asked) > 0 { // the reference then follows a space
		encode = m.Tokenizer.EncodeWords
	}
	expected := encode(reference)
	expected = expected[:min(len(expected), room)]
	asked = asked[max(0, len(asked)-min(m.QuestionLength, room-len(expected))):]
	return slices.Concat(asked, expected)
}

// Encoded is an answer on its way to a score. Its item is nil if the model can't score it.
type Encoded struct {
	// Sequence is, once Logits is filled in, the one of the candidates that earned the most credit.
	Sequence
	Logits []float64
	// candidates has a sequence for each reference.
	candidates []Sequence
}

// EncodeAll encodes answers, on up to so many goroutines.
func (m *Model) EncodeAll(answers []Answer, threads int) []Encoded {
	readings := make([]Encoded, len(answers))
	serving.Each(len(answers), threads, func(i int) {
		if it := m.ItemFor(answers[i]); it != nil {
			candidates := m.encodeWithEach(it, answers[i])
			readings[i] = Encoded{Sequence: candidates[0], Logits: make([]float64, len(it.Levels)), candidates: candidates}
		}
	})
	return readings
}

// ByEncoder lists the readings that each encoder must fill in.
func (m *Model) ByEncoder(sets ...[]Encoded) [][]*Encoded {
	lists := make([][]*Encoded, len(m.Outputs))
	for _, readings := range sets {
		for i, r := range readings {
			if r.Item != nil && r.Item.Encoder != NoEncoder {
				lists[r.Item.Encoder] = append(lists[r.Item.Encoder], &readings[i])
			}
		}
	}
	return lists
}
