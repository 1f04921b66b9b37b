// Package answers is what training and serving share for written answers: the model's
// manifest, its input, its network and its decisions. Package logs mirrors it.
package answers

import (
	"slices"

	"github.com/edscore-go/edscore/internal/ml/nn"
	"github.com/edscore-go/edscore/internal/text/guard"
	"github.com/edscore-go/edscore/internal/text/tokenizer"
)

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

// Find returns the named item, or nil. A model's only item is found if either its name or the given one is empty.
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

// Index builds the tables by which items and rubrics are found. Call it once the items are in place.
func (m *Model) Index() {
	m.byName = map[string]*Item{}
	m.rubrics = map[string][]*Item{}
	for _, it := range m.Items {
		m.byName[it.Name] = it
		if it.Criterion != "" {
			m.rubrics[it.QuestionName()] = append(m.rubrics[it.QuestionName()], it)
		}
	}
}

// withNewItem returns the items, followed by NewItem if there is one.
func (m *Model) withNewItem() []*Item {
	if m.NewItem == nil {
		return m.Items
	}
	return append(slices.Clip(m.Items), m.NewItem)
}

// The ways to pool an answer's states.
const (
	PoolMean = "mean"
	PoolCLS  = "cls"
)
