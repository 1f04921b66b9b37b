package answers

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/edscore-go/edscore/internal/serving"
	"github.com/edscore-go/edscore/internal/text/guard"
)

// Guard is an item's defence against junk.
type Guard struct {
	// Lexicon indexes the model's Lexicons.
	Lexicon int `json:"usage"`
	guard.Topic
	// Learned has the [NormalizeText] of each answer that the item was trained or calibrated on.
	Learned guard.Set `json:"-"`
}

// HasLearned reports whether an answer with the same words is known to have been among the item's training answers.
func (it *Item) HasLearned(text string) bool {
	return it.Guard != nil && it.Guard.Learned.Has(NormalizeText(text))
}

// ContextOf returns the question and the references that go with an answer, as one text.
func (it *Item) ContextOf(a Answer) string {
	return strings.Join(append(SplitReferences(cmp.Or(a.Reference, it.Reference)), cmp.Or(a.Question, it.Question)), " ")
}

// EarnsNothing reports whether a level is known to be the lowest.
func (it *Item) EarnsNothing(level int) bool {
	return it.Ordered() && level == 0 || it.Levels[level] == it.Worst
}

// noteJunk says why an answer's score can't be trusted. Junk that earned nothing needs no person, unless the model couldn't read it.
func (m *Model) noteJunk(notes *serving.Notes[Reasons], d Decision, a Answer, r Encoded, e Evidence, level int) {
	it := r.Item
	var found guard.Findings
	if it.Guard != nil {
		found = m.Lexicons[it.Guard.Lexicon].Check(it.Guard.Topic, a.Text, it.ContextOf(a))
	}
	switch {
	case found.Foreign:
		notes.Add(ReasonLanguage, "few of its words are known: it may be in another language")
	case it.EarnsNothing(level):
	case m.copies(r.Sequence, cmp.Or(a.Question, it.Question)):
		notes.Add(ReasonRepeatsQuestion, "the answer repeats the question")
	case found.Repeated:
		notes.Add(ReasonRepetitive, "the answer repeats itself")
	case found.Listed:
		notes.Add(ReasonKeywords, "the answer has a list of keywords")
	case found.OffTopic:
		notes.Add(ReasonOffTopic, "the answer has few words of this question's topic")
	case found.Unfamiliar || e.Familiarity < d.MinFamiliarity:
		notes.Add(ReasonUnfamiliar, "the wording is unlike that of the training answers")
	}
}

// copiedShare of an answer's pairs of pieces being the question's makes it a copy.
const copiedShare = 0.9

// copies reports whether an answer says next to nothing that the question doesn't.
func (m *Model) copies(s Sequence, question string) bool {
	if question == "" || s.Kept <= minPairs {
		return false
	}
	asked, answer := m.Tokenizer.Encode(question), s.IDs[s.Start:][:s.Kept]
	pairs, copied := map[[2]int32]bool{}, 0
	for i := 1; i < len(asked); i++ {
		pairs[[2]int32(asked[i-1:])] = true
	}
	for i := 1; i < len(answer); i++ {
		if pairs[[2]int32(answer[i-1:])] {
			copied++
		}
	}
	return float64(copied) >= copiedShare*float64(len(answer)-1)
}

// guardSets returns every set of the guards, by its name in the model's file.
func (m *Model) guardSets() map[string]*guard.Set {
	sets := map[string]*guard.Set{}
	for i, usage := range m.Lexicons {
		sets[fmt.Sprint("usage.", i, ".words")] = &usage.Words
		sets[fmt.Sprint("usage.", i, ".pairs")] = &usage.Pairs
	}
	for i, it := range m.Items {
		if it.Guard != nil {
			sets[fmt.Sprint(i, ".stems")] = &it.Guard.Stems
			sets[fmt.Sprint(i, ".learned")] = &it.Guard.Learned
		}
	}
	return sets
}

func (m *Model) checkGuard(it *Item) error {
	if g := it.Guard; g != nil && (g.Lexicon < 0 || g.Lexicon >= len(m.Lexicons)) {
		return fmt.Errorf("item %q has no sound guard", it.Name)
	}
	return nil
}
