// Package answers is what training and serving share for written answers: the model's
// manifest, its input, its network and its decisions. Package logs mirrors it.
package answers

import (
	"bytes"
	"cmp"
	"encoding/json"
	"slices"

	"github.com/edscore-go/edscore/internal/data/folder"
	"github.com/edscore-go/edscore/internal/data/richtext"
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
	// Outputs has the number of logits of each encoder: those of its heads, end to end. A frozen one may have none.
	Outputs []int   `json:"outputs"`
	Items   []*Item `json:"items"`
	// NewItem, if set, scores the answers to any other item. They must bring a reference if NeedsReference is set.
	NewItem        *Item `json:"new_item,omitempty"`
	NeedsReference bool  `json:"needs_reference,omitempty"`

	// Ideas has those of each question that is scored by them.
	Ideas []*Ideas `json:"ideas,omitempty"`
	// Lexicons has one for each set of items that was trained together.
	Lexicons []*guard.Lexicon `json:"usages,omitempty"`

	// Stored is set in a model that was read from its folder.
	Stored    folder.Stored        `json:"-"`
	Tokenizer *tokenizer.Tokenizer `json:"-"`
	byName    map[string]*Item
	rubrics   map[string][]*Item
	// byWording has the name of the one question with each wording. A quiz may give a question another place.
	byWording map[string]string
	// reviewBelow, if set, is the caller's threshold of confidence. No item is then held.
	reviewBelow *float64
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
	m.byWording = map[string]string{}
	for _, it := range m.Items {
		m.byName[it.Name] = it
		wording := richtext.Line(cmp.Or(it.Question, it.QuestionName()))
		if other, isTaken := m.byWording[wording]; isTaken && other != it.QuestionName() {
			m.byWording[wording] = ""
		} else {
			m.byWording[wording] = it.QuestionName()
		}
		if it.Criterion != "" {
			m.rubrics[it.QuestionName()] = append(m.rubrics[it.QuestionName()], it)
		}
	}
}

// firstItem returns the item that scores an answer, or the first criterion of its rubric. It is nil if there is none.
func (m *Model) firstItem(a Answer) *Item {
	if rubric := m.Rubric(a.Item); rubric != nil {
		return rubric[0]
	}
	return m.ItemFor(a)
}

// HasLearned reports whether an answer is known to have been among the training answers to its question.
func (m *Model) HasLearned(a Answer) bool {
	it := m.firstItem(a)
	return it != nil && it.HasLearned(a.Text)
}

// Inputs lists the ways in which files were read for the model's questions. Those of kept questions come first.
func (m *Model) Inputs() (inputs []json.RawMessage) {
	for _, it := range m.Items {
		isSame := func(input json.RawMessage) bool { return bytes.Equal(input, it.Input) }
		if it.Input != nil && !slices.ContainsFunc(inputs, isSame) {
			inputs = append(inputs, it.Input)
		}
	}
	return append(inputs, m.Stored.Input)
}

// Keep readies the items for a place in a later model, which may read files in another way than this input says.
func (m *Model) Keep(input json.RawMessage) {
	for _, it := range m.withNewItem() {
		if it.Input == nil {
			it.Input = input
		}
	}
}

// InputFor returns the one of the [Model.Inputs] by which an answer's question was read in training.
// It is nil if the model can't score the answer.
func (m *Model) InputFor(a Answer) json.RawMessage {
	it := m.firstItem(a)
	switch {
	case it == nil:
		return nil
	case it.Input != nil:
		return it.Input
	}
	return m.Stored.Input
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
