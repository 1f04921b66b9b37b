package answers

import (
	"cmp"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/edscore-go/edscore/internal/data/names"
	"github.com/edscore-go/edscore/internal/data/richtext"
	"github.com/edscore-go/edscore/internal/serving"
	"github.com/edscore-go/edscore/internal/text/distress"
	"github.com/edscore-go/edscore/internal/text/meaning"
	"github.com/edscore-go/edscore/internal/text/tfidf"
)

// Answer has the fields of package score's, which describes them. One of those can stand wherever this is wanted.
type Answer = struct{ Item, Text, Question, Reference, Markup string }

// Plain returns an answer with the words that its writer saw, which nothing will take for HTML again.
// markup is for an answer that names none of its own.
func Plain(a Answer, markup string) Answer {
	if cmp.Or(a.Markup, markup) != richtext.None {
		a.Text = richtext.Plain(a.Text)
		a.Question = richtext.Plain(a.Question)
		references := SplitReferences(a.Reference)
		for i, reference := range references {
			references[i] = richtext.Plain(reference)
		}
		a.Reference = JoinReferences(references...)
	}
	a.Markup = richtext.None
	return a
}

// Read returns an answer as the model reads it, whether it came from a file, a call or a request.
func (m *Model) Read(a Answer) Answer {
	if m.byName[a.Item] == nil && m.rubrics[a.Item] == nil {
		a.Item = names.Clean(a.Item)
	}
	if strings.TrimSpace(a.Question) == "" {
		a.Question = ""
	}
	if a.Question != "" && m.Find(a.Item) == nil && m.rubrics[a.Item] == nil {
		a.Item = cmp.Or(m.byWording[richtext.Line(a.Question)], a.Item)
	}
	if it := m.firstItem(a); it != nil {
		return Plain(a, it.Markup)
	}
	return Plain(a, "")
}

// lineEnds spells them as a file's reader does.
var lineEnds = strings.NewReplacer("\r\n", "\n", "\r", "\n")

// tidy removes what no writer sees in a text, and some tokenizers do.
func tidy(text string) string { return lineEnds.Replace(strings.TrimSpace(text)) }

// NormalizeText gives the same result for texts that differ only in case, spacing or closing punctuation.
func NormalizeText(text string) string {
	words := strings.Fields(strings.ToLower(norm.NFKC.String(text)))
	return strings.TrimRight(strings.Join(words, " "), ".!? ")
}

// MinLength is the fewest word pieces that an input can be limited to.
const MinLength = 8

// UsualQuestionLength is how many of a question's last word pieces a network reads, by default.
const UsualQuestionLength = 32

// Sequence is an answer as a network reads it, in one of three layouts. Some tokenizers double the first [SEP].
//
//	[CLS] answer [SEP]                           without context
//	[CLS] question reference [SEP] answer [SEP]  with context
//	[CLS] answer [SEP] reference [SEP]           for a classifier of entailment
type Sequence struct {
	Item *Item
	IDs  []int32
	// Second is where the second segment starts. It is zero without context.
	Second int
	// Pieces is the number of the answer's word pieces. The first Kept of them are in IDs, from Start on.
	Pieces, Kept, Start int
}

// PiecesRead returns how many of the answer's word pieces every method of its item reads.
func (s Sequence) PiecesRead() int {
	if s.Item.Encoder != NoEncoder {
		return s.Kept
	}
	return min(s.Pieces, MostPieces)
}

// Encode returns an answer's sequence. Of several references it takes the one that the answer is nearest to in wording.
func (m *Model) Encode(it *Item, a Answer) Sequence {
	return m.encodeWithEach(it, a, m.Pieces(it.Wording(a.Text)))[0]
}

// encodeWithEach returns a sequence for each reference, or a single one if there is no reference.
// answer has the word pieces of its text.
func (m *Model) encodeWithEach(it *Item, a Answer, answer []int32) (sequences []Sequence) {
	cls := []int32{m.Tokenizer.Special().CLS}
	sep := []int32{m.Tokenizer.Special().SEP}
	if !it.Context {
		s := Sequence{Item: it, Pieces: len(answer), Kept: min(len(answer), m.MaxLength-2), Start: 1}
		s.IDs = slices.Concat(cls, answer[:s.Kept], sep)
		return []Sequence{s}
	}
	references := nearestFirst(cmp.Or(a.Reference, it.Reference), a.Text)
	if len(references) == 0 {
		references = []string{""}
	}
	between := slices.Repeat(sep, m.Tokenizer.Pair().Separators)
	contextRoom := m.MaxLength/2 - 1 - len(between)
	for _, reference := range references {
		context := m.encodeContext(tidy(cmp.Or(a.Question, it.Question)), tidy(it.Wording(reference)), contextRoom)
		answerRoom := m.MaxLength - 2 - len(between) - len(context)
		s := Sequence{Item: it, Pieces: len(answer), Kept: min(len(answer), answerRoom)}
		if m.Entailment == "" {
			s.IDs = slices.Concat(cls, context, between, answer[:s.Kept], sep)
			s.Second = 1 + len(context) + len(between)
			s.Start = s.Second
		} else {
			s.IDs = slices.Concat(cls, answer[:s.Kept], between, context, sep)
			s.Second = 1 + s.Kept + len(between)
			s.Start = 1
		}
		sequences = append(sequences, s)
	}
	return sequences
}

// encodeContext returns the end of the question and the start of the reference, in at most room word pieces.
func (m *Model) encodeContext(question, reference string, room int) []int32 {
	if m.Entailment != "" && reference != "" { // An answer can't entail a question.
		question = ""
	}
	questionIDs := m.Tokenizer.Encode(question)
	var referenceIDs []int32
	if len(questionIDs) > 0 { // The reference then follows a space.
		referenceIDs = m.Tokenizer.EncodeWords(reference)
	} else {
		referenceIDs = m.Tokenizer.Encode(reference)
	}
	referenceIDs = referenceIDs[:min(len(referenceIDs), room)]
	kept := min(len(questionIDs), m.QuestionLength, room-len(referenceIDs))
	return slices.Concat(questionIDs[len(questionIDs)-kept:], referenceIDs)
}

// Encoded is an answer on its way to a score. Its item is nil if the model can't score it.
type Encoded struct {
	// Sequence is, once Logits is filled in, the one of the candidates that earned the most credit.
	Sequence
	Evidence
	// pieces has those of the whole answer.
	pieces []int32
	// candidates has a sequence for each reference.
	candidates []Sequence
	// MarkKey is that of [Item.MarkKey].
	MarkKey uint64
	// statement is empty unless its item checks meaning.
	statement     meaning.Statement
	disclosesHarm bool
}

// EncodeAll encodes answers on up to the given number of goroutines.
func (m *Model) EncodeAll(answers []Answer, threads int) []Encoded {
	batch := make([]Encoded, len(answers))
	serving.Each(len(answers), threads, func(i int) {
		if it := m.ItemFor(answers[i]); it != nil {
			batch[i] = m.encodeFor(it, answers[i])
		}
		batch[i].disclosesHarm = distress.Discloses(answers[i].Text)
	})
	return batch
}

func (m *Model) encodeFor(it *Item, a Answer) Encoded {
	text := it.Wording(a.Text)
	e := Encoded{pieces: m.Pieces(text), MarkKey: it.MarkKey(a)}
	e.Evidence = Evidence{Text: text, Grams: tfidf.Count(text), Logits: make([]float64, len(it.Levels))}
	if it.Meaning != nil {
		e.statement = meaning.Parse(a.Text)
	}
	e.candidates = m.encodeWithEach(it, a, e.pieces)
	e.Sequence = e.candidates[0]
	return e
}

// Statement returns what the answer says, if its item checks meaning.
func (e Encoded) Statement() meaning.Statement { return e.statement }

// DisclosesHarm reports whether the answer may say that its writer is at risk.
func (e Encoded) DisclosesHarm() bool { return e.disclosesHarm }

// ByEncoder lists, for each encoder, the answers in some batches whose logits it must fill in.
func (m *Model) ByEncoder(batches ...[]Encoded) [][]*Encoded {
	lists := make([][]*Encoded, len(m.Outputs))
	for _, batch := range batches {
		for i, e := range batch {
			if encoder := e.encoder(); encoder != NoEncoder {
				lists[encoder] = append(lists[encoder], &batch[i])
			}
		}
	}
	return lists
}

// encoder returns the index of the encoder that the answer needs, or [NoEncoder].
func (e Encoded) encoder() int {
	if e.Item == nil {
		return NoEncoder
	}
	return e.Item.Encoder
}

// positions is about how many the encoders read of the answer.
func (e Encoded) positions() int {
	return max(len(e.candidates)*len(e.IDs), min(len(e.pieces), MostPieces))
}
