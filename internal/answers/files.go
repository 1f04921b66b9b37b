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
	"github.com/edscore-go/edscore/internal/serving"
	"github.com/edscore-go/edscore/internal/text/guard"
	"github.com/edscore-go/edscore/internal/text/tfidf"
)

const (
	modelKind  = serving.KindAnswers
	ngramsFile = "ngrams.safetensors"
	guardsFile = "guards.safetensors"
	// wordsName is the name of the word embeddings among an encoder's weights.
	wordsName = "bert." + nn.WordEmbeddings
)

func encoderFile(i int) string { return fmt.Sprintf("encoder-%d.safetensors", i+1) }

// Save writes the model, with the weights of each encoder.
func (m *Model) Save(dir string, encoders []nn.Arrays) error {
	saved := *m
	saved.SharesWords = len(encoders) > 1 && haveSameWords(encoders)
	files := TokenizerFiles(m.Tokenizer)
	for i, arrays := range encoders {
		if saved.SharesWords && i > 0 {
			arrays = maps.Clone(arrays)
			delete(arrays, wordsName)
		}
		files[encoderFile(i)] = folder.Weights(arrays)
	}
	files[ngramsFile] = folder.Weights(m.ngramArrays())
	files[guardsFile] = folder.Weights(m.guardArrays())
	return folder.WriteModel(dir, modelKind, &saved, files)
}

func haveSameWords(encoders []nn.Arrays) bool {
	for _, arrays := range encoders {
		if !slices.Equal(arrays[wordsName].Data, encoders[0][wordsName].Data) {
			return false
		}
	}
	return true
}

// ngramArrays returns the items' n-gram models. The name of each array begins with its item's index.
func (m *Model) ngramArrays() nn.Arrays {
	arrays := nn.Arrays{}
	for i, it := range m.Items {
		if it.NGrams == nil {
			continue
		}
		for name, data := range it.NGrams.Vectors() {
			arrays[fmt.Sprint(i, ".", name)] = nn.NewArray(data, []int{len(data)})
		}
	}
	return arrays
}

func (m *Model) guardArrays() nn.Arrays {
	arrays := nn.Arrays{}
	for name, set := range m.guardSets() {
		arrays[name] = nn.NewArray(*set, []int{len(*set)})
	}
	return arrays
}

// guardSets returns every set of the guards, by its name in the model's file.
func (m *Model) guardSets() map[string]*guard.Set {
	sets := map[string]*guard.Set{}
	for i, lexicon := range m.Lexicons {
		sets[fmt.Sprint("usage.", i, ".words")] = &lexicon.Words
		sets[fmt.Sprint("usage.", i, ".pairs")] = &lexicon.Pairs
	}
	for i, it := range m.Items {
		if it.Guard != nil {
			sets[fmt.Sprint(i, ".stems")] = &it.Guard.Stems
			sets[fmt.Sprint(i, ".learned")] = &it.Guard.Learned
		}
	}
	return sets
}

// ReadModel returns a saved model with the weights of each encoder, for training to go on from.
func ReadModel(fsys fs.FS) (m *Model, encoders []nn.Arrays, err error) {
	m = &Model{}
	err = m.open(fsys, func(files fs.FS) (err error) {
		encoders, err = m.readEncoders(files)
		return err
	})
	return m, encoders, err
}

// open reads a saved model into m, and calls load to read the encoders' weights.
func (m *Model) open(fsys fs.FS, load func(fs.FS) error) error {
	return folder.ReadModel(fsys, modelKind, m, func(stored folder.Stored, files fs.FS) error {
		m.Stored = stored
		if err := m.read(files); err != nil {
			return err
		}
		if err := m.upgrade(); err != nil {
			return err
		}
		return load(files)
	})
}

// readEncoders returns the weights of each encoder, and checks that they fit its network.
func (m *Model) readEncoders(fsys fs.FS) (encoders []nn.Arrays, err error) {
	for encoder := range m.Outputs {
		arrays, _, err := weights.Read(fsys, encoderFile(encoder))
		if err != nil {
			return nil, err
		}
		if m.SharesWords && encoder > 0 {
			arrays[wordsName] = encoders[0][wordsName]
		}
		build := func(root nn.Path) { m.NewNetwork(encoder, SourcesUnder(root.From(arrays))) }
		if _, err := nn.Outline(0, build); err != nil {
			return nil, fmt.Errorf("%s: %w", encoderFile(encoder), err)
		}
		encoders = append(encoders, arrays)
	}
	return encoders, nil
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
	vectors := map[string]map[string][]float32{} // The keys are the item's index, and then the vector's name.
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
