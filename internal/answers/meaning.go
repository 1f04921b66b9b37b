package answers

import (
	"cmp"

	"github.com/edscore-go/edscore/internal/lists"
	"github.com/edscore-go/edscore/internal/serving"
	"github.com/edscore-go/edscore/internal/text/meaning"
)

// Wording returns a text as the item's methods read it.
func (it *Item) Wording(text string) string {
	if it.Meaning != nil && it.Meaning.Respells {
		return meaning.Respell(text)
	}
	return text
}

// LearnMeaning sets what the item's answers with credit say, from those answers and its own references.
func (it *Item) LearnMeaning(scored []meaning.Credited) {
	it.Meaning = keyOf(scored, it.Reference, it.Question)
}

func keyOf(scored []meaning.Credited, references, question string) *meaning.Key {
	return meaning.Learn(scored, lists.Map(SplitReferences(references), meaning.Parse), meaning.Parse(question))
}

// conflictNotes has the reason and the note for each kind of conflict. A note takes the word that conflicts.
var conflictNotes = map[meaning.Kind]struct {
	reason Reasons
	note   string
}{
	meaning.Number:   {ReasonNumber, "the number %q is not that of the answers with credit"},
	meaning.Unit:     {ReasonUnit, "the unit of %q is not that of the answers with credit"},
	meaning.Case:     {ReasonCase, "the capitals of %q are not those of the answers with credit"},
	meaning.Negation: {ReasonNegation, "at %q it differs by a negation from the answers with credit"},
	meaning.Opposite: {ReasonOpposite, "it says %q where the answers with credit say the opposite"},
	meaning.Swap:     {ReasonSwap, "the things either side of %q are the other way round in the answers with credit"},
}

// noteMeaning adds the first way in which an answer says the contrary of those with credit. An answer that brings
// references of its own is held to those instead.
func (it *Item) noteMeaning(notes *serving.Notes[Reasons], a Answer, said meaning.Statement) {
	key := it.Meaning
	if key == nil {
		return
	}
	if a.Reference != "" && a.Reference != it.Reference {
		key = keyOf(nil, a.Reference, cmp.Or(a.Question, it.Question))
	}
	switch conflict, found := key.Check(said); {
	case found && conflict.Word == "":
		notes.Add(ReasonNumber, "it lacks the number that the answers with credit have")
	case found:
		notes.Add(conflictNotes[conflict.Kind].reason, conflictNotes[conflict.Kind].note, conflict.Word)
	}
}
