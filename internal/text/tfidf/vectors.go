package tfidf

import (
	"errors"
	"slices"

	"github.com/edscore-go/edscore/internal/eval/ridge"
)

// Vectors returns the model as named lists of numbers, for [FromVectors]. They hold hashes, and no text.
func (m *Model) Vectors() map[string][]float32 {
	vectors := map[string][]float32{"classes": convert[float32](m.seen), "parameters": convert[float32](m.regression.parameters)}
	for name, v := range map[string]vocabulary{"words": m.words, "characters": m.characters} {
		hashes := make([]float32, len(v.idf))
		for hash, feature := range v.index {
			hashes[feature] = float32(hash)
		}
		vectors[name+".hashes"], vectors[name+".idf"] = hashes, convert[float32](v.idf)
	}
	if r := m.ridge; r != nil {
		vectors["ridge.line"] = convert[float32](append([]float64{r.Lines[0].Intercept}, r.Lines[0].Weights...))
		vectors["ridge.slopes"], vectors["ridge.biases"] = convert[float32](r.Slopes[0]), convert[float32](r.Biases)
	}
	return vectors
}

// FromVectors makes a model of k classes from the result of [Model.Vectors].
func FromVectors(vectors map[string][]float32, k int) (*Model, error) {
	m, sound := &Model{k: k, seen: convert[int](vectors["classes"])}, true
	read := func(name string, analyze analyzer) vocabulary {
		v := vocabulary{analyze: analyze, index: map[uint32]int{}, idf: convert[float64](vectors[name+".idf"])}
		for feature, hash := range vectors[name+".hashes"] {
			v.index[uint32(hash)] = feature
		}
		sound = sound && len(vectors[name+".hashes"]) == len(v.idf)
		return v
	}
	m.words, m.characters = read("words", wordGrams), read("characters", characterGrams)
	m.regression = regression{len(m.seen), convert[float64](vectors["parameters"])}
	if len(m.seen) > 1 && len(m.regression.parameters) != len(m.seen)*(1+len(m.words.idf)+len(m.characters.idf)) {
		sound = false
	}
	if line := convert[float64](vectors["ridge.line"]); len(line) > 0 {
		slopes, biases := convert[float64](vectors["ridge.slopes"]), convert[float64](vectors["ridge.biases"])
		m.ridge = &ridge.Model{Lines: []ridge.Line{{Intercept: line[0], Weights: line[1:]}}, Slopes: [][]float64{slopes}, Biases: biases}
		sound = sound && len(line) == 1+len(m.words.idf)+len(m.characters.idf) && len(slopes) == k && len(biases) == k
	}
	if !sound || slices.ContainsFunc(m.seen, func(class int) bool { return class < 0 || class >= k }) {
		return nil, errors.New("the parts of the n-gram model don't fit together")
	}
	return m, nil
}

func convert[To, From int | float32 | float64](values []From) []To {
	converted := make([]To, len(values))
	for i, x := range values {
		converted[i] = To(x)
	}
	return converted
}
