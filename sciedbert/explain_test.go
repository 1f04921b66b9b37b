package sciedbert

import (
	"math"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestExplanationFindsTheWordsThatEarned(t *testing.T) {
	t.Parallel()
	scorer := open(t, save(t, trained(t)))
	short := Answer{Item: "glass", Text: "  café is hot\tand metal conducts and it gets cold "}
	long := Answer{Item: "glass", Text: strings.Repeat("it gets cold and ", 12)}
	explained, err := scorer.Explain(t.Context(), []Answer{short, long, {Item: "glass"}, {Item: "none", Text: "heat"}})
	must(t, err)
	if diff := cmp.Diff(mustScore(t, scorer, short)[0], explained[0].Score); diff != "" {
		t.Error(diff)
	}
	top := explained[0].Spans[0]
	if word := short.Text[top.Start:top.End]; word != "metal" && word != "conducts" || !(top.Effect > 0) {
		t.Errorf("the top span is %q, with the effect %.3f", word, top.Effect)
	}
	expected := func(text string) float64 {
		p := mustScore(t, scorer, Answer{Item: "glass", Text: text})[0].Probabilities
		return p[1].P + 2*p[2].P
	}
	want := expected(short.Text) - expected(short.Text[:top.Start]+short.Text[top.End:])
	if math.Abs(top.Effect-want) > 1e-9 {
		t.Errorf("the effect is %v, and removing the span gives %v", top.Effect, want)
	}
	for i, want := range []int{10, 19, 0, 0} {
		if got := len(explained[i].Spans); got != want {
			t.Errorf("answer %d has %d spans, want %d", i, got, want)
		}
	}
}
