package probe

import "testing"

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
