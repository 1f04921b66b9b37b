package answers

import (
	"cmp"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/edscore-go/edscore/internal/eval/drift"
	"github.com/edscore-go/edscore/internal/method"
	"github.com/edscore-go/edscore/internal/text/meaning"
)

// NoEncoder marks an item that needs no fine-tuned network: it has a single level, or other methods score it.
const NoEncoder = -1

// Item says how the answers to one question are scored.
type Item struct {
	Name string `json:"name"`
	// Criterion is set if the item is one of a question's several scores. Its Name is then a [metrics.CriterionName].
	Criterion string `json:"criterion,omitempty"`
	method.Scale
	// Context is set if the item was trained with a question or a reference. Each is kept if it never varied.
	Context   bool   `json:"context,omitempty"`
	Question  string `json:"question,omitempty"`
	Reference string `json:"reference,omitempty"`
	// Best is the label of the answers that are most like their references, and Worst that of those least like them.
	// Both are empty if the levels have an order, or if there are no references.
	Best  string `json:"best,omitempty"`
	Worst string `json:"worst,omitempty"`
	// The item's logits are those of an Encoder, from Offset on.
	Encoder int `json:"encoder"`
	Offset  int `json:"offset"`
	// Ideas, if set, is an index into the model's. The criteria of a rubric have the same.
	Ideas *int `json:"ideas,omitempty"`
	Decision
	// Marks has the training answers that were always marked one way.
	Marks Marks `json:"marks,omitempty"`
	// Held is set if the model's test didn't show that it can score the item alone. Every answer is then reviewed.
	Held bool `json:"held,omitempty"`
	// Markup is [richtext.None] if tags in the item's answers are what students typed.
	Markup string `json:"markup,omitempty"`
	// Input is set if the item was kept from an earlier model. It has the settings by which that one read files.
	Input json.RawMessage `json:"input,omitempty"`
	// Guard may be nil. An answer is then unfamiliar if it has a smaller share of known pairs than MinFamiliarity.
	Guard          *Guard  `json:"guard,omitempty"`
	MinFamiliarity float64 `json:"familiar,omitempty"`
	// Meaning has what its answers with credit say. It is nil in a model that doesn't check that.
	Meaning *meaning.Key `json:"meaning,omitempty"`
	// Tested describes the item's test answers, if it had any. No score depends on it.
	Tested *drift.Summary `json:"tested,omitempty"`
}

// ContextOf returns the references and the question that go with an answer, as one text.
func (it *Item) ContextOf(a Answer) string {
	references := SplitReferences(cmp.Or(a.Reference, it.Reference))
	question := cmp.Or(a.Question, it.Question)
	return strings.Join(append(references, question), " ")
}

// LacksContext reports whether the item was trained with a question or a reference, and has neither for an answer.
func (it *Item) LacksContext(a Answer) bool {
	return it.Context && cmp.Or(a.Question, a.Reference, it.Question, it.Reference) == ""
}

// Credit returns the share of full credit that a level stands for, from 0 to 1.
func (it *Item) Credit(level int) float64 {
	last := len(it.Levels) - 1
	switch {
	case it.Ordered() && last > 0:
		return (it.Values[level] - it.Values[0]) / (it.Values[last] - it.Values[0])
	case it.Levels[level] == it.Best:
		return 1
	}
	return 0
}

// expectedCredit returns the mean credit of the levels, weighted by their probabilities.
func (it *Item) expectedCredit(probabilities []float64) (credit float64) {
	for level, p := range probabilities {
		credit += p * it.Credit(level)
	}
	return credit
}

// EarnsNothing reports whether a level is known to be the lowest.
func (it *Item) EarnsNothing(level int) bool {
	return it.Ordered() && level == 0 || it.Levels[level] == it.Worst
}

// String names the item in a message.
func (it *Item) String() string {
	if it.Name == "" {
		return "the item"
	}
	return fmt.Sprintf("item %q", it.Name)
}

// isUnfamiliar is the guard of an item that has no [Guard].
func (it *Item) isUnfamiliar(text string) bool {
	if it.MinFamiliarity == 0 {
		return false
	}
	share, pairs := it.familiarity(text)
	return pairs >= minPairs && share < it.MinFamiliarity
}
