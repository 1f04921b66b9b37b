package sciedbert

import (
	"fmt"
	"slices"
	"testing"

	"github.com/edscore-go/edscore/sciedbert/score"
)

func TestSuggestionsHaveEachKindOfAnswerInProportion(t *testing.T) {
	t.Parallel()
	var pool []Answer
	for i := range 63 {
		kind := "the soup is hot and the soup is hot"
		if i >= 47 {
			kind = "metal conducts metal conducts metal conducts heat"
		}
		pool = append(pool, Answer{Item: "a", Text: fmt.Sprint(kind, " ", i)})
	}
	pool = append(pool, Answer{Item: "b", Text: "heat"}, Answer{Item: "b", Text: " Heat. "}, Answer{Item: "b"})
	got, err := Suggest(t.Context(), tinyBase, pool, 4, nil)
	must(t, err)
	rarer := slices.DeleteFunc(slices.Clone(got), func(s score.Suggestion) bool { return s.Index < 47 || s.Index > 62 })
	if len(got) != 5 || got[4].Index != 63 || len(rarer) != 1 {
		t.Errorf("%+v", got)
	}
	_, err = Suggest(t.Context(), tinyBase, pool, 0, nil)
	wantError(t, err, "at least 1")
}

func TestAModelSuggestsWhatItIsUnsureOf(t *testing.T) {
	t.Parallel()
	scorer := open(t, save(t, trained(t)))
	learned := answersOf(generate("glass", 300, 2))
	pool := slices.Concat(learned, answersOf(generate("glass", 200, 11)))
	for _, text := range []string{"heat is cold", "a metal glass", "conducts the air", "moves heat metal"} {
		pool = append(pool, Answer{Item: "glass", Text: text})
	}
	got, err := scorer.Suggest(t.Context(), pool, 5)
	must(t, err)
	scores := mustScore(t, scorer, pool...)
	chosen := 0.0
	all := 0.0
	for _, s := range got {
		chosen += (1 - scores[s.Index].Confidence) / float64(len(got))
		if slices.Contains(learned, pool[s.Index]) {
			t.Errorf("%q was learned from", pool[s.Index].Text)
		}
	}
	for _, s := range scores[len(learned):] {
		all += (1 - s.Confidence) / float64(len(scores)-len(learned))
	}
	if len(got) != 5 || !(chosen > 2*all) {
		t.Errorf("%d suggestions have a mean doubt of %.4f, and all answers %.4f", len(got), chosen, all)
	}
}
