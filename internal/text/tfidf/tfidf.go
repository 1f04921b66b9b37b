// Package tfidf turns a text into the TF-IDF of its word and character n-grams.
package tfidf

import (
	"cmp"
	"errors"
	"strings"

	"github.com/edscore-go/edscore/internal/eval/stats"
	"github.com/edscore-go/edscore/internal/lists"
	"github.com/edscore-go/edscore/internal/method/linear"
)

// Vectorizer knows the n-grams of some texts, by their hashes. It is safe for concurrent use.
type Vectorizer struct{ words, characters vocabulary }

// Grams is the n-grams of one text.
type Grams struct{ words, characters []gram }

// Count finds the n-grams of a text.
func Count(text string) Grams {
	text = Fold(text)
	return Grams{words: analyzer(wordGrams).count(text), characters: analyzer(characterGrams).count(text)}
}

// New learns the n-grams of some texts.
func New(texts []Grams) Vectorizer {
	return Vectorizer{
		words:      newVocabulary(lists.Map(texts, func(g Grams) []gram { return g.words })),
		characters: newVocabulary(lists.Map(texts, func(g Grams) []gram { return g.characters })),
	}
}

// Size returns the number of n-grams.
func (v Vectorizer) Size() int { return len(v.words.idf) + len(v.characters.idf) }

// Row returns a text's vector.
func (v Vectorizer) Row(text Grams) linear.Row {
	row := make(linear.Row, 0, len(text.words)+len(text.characters))
	row = v.words.appendTo(row, text.words, 0)
	return v.characters.appendTo(row, text.characters, len(v.words.idf))
}

// Presence returns a vector that has 1 for each n-gram of a text.
func (v Vectorizer) Presence(text Grams) linear.Row {
	row := make(linear.Row, 0, len(text.words)+len(text.characters))
	row = v.words.appendPresence(row, text.words, 0)
	return v.characters.appendPresence(row, text.characters, len(v.words.idf))
}

// Familiarity returns the share of a text's pairs of words that it knows, and the
// number of pairs. A pair that the text repeats counts as known only once.
func (v Vectorizer) Familiarity(text string) (share float64, pairs int) {
	known := map[uint32]bool{}
	wordGrams(Fold(text), func(gram string) {
		if !strings.Contains(gram, " ") {
			return
		}
		pairs++
		if _, ok := v.words.index[Hash(gram)]; ok {
			known[Hash(gram)] = true
		}
	})
	return float64(len(known)) / float64(max(1, pairs)), pairs
}

// Vectors returns it as named lists of numbers, for [Load]. They hold hashes, and no text.
func (v Vectorizer) Vectors() map[string][]float32 {
	return map[string][]float32{
		"words.hashes":      v.words.hashes(),
		"words.idf":         stats.Convert[float32](v.words.idf),
		"characters.hashes": v.characters.hashes(),
		"characters.idf":    stats.Convert[float32](v.characters.idf),
	}
}

// hashes returns the hash of each feature's n-gram.
func (v vocabulary) hashes() []float32 {
	hashes := make([]float32, len(v.idf))
	for hash, feature := range v.index {
		hashes[feature] = float32(hash)
	}
	return hashes
}

// Load undoes [Vectorizer.Vectors]. It passes over lists of other names.
func Load(vectors map[string][]float32) (Vectorizer, error) {
	words, wordsErr := loadVocabulary(vectors["words.hashes"], vectors["words.idf"])
	characters, err := loadVocabulary(vectors["characters.hashes"], vectors["characters.idf"])
	return Vectorizer{words: words, characters: characters}, cmp.Or(wordsErr, err)
}

func loadVocabulary(hashes, idf []float32) (vocabulary, error) {
	v := vocabulary{index: map[uint32]int{}, idf: stats.Convert[float64](idf)}
	if len(hashes) != len(idf) {
		return v, errors.New("the n-grams and their weights differ in number")
	}
	for feature, hash := range hashes {
		v.index[uint32(hash)] = feature
	}
	return v, nil
}

// Sketch returns which character n-grams a text has, folded into a vector of the given size. The dot product of two
// sketches is about the number that both texts have.
func (g Grams) Sketch(size int) []float32 {
	sketch := make([]float32, size)
	for _, own := range g.characters {
		sign := float32(1 - 2*int(own.hash&1))
		sketch[int(own.hash>>1)%size] += sign
	}
	return sketch
}
