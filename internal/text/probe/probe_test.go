package probe

import (
	"math/rand/v2"
	"strings"
	"testing"
)

func TestNegate(t *testing.T) {
	for text, want := range map[string]string{
		"This is hot, and it will melt.":     "This is not hot, and it will not melt.",
		"It isn't wet and it can't be seen.": "It is wet and it can be seen.",
		"The island does not move":           "The island does move",
		"Heat moves.":                        "It is not true that Heat moves.",
		"":                                   "",
	} {
		if got := Negate(text); got != want {
			t.Errorf("%q: got %q, want %q", text, got, want)
		}
	}
}

func TestEditsChangeOnlyWhatMatters(t *testing.T) {
	const best = "After 3 hours the Tt plant is taller than the weed, at 40 cm."
	source := Source{Best: best, Good: []string{best, "Tt is 40 cm", "40cm, for Tt"}}
	written := map[string]string{}
	for _, kind := range Kinds {
		written[kind.Name] = kind.Write(source, rand.New(rand.NewPCG(1, 2)))
	}
	for name, want := range map[string]string{
		"reversed": "is short than",
		"swapped":  "weed is taller than the plant",
		"number":   "3 hours the Tt plant is taller than the weed, at 740 cm",
		"unit":     "at 40 kilopascals.",
		"case":     "the tt plant",
	} {
		if got := written[name]; !strings.Contains(got, want) {
			t.Errorf("%s: %q lacks %q", name, got, want)
		}
	}
}
