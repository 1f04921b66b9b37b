package tfidf

import (
	"slices"
	"testing"
)

func TestLargeSetsDropRareGrams(t *testing.T) {
	v := New(append(slices.Repeat([]Grams{Count("ab")}, manyTexts), Count("xy")))
	if common, rare := v.Row(Count("ab")), v.Row(Count("xy")); len(common) != v.Size() || len(rare) != 0 {
		t.Errorf("a common text has %v, and a rare one %v", common, rare)
	}
}
