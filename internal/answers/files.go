package answers

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"slices"

	"github.com/edscore-go/edscore/internal/answers/ideas"
	"github.com/edscore-go/edscore/internal/data/folder"
	"github.com/edscore-go/edscore/internal/ml/nn"
	"github.com/edscore-go/edscore/internal/ml/weights"
	"github.com/edscore-go/edscore/internal/serving"
	"github.com/edscore-go/edscore/internal/text/guard"
)

const (
	modelKind   = serving.KindAnswers
	methodsFile = "methods.safetensors"
	guardsFile  = "guards.safetensors"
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
	files[methodsFile] = folder.Weights(m.methodArrays())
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

// bulkyMethods calls yield with those of every item, and with what the names of its arrays begin with.
func (m *Model) bulkyMethods(yield func(prefix string, b bulky, it *Item)) {
	for i, it := range m.withNewItem() {
		for _, member := range it.Blend {
			if b, ok := member.Fitted.(bulky); ok {
				yield(fmt.Sprint(i, ".", member.Name, "."), b, it)
			}
		}
	}
}

func (m *Model) methodArrays() nn.Arrays {
	arrays := nn.Arrays{}
	m.bulkyMethods(func(prefix string, b bulky, _ *Item) {
		putVectors(arrays, prefix, b.vectors())
	})
	for i, own := range m.Ideas {
		putVectors(arrays, ideasPrefix(i), own.Vectors())
	}
	return arrays
}

func ideasPrefix(i int) string { return fmt.Sprint("ideas.", i, ".") }

func putVectors(arrays nn.Arrays, prefix string, all vectors) {
	for name, data := range all {
		arrays[prefix+name] = nn.NewArray(data, []int{len(data)})
	}
}

// vectorsBelow undoes [putVectors].
func vectorsBelow(arrays nn.Arrays, prefix string) vectors {
	all := vectors{}
	for name, array := range nn.Below(arrays, prefix) {
		all[name] = array.Data
	}
	return all
}

func (m *Model) guardArrays() nn.Arrays {
	arrays := nn.Arrays{}
	for name, set := range m.guardSets() {
		arrays[name] = nn.NewArray(*set, []int{len(*set)})
	}
	for i, it := range m.withNewItem() {
		if it.Meaning != nil {
			putVectors(arrays, meaningPrefix(i), it.Meaning.Vectors())
		}
	}
	return arrays
}

func meaningPrefix(i int) string { return fmt.Sprint(i, ".meaning.") }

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
	return folder.ReadModel(fsys, modelKind, func(c folder.Contents) error {
		arrays, err := upgrade(c, m)
		if err != nil {
			return err
		}
		if err := m.check(); err != nil {
			return folder.Damaged(err)
		}
		m.Stored = c.Stored
		m.Index()
		if m.Tokenizer, err = OpenTokenizer(c.Files, nil, m.BERT); err != nil {
			return err
		}
		if err := errors.Join(m.loadMethods(arrays), m.readGuards(c.Files)); err != nil {
			return err
		}
		return load(c.Files)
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
	for i, it := range m.withNewItem() {
		if it.Meaning == nil {
			continue
		}
		if err := it.Meaning.Load(vectorsBelow(arrays, meaningPrefix(i))); err != nil {
			return fmt.Errorf("%s: the arrays %s* are damaged: %w", it, meaningPrefix(i), err)
		}
	}
	return nil
}

func (m *Model) loadMethods(arrays nn.Arrays) (err error) {
	for i, own := range m.Ideas {
		own.Set = &ideas.Set{}
		if err := own.Load(vectorsBelow(arrays, ideasPrefix(i)), m.BERT.Hidden); err != nil {
			return fmt.Errorf("the arrays %s* are damaged: %w", ideasPrefix(i), err)
		}
	}
	m.bulkyMethods(func(prefix string, b bulky, it *Item) {
		failure := b.load(vectorsBelow(arrays, prefix), len(it.Levels))
		if byIdeas, ok := b.(*ideaWeights); ok && failure == nil && byIdeas.inputs() != m.Ideas[*it.Ideas].Len() {
			failure = errMisfit
		}
		if failure != nil {
			err = fmt.Errorf("%s: the arrays %s* are damaged: %w", it, prefix, failure)
		}
	})
	return err
}
