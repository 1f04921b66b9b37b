package answers

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"strings"

	"github.com/edscore-go/edscore/internal/data/folder"
	"github.com/edscore-go/edscore/internal/ml/nn"
	"github.com/edscore-go/edscore/internal/ml/weights"
	"github.com/edscore-go/edscore/internal/text/tfidf"
)

const (
	modelKind  = "sciedbert"
	ngramsFile = "ngrams.safetensors"
	guardsFile = "guards.safetensors"
	wordsName  = "bert." + nn.WordEmbeddings
)

// format is the oldest that can hold a model with guards, as every new one is.
const format = 2

func encoderFile(i int) string { return fmt.Sprintf("encoder-%d.safetensors", i+1) }

// Save writes the model, with the weights of each encoder.
func (m *Model) Save(dir string, encoders []nn.Arrays) error {
	m = new(*m)
	m.SharesWords = len(encoders) > 1 && !slices.ContainsFunc(encoders, func(arrays nn.Arrays) bool {
		return !slices.Equal(arrays[wordsName].Data, encoders[0][wordsName].Data)
	})
	files, ngrams := TokenizerFiles(m.Tokenizer), nn.Arrays{}
	for i, arrays := range encoders {
		if m.SharesWords && i > 0 {
			arrays = maps.Clone(arrays)
			delete(arrays, wordsName)
		}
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
	guards := nn.Arrays{}
	for name, set := range m.guardSets() {
		guards[name] = nn.NewArray(*set, []int{len(*set)})
	}
	files[guardsFile] = folder.Weights(guards)
	return folder.WriteModel(dir, modelKind, format, m, files)
}

// ReadModel returns a saved model, with the weights of each encoder.
func ReadModel(fsys fs.FS) (m *Model, encoders []nn.Arrays, err error) {
	m = &Model{}
	err = folder.ReadModel(fsys, modelKind, m, func(files fs.FS) error {
		if err := m.read(files); err != nil {
			return err
		}
		for encoder := range m.Outputs {
			arrays, _, err := weights.Read(files, encoderFile(encoder))
			if err != nil {
				return err
			}
			if m.SharesWords && encoder > 0 {
				arrays[wordsName] = encoders[0][wordsName]
			}
			if _, err := nn.Outline(0, func(root nn.Path) { m.NewNetwork(encoder, SourcesUnder(root.From(arrays))) }); err != nil {
				return fmt.Errorf("%s: %w", encoderFile(encoder), err)
			}
			encoders = append(encoders, arrays)
		}
		return nil
	})
	return m, encoders, err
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
	return errors.Join(m.readNGrams(fsys), m.readGuards(fsys))
}

func (m *Model) readGuards(fsys fs.FS) error {
	if len(m.Lexicons) == 0 {
		return nil
	}
	arrays, _, err := weights.Read(fsys, guardsFile)
	if err != nil {
		return err
	}
	for name, set := range m.guardSets() {
		array, ok := arrays[name]
		if !ok {
			return fmt.Errorf("%s lacks %s", guardsFile, name)
		}
		*set = array.Data
	}
	return nil
}

func (m *Model) readNGrams(fsys fs.FS) error {
	ngrams, _, err := weights.Read(fsys, ngramsFile)
	if err != nil {
		return err
	}
	vectors := map[string]map[string][]float32{} // by the item's index, and then by name
	for name, array := range ngrams {
		index, name, _ := strings.Cut(name, ".")
		if vectors[index] == nil {
			vectors[index] = map[string][]float32{}
		}
		vectors[index][name] = array.Data
	}
	for i, it := range m.Items {
		own, ok := vectors[fmt.Sprint(i)]
		if !ok {
			continue
		}
		if it.NGrams, err = tfidf.FromVectors(own, len(it.Levels)); err != nil {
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
	case m.Entailment != "" && (m.Pooling != PoolCLS || !slices.Contains([]string{nn.Tanh, nn.GELU, nn.ReLU}, m.Entailment)):
		return fmt.Errorf("the entailment head %q is unknown", m.Entailment)
	case m.MaxLength < MinLength || m.MaxLength > m.BERT.Positions || m.QuestionLength < 1:
		return errors.New("max_length or question_length is out of range")
	case len(m.Items) == 0 || slices.Contains(m.Items, nil) || slices.Contains(m.Lexicons, nil):
		return errors.New("items are missing")
	}
	for _, it := range m.Items {
		if err := m.checkItem(it); err != nil {
			return err
		}
	}
	if m.NewItem != nil {
		return m.checkItem(m.NewItem)
	}
	return nil
}

func (m *Model) checkItem(it *Item) error {
	if err := m.checkGuard(it); err != nil {
		return err
	}
	n := len(it.Levels)
	if n == 0 || (it.Ordered() || it.Numeric() || it.Criterion != "" || it.Slope != 0) && len(it.Values) != n || !slices.IsSorted(it.Values) || it.Resolution < 0 {
		return fmt.Errorf("item %q has no sound scale", it.Name)
	}
	if it.Encoder == NoEncoder && (n == 1 || it.Weights[0] == 0) {
		return nil
	}
	if it.Encoder < 0 || it.Encoder >= len(m.Outputs) || it.Offset < 0 || it.Offset > m.Outputs[it.Encoder]-n {
		return fmt.Errorf("item %q has no head", it.Name)
	}
	return nil
}
