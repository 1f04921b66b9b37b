// Package tfidf is the baseline for written answers: multinomial logistic regression on the
// TF-IDF of word and character n-grams.
package tfidf

import (
	"math"
	"slices"
	"strings"

	"github.com/edscore-go/edscore/internal/eval/ridge"
)

// A Model is safe for concurrent use.
type Model struct {
	k                 int
	seen              []int // the classes that had examples, ascending
	words, characters vocabulary
	regression        regression
	ridge             *ridge.Model
}

// Fit trains on texts and their classes, which run from 0 to k − 1. A text without such a class
// is left out. The same arguments give the same model.
func Fit(texts []string, classes []int, k int) *Model {
	var kept []string
	var targets []int
	for i, class := range classes[:min(len(classes), len(texts))] {
		if class >= 0 && class < k {
			kept = append(kept, texts[i])
			targets = append(targets, class)
		}
	}
	m := &Model{k: max(k, 0), seen: slices.Compact(slices.Sorted(slices.Values(targets)))}
	if len(m.seen) < 2 {
		return m
	}
	m.words = newVocabulary(wordGrams, kept)
	m.characters = newVocabulary(characterGrams, kept)
	rows := make([][]entry, len(kept))
	for i, text := range kept {
		rows[i] = m.features(text)
		targets[i], _ = slices.BinarySearch(m.seen, targets[i])
	}
	m.regression = fitRegression(rows, targets, len(m.words.idf)+len(m.characters.idf), len(m.seen))
	return m
}

// Predict returns a probability for each of the k classes. A class that had no examples gets zero,
// unless none had any, when all are equally likely. The logits are the ridge regression's, or nil without one.
func (m *Model) Predict(text string) (probabilities, logits []float64) {
	if len(m.seen) == 0 {
		return slices.Repeat([]float64{1 / float64(m.k)}, m.k), nil
	}
	logs := make([]float64, len(m.seen))
	if len(m.seen) > 1 {
		row := m.features(text)
		m.regression.logProbabilities(row, logs)
		if m.ridge != nil {
			logits = m.ridge.Logits(presence(row))
		}
	}
	probabilities = make([]float64, m.k)
	for i, class := range m.seen {
		probabilities[class] = math.Exp(logs[i])
	}
	return probabilities, logits
}

func (m *Model) features(text string) []entry {
	row := m.words.vector(text)
	for _, e := range m.characters.vector(text) {
		row = append(row, entry{Feature: len(m.words.idf) + e.Feature, Value: e.Value})
	}
	return row
}

// Familiarity returns the share of a text's pairs of words that the model knows, and the
// number of pairs. A pair that the text repeats counts as known only once.
func (m *Model) Familiarity(text string) (share float64, pairs int) {
	known := map[uint32]bool{}
	wordGrams(Fold(text), func(gram string) {
		if !strings.Contains(gram, " ") {
			return
		}
		pairs++
		if _, ok := m.words.index[Hash(gram)]; ok {
			known[Hash(gram)] = true
		}
	})
	return float64(len(known)) / float64(max(1, pairs)), pairs
}
