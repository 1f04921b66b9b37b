package language

import "testing"

func TestTheBaseSuitsTheLanguage(t *testing.T) {
	for text, want := range map[string]string{
		"The water vapor in the air condenses on the cold glass.": EnglishBase,
		"50 N":                 EnglishBase,
		"Carbon dioxide":       EnglishBase,
		"It is λ = v/f and ΔT": EnglishBase,
		"El vapor de agua del aire se condensa en el vaso frío.": MultilingualBase,
		"Der Wasserdampf kondensiert an dem kalten Glas.":        MultilingualBase,
		"空气中的水蒸气遇冷凝结成水。":                                         MultilingualBase,
		"συμπύκνωση":                                             MultilingualBase,
	} {
		if got := BaseFor([]string{text}); got != want {
			t.Errorf("%q: got %s", text, got)
		}
	}
}
