package answers

import (
	"cmp"
	"slices"
	"strings"

	"github.com/edscore-go/edscore/internal/lists"
	"github.com/edscore-go/edscore/internal/serving"
	"github.com/edscore-go/edscore/internal/text/guard"
)

// Guard is an item's defence against junk.
type Guard struct {
	// Lexicon is an index into the model's Lexicons.
	Lexicon int `json:"usage"`
	guard.Topic
	// Learned has each answer that the item was trained or calibrated on, after [NormalizeText].
	Learned guard.Set `json:"-"`
}

// HasLearned reports whether an answer with the same words is known to have been among the item's training answers.
func (it *Item) HasLearned(text string) bool {
	return it.Guard != nil && it.Guard.Learned.Has(NormalizeText(text))
}

// minPairs is the fewest pairs of words from which an answer's wording is judged.
const minPairs = 4

// noteJunk adds the first reason that it finds why the level given to an answer can't be trusted.
func (m *Model) noteJunk(notes *serving.Notes[Reasons], a Answer, s Sequence, level int) {
	it := s.Item
	var found guard.Findings
	if it.Guard != nil {
		found = m.Lexicons[it.Guard.Lexicon].Check(it.Guard.Topic, a.Text, it.ContextOf(a))
	}
	switch {
	case found.Foreign || found.Strange && m.isUnreadable(it, a.Text):
		notes.Add(ReasonLanguage, "few of its words are known: it may be in another language")
	case it.EarnsNothing(level):
		// Junk that the model could read, and gave nothing, needs no person.
	case m.copies(s, cmp.Or(a.Question, it.Question)):
		notes.Add(ReasonRepeatsQuestion, "the answer repeats the question")
	case found.Overlong:
		notes.Add(ReasonUnfamiliar, "the answer is far longer than the training answers")
	case found.Repeated:
		notes.Add(ReasonRepetitive, "the answer repeats itself")
	case found.Listed:
		notes.Add(ReasonKeywords, "the answer has a list of keywords")
	case found.OffTopic:
		notes.Add(ReasonOffTopic, "the answer has few words of this question's topic")
	case found.Unfamiliar || s.Item.isUnfamiliar(a.Text):
		notes.Add(ReasonUnfamiliar, "the wording is unlike that of the training answers")
	}
}

// An answer copies the question if copiedShare of its pairs of word pieces are in the question too.
const copiedShare = 0.9

// copies reports whether an answer says next to nothing that the question doesn't.
func (m *Model) copies(s Sequence, question string) bool {
	if question == "" || s.Kept <= minPairs {
		return false
	}
	asked := m.Tokenizer.Encode(tidy(question))
	inQuestion := map[[2]int32]bool{}
	for i := 1; i < len(asked); i++ {
		inQuestion[[2]int32{asked[i-1], asked[i]}] = true
	}
	answer := s.IDs[s.Start : s.Start+s.Kept]
	copied := 0
	for i := 1; i < len(answer); i++ {
		if inQuestion[[2]int32{answer[i-1], answer[i]}] {
			copied++
		}
	}
	return float64(copied) >= copiedShare*float64(len(answer)-1)
}

// isUnreadable reports whether an answer to an item in English is mostly in words that neither the training answers nor
// the encoder's vocabulary have. That can be told however short it is.
func (m *Model) isUnreadable(it *Item, text string) bool {
	isWhole := func(word string) bool {
		return slices.ContainsFunc([]string{"", "s", "ed", "ing"}, func(ending string) bool {
			pieces := m.Tokenizer.EncodeWords(strings.TrimSuffix(word, ending))
			return len(pieces) == 1 && pieces[0] != m.Tokenizer.Special().Unknown
		})
	}
	return it.Meaning != nil && m.Lexicons[it.Guard.Lexicon].IsUnread(text, isWhole)
}

// Scored is a training answer, with the level that it was given.
type Scored struct {
	Answer
	Level int
}

// FitGuards gives each item its guard against junk, given its training answers.
func (m *Model) FitGuards(ofItem map[*Item][]Scored) {
	var all []guard.Answer
	for i, it := range m.Items {
		for _, a := range ofItem[it] {
			text := it.Wording(a.Text)
			all = append(
				all,
				guard.Answer{Item: i, Text: text, Context: it.ContextOf(a.Answer), Credited: !it.EarnsNothing(a.Level)},
			)
		}
	}
	lexicon, topics := guard.Fit(all, len(m.Items))
	m.Lexicons = []*guard.Lexicon{lexicon}
	for i, it := range m.Items {
		learned := lists.Map(ofItem[it], func(a Scored) string { return NormalizeText(a.Text) })
		it.Guard = &Guard{Topic: topics[i], Learned: guard.NewSet(learned)}
	}
	if m.NewItem != nil {
		m.NewItem.Guard = &Guard{Topic: guard.FitNewTopic(all)}
	}
}
