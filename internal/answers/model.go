// Package answers is what training and serving share for written answers: the model's
// manifest, its input, its network and its decisions. Package logs mirrors it.
package answers

import (
	"cmp"
	"fmt"

	"github.com/edscore-go/edscore/internal/eval/drift"
	"github.com/edscore-go/edscore/internal/ml/nn"
	"github.com/edscore-go/edscore/internal/text/guard"
	"github.com/edscore-go/edscore/internal/text/tfidf"
	"github.com/edscore-go/edscore/internal/text/tokenizer"
)

// NoEncoder marks an item that needs no network: it has a single level, or its n-grams score it alone.
const NoEncoder = -1

// Model is all that scoring needs but the encoders' weights. As JSON it is the manifest.
type Model struct {
	BERT           nn.BERTConfig `json:"bert"`
	Pooling        string        `json:"pooling"`
	MaxLength      int           `json:"max_length"`
	QuestionLength int           `json:"question_length"`
	// Entailment is set if the network began as a classifier of entailment. It names the activation of that
	// classifier's pooler. The answer is then read first, as the premise, and the reference as the hypothesis.
	Entailment string `json:"entailment,omitempty"`
	// SharesWords is set if the first encoder's file has the word embeddings of all.
	SharesWords bool `json:"shares_words,omitempty"`
	// Outputs has the number of logits of each encoder: those of its heads, end to end.
	Outputs []int   `json:"outputs"`
	Items   []*Item `json:"items"`
	// NewItem, if set, scores the answers to any other item. They must bring a reference if NeedsReference is set.
	NewItem        *Item `json:"new_item,omitempty"`
	NeedsReference bool  `json:"needs_reference,omitempty"`

	// Lexicons has one for each set of items that was trained together.
	Lexicons []*guard.Lexicon `json:"usages,omitempty"`

	Tokenizer *tokenizer.Tokenizer `json:"-"`
	byName    map[string]*Item
	rubrics   map[string][]*Item
}

// Item says how the answers to one question are scored.
type Item struct {
	Name string `json:"name"`
	// Criterion is set if the item is one of a question's several scores. Its Name is then a [metrics.CriterionName].
	Criterion string `json:"criterion,omitempty"`
	Scale
	// Context is set if the item was trained with a question or a reference. Each is kept if it never varied.
	Context   bool   `json:"context,omitempty"`
	Question  string `json:"question,omitempty"`
	Reference string `json:"reference,omitempty"`
	// Best is the label that an answer earns by matching its reference, and Worst that of the answers which are least like theirs.
	// They are empty if the levels have an order, or there are no references.
	Best  string `json:"best,omitempty"`
	Worst string `json:"worst,omitempty"`
	// The item's logits are those of an Encoder, from Offset on.
	Encoder int `json:"encoder"`
	Offset  int `json:"offset"`
	Decision
	// Guard is nil in a model of format 1.
	Guard *Guard `json:"guard,omitempty"`
	// Tested describes the item's test answers, if it had any. No score depends on it, so any format can hold it.
	Tested *drift.Summary `json:"tested,omitempty"`
	// NGrams is nil unless it has a part in the decision.
	NGrams *tfidf.Model `json:"-"`
}

// Find returns the item that an answer is to, or nil.
func (m *Model) Find(name string) *Item {
	if only := m.Items[0]; len(m.Items) == 1 && (name == "" || only.Name == "") {
		return only
	}
	return m.byName[name]
}

// ItemFor returns the item by which an answer is scored: its own, or else NewItem. It is nil if there is none.
func (m *Model) ItemFor(a Answer) *Item {
	if it := m.Find(a.Item); it != nil {
		return it
	}
	if m.NeedsReference && len(SplitReferences(a.Reference)) == 0 {
		return nil
	}
	return m.NewItem
}

// Index must be called once the items are in place.
func (m *Model) Index() {
	m.byName, m.rubrics = map[string]*Item{}, map[string][]*Item{}
	for _, it := range m.Items {
		m.byName[it.Name] = it
		if it.Criterion != "" {
			m.rubrics[it.QuestionName()] = append(m.rubrics[it.QuestionName()], it)
		}
	}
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

// ExpectedCredit returns the mean credit of the levels, weighted by their probabilities.
func (it *Item) ExpectedCredit(probabilities []float64) (credit float64) {
	for level, p := range probabilities {
		credit += p * it.Credit(level)
	}
	return credit
}

func (it *Item) String() string {
	if it.Name == "" {
		return "the item"
	}
	return fmt.Sprintf("item %q", it.Name)
}
