package tfidf

import (
	"errors"
	"slices"

	"github.com/edscore-go/edscore/internal/eval/ridge"
	"github.com/edscore-go/edscore/internal/eval/stats"
)

// Vectors returns the model as named lists of numbers, for [FromVectors]. They hold hashes, and no text.
func (m *Model) Vectors() map[string][]float32 {
	vectors := map[string][]float32{
		"classes":           stats.Convert[float32](m.seen),
		"parameters":        stats.Convert[float32](m.regression.parameters),
		"words.hashes":      m.words.hashes(),
		"words.idf":         stats.Convert[float32](m.words.idf),
		"characters.hashes": m.characters.hashes(),
		"characters.idf":    stats.Convert[float32](m.characters.idf),
	}
	if r := m.ridge; r != nil {
		vectors["ridge.line"] = stats.Convert[float32](append([]float64{r.Lines[0].Intercept}, r.Lines[0].Weights...))
		vectors["ridge.slopes"] = stats.Convert[float32](r.Slopes[0])
		vectors["ridge.biases"] = stats.Convert[float32](r.Biases)
	}
	return vectors
}

// hashes returns the hash of each feature's n-gram.
func (v vocabulary) hashes() []float32 {
	hashes := make([]float32, len(v.idf))
	for hash, feature := range v.index {
		hashes[feature] = float32(hash)
	}
	return hashes
}

// FromVectors makes a model of k classes from the result of [Model.Vectors].
func FromVectors(vectors map[string][]float32, k int) (*Model, error) {
	if !fitTogether(vectors, k) {
		return nil, errors.New("the parts of the n-gram model don't fit together")
	}
	m := &Model{
		k:          k,
		seen:       stats.Convert[int](vectors["classes"]),
		words:      vocabularyFrom(wordGrams, vectors["words.hashes"], vectors["words.idf"]),
		characters: vocabularyFrom(characterGrams, vectors["characters.hashes"], vectors["characters.idf"]),
		regression: regression{k: len(vectors["classes"]), parameters: stats.Convert[float64](vectors["parameters"])},
	}
	if line := stats.Convert[float64](vectors["ridge.line"]); len(line) > 0 {
		m.ridge = &ridge.Model{
			Lines:  []ridge.Line{{Intercept: line[0], Weights: line[1:]}},
			Slopes: [][]float64{stats.Convert[float64](vectors["ridge.slopes"])},
			Biases: stats.Convert[float64](vectors["ridge.biases"]),
		}
	}
	return m, nil
}

// fitTogether reports whether some vectors have the lengths and the classes that a model of k classes needs.
func fitTogether(vectors map[string][]float32, k int) bool {
	size := func(name string) int { return len(vectors[name]) }
	isOutside := func(class int) bool { return class < 0 || class >= k }
	weights := 1 + size("words.idf") + size("characters.idf") // The first is the intercept.
	switch {
	case size("words.hashes") != size("words.idf") || size("characters.hashes") != size("characters.idf"):
		return false
	case size("classes") > 1 && size("parameters") != size("classes")*weights:
		return false
	case slices.ContainsFunc(stats.Convert[int](vectors["classes"]), isOutside):
		return false
	case size("ridge.line") > 0:
		return size("ridge.line") == weights && size("ridge.slopes") == k && size("ridge.biases") == k
	}
	return true
}

func vocabularyFrom(analyze analyzer, hashes, idf []float32) vocabulary {
	v := vocabulary{analyze: analyze, index: map[uint32]int{}, idf: stats.Convert[float64](idf)}
	for feature, hash := range hashes {
		v.index[uint32(hash)] = feature
	}
	return v
}
