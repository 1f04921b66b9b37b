// Package answers is what training and serving share for written answers: the model's
// manifest, its input, its network and its decisions. Package logs mirrors it.
package answers

import (
	"errors"
	"fmt"
	"io/fs"
	"slices"

	"github.com/edscore-go/edscore/internal/data/folder"
	"github.com/edscore-go/edscore/internal/ml/nn"
	"github.com/edscore-go/edscore/internal/ml/weights"
	"github.com/edscore-go/edscore/internal/text/tfidf"
	"github.com/edscore-go/edscore/internal/text/tokenizer"
)

const (
	modelKind  = "sciedbert"
	ngramsFile = "ngrams.safetensors"
	// NoEncoder marks an item that needs no network: it has a single level, or its n-grams score it alone.
	NoEncoder = -1
)

func encoderFile(i int) string { return fmt.Sprintf("encoder-%d.safetensors", i+1) }

// Model is all that scoring needs but the encoders' weights. As JSON it is the manifest.
type Model struct {
	BERT           nn.BERTConfig `json:"bert"`
	Pooling        string        `json:"pooling"`
	MaxLength      int           `json:"max_length"`
	QuestionLength int           `json:"question_length"`
	// Outputs has the number of logits of each encoder: those of its heads, end to end.
	Outputs []int   `json:"outputs"`
	Items   []*Item `json:"items"`

	Tokenizer *tokenizer.Tokenizer `json:"-"`
	byName    map[string]*Item
}

// Item says how the answers to one question are scored.
type Item struct {
	Name string `json:"name"`
	Scale
	// Context is set if the item was trained with a question or a reference. Each is kept if it never varied.
	Context   bool   `json:"context,omitempty"`
	Question  string `json:"question,omitempty"`
	Reference string `json:"reference,omitempty"`
	// The item's logits are those of an Encoder, from Offset on.
	Encoder int `json:"encoder"`
	Offset  int `json:"offset"`
	Decision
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

// Index must be called once the items are in place.
func (m *Model) Index() {
	m.byName = map[string]*Item{}
	for _, it := range m.Items {
		m.byName[it.Name] = it
	}
}

// Save writes the model, with the weights of each encoder.
func (m *Model) Save(dir string, encoders []nn.Arrays) error {
	files, ngrams := TokenizerFiles(m.Tokenizer), nn.Arrays{}
	for i, arrays := range encoders {
		files[encoderFile(i)] = folder.Weights(arrays)
	}
	for i, it := range m.Items {
		if it.NGrams == nil {
			continue
		}
		for name, data := range it.NGrams.Vectors() {
			ngrams[fmt.Sprint(i, ".", name)] = weights.Array{Shape: []int64{int64(len(data))}, Data: data}
		}
	}
	files[ngramsFile] = folder.Weights(ngrams)
	return folder.WriteModel(dir, modelKind, m.format(), m, files)
}

// format returns the oldest that can hold the model.
func (m *Model) format() int {
	if !m.Tokenizer.IsPlain() || m.BERT.Relative != nil {
		return 2
	}
	for _, it := range m.Items {
		if it.Grain > 0 || it.Encoder == NoEncoder && len(it.Levels) > 1 {
			return 2
		}
	}
	return 1
}

// read checks a manifest that has been decoded, and reads all the rest but the encoders' weights.
func (m *Model) read(fsys fs.FS) (err error) {
	if err := m.check(); err != nil {
		return fmt.Errorf("%s is damaged: %w", folder.Manifest, err)
	}
	m.Index()
	if m.Tokenizer, err = OpenTokenizer(fsys, nil, m.BERT); err != nil {
		return err
	}
	ngrams, _, err := weights.Read(fsys, ngramsFile)
	if err != nil {
		return err
	}
	for i, it := range m.Items {
		vectors := map[string][]float32{}
		for name, array := range nn.Below(ngrams, fmt.Sprint(i, ".")) {
			vectors[name] = array.Data
		}
		if len(vectors) == 0 {
			continue
		}
		if it.NGrams, err = tfidf.FromVectors(vectors, len(it.Levels)); err != nil {
			return fmt.Errorf("%s: item %q: %w", ngramsFile, it.Name, err)
		}
	}
	return nil
}

// check refuses a manifest that scoring would trip over.
func (m *Model) check() error {
	switch err := m.BERT.Check(); {
	case err != nil:
		return err
	case m.Pooling != PoolMean && m.Pooling != PoolCLS:
		return fmt.Errorf("the pooling %q is unknown", m.Pooling)
	case m.MaxLength < LeastLength || m.MaxLength > m.BERT.Positions || m.QuestionLength < 1:
		return errors.New("max_length or question_length is out of range")
	case len(m.Items) == 0 || slices.Contains(m.Items, nil):
		return errors.New("items are missing")
	}
	for _, it := range m.Items {
		n := len(it.Levels)
		if n == 0 || (it.Ordered() || it.Numeric() || it.Stretch != 0) && len(it.Values) != n || !slices.IsSorted(it.Values) || it.Grain < 0 {
			return fmt.Errorf("item %q has no sound scale", it.Name)
		}
		if it.Encoder == NoEncoder && (n == 1 || it.Weights[0] == 0) {
			continue
		}
		if it.Encoder < 0 || it.Encoder >= len(m.Outputs) || it.Offset < 0 || it.Offset > m.Outputs[it.Encoder]-n {
			return fmt.Errorf("item %q has no head", it.Name)
		}
	}
	return nil
}

func (it *Item) String() string {
	if it.Name == "" {
		return "the item"
	}
	return fmt.Sprintf("item %q", it.Name)
}
