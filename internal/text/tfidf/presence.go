package tfidf

import (
	"slices"

	"github.com/edscore-go/edscore/internal/eval/ridge"
)

// AddRidge fits a second model on the same n-grams: ridge regression of the score on which of them a text has.
// Unlike TF-IDF, that doesn't scale a text to unit length, so saying more can earn more. The levels must have values.
// See [ridge.Fit] for the arguments.
func (m *Model) AddRidge(texts []string, shares [][]float64, values []float64) {
	features := len(m.words.idf) + len(m.characters.idf)
	if features == 0 {
		return
	}
	rows := make([][]entry, len(texts))
	for i, text := range texts {
		rows[i] = presence(m.features(text))
	}
	m.ridge = new(ridge.Fit(rows, features, shares, values))
}

func presence(row []entry) []entry {
	row = slices.Clone(row)
	for i := range row {
		row[i].Value = 1
	}
	return row
}
