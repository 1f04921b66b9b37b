package tfidf

import (
	"errors"
	"slices"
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
