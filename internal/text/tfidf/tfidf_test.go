package tfidf

import (
	"slices"
	"testing"
)

func TestLargeSetsDropRareGrams(t *testing.T) {
	v := newVocabulary(wordGrams, append(slices.Repeat([]string{"common"}, manyTexts), "rare"))
	if len(v.vector("common", 0)) != 1 || len(v.vector("rare", 0)) != 0 {
		t.Errorf("the vocabulary is %v", v.index)
	}
}
