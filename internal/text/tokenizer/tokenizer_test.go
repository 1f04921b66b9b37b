package tokenizer

import (
	"slices"
	"testing"
)

// Package sciedbert holds whole tokenizers to Hugging Face's ids.

func TestMergesGoByRankAndThenFromTheLeft(t *testing.T) {
	const a, b, aa, ba, aaaa = 0, 1, 2, 3, 4
	m := merges{{b, a}: {0, ba}, {a, a}: {1, aa}, {aa, aa}: {2, aaaa}}
	for _, c := range [][2][]int32{
		{{a}, {a}},
		{{a, a, a}, {aa, a}},
		{{b, a, a, a}, {ba, aa}},
		{{a, a, a, a, a, a, a}, {aaaa, aa, a}},
	} {
		word := slices.Clone(c[0])
		if got := word[:m.apply(word)]; !slices.Equal(got, c[1]) {
			t.Errorf("%v gave %v, want %v", c[0], got, c[1])
		}
	}
}

func TestADamagedCharacterMapNeverPanics(t *testing.T) {
	if _, err := newCharacterMap([]byte{200, 0, 0, 0, 1}); err == nil {
		t.Error("a map that is cut short was accepted")
	}
	m, err := newCharacterMap([]byte{4, 0, 0, 0, 255, 255, 255, 255})
	if got := m.normalize("CO₂"); err != nil || got != "CO₂" {
		t.Errorf("got %q, %v", got, err)
	}
}
