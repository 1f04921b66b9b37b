package sciedbert

import (
	"fmt"
	"strings"
	"testing"

	"github.com/edscore-go/edscore/sciedbert/score"
)

func TestGuardsWorkFromAFewAnswers(t *testing.T) {
	t.Parallel()
	var train []Scored
	for _, item := range []string{"a", "b"} {
		for _, a := range generate(item, 12, 1) {
			a.Score = map[string]string{"0": "4", "1": "5", "2": "5"}[a.Score]
			train = append(train, a)
		}
	}
	// No training answer earned nothing, so all junk earns credit.
	r := mustTrain(t, Data{Train: train}, Config{Scale: []float64{0, 5}, Finetune: Finetune{Encoder: EncoderFrozen}})
	scorer := open(t, save(t, r), score.WithReviewBelow(0))
	for text, want := range map[string]score.Reasons{
		"heat moves and the soup is hot":                               0,
		"I do not know":                                                score.ReasonOffTopic,
		"we had the fox in the wood":                                   score.ReasonOffTopic,
		"it gets cold metal heat conducts soup spoon glass moves":      score.ReasonKeywords,
		"it gets cold, metal, much, heat, should, soup, also, glass":   score.ReasonKeywords,
		"heat moves and it gets cold heat moves and it gets cold":      score.ReasonRepetitive,
		"Die Wärme geht vom heißen Wasser in den kälteren Löffel über": score.ReasonLanguage,
		"Der Metal Spoon bleibt beim Glass kalt":                       score.ReasonLanguage,

		"热量从温度高的物体传到温度低的物体": score.ReasonLanguage,
	} {
		got := mustScore(t, scorer, Answer{Item: "a", Text: text})[0]
		if got.Reasons != want || got.Review != (want != 0) {
			t.Errorf("%q: got %q with review %v, want %q", text, got.Reasons, got.Review, want)
		}
	}
}

func TestJunkThatEarnsNothingNeedsNoPersonUnlessItIsUnread(t *testing.T) {
	t.Parallel()
	scorer := open(t, save(t, trained(t)), score.WithReviewBelow(0))
	english := Answer{Item: "glass", Text: "I do not know"}
	german := Answer{Item: "glass", Text: "Ich weiß es leider nicht"}
	got := mustScore(t, scorer, english, german)
	if got[0].Prediction != "0" || got[0].Review || got[1].Reasons != score.ReasonLanguage || !got[1].Review {
		t.Errorf("%+v", got)
	}
}

func TestAGuardThatIsOffIsNamed(t *testing.T) {
	t.Parallel()
	train := generate("", 30, 1)
	for i := range train {
		train[i].Text = fmt.Sprint("Wärme geht vom Wasser zum Löffel ", i)
	}
	o, err := Check(t.Context(), Data{Train: train}, Config{Base: tinyBase})
	if err != nil || !strings.Contains(fmt.Sprint(o.Warnings), "lists of keywords is off") {
		t.Errorf("%q, %v", o.Warnings, err)
	}
}

func TestTheReviewThresholdCanBeChanged(t *testing.T) {
	t.Parallel()
	dir := save(t, trained(t))
	asked := answersOf(generate("glass", 30, 9))
	usual := mustScore(t, open(t, dir), asked...)
	bar := usual[0].Confidence
	for i, s := range mustScore(t, open(t, dir, score.WithReviewBelow(bar)), asked...) {
		if s.Review != (s.Confidence < bar || s.Reasons != 0) || s.Confidence != usual[i].Confidence {
			t.Errorf("below %v: %+v", bar, s)
		}
	}
	_, err := Open(dir, score.WithReviewBelow(80))
	wantError(t, err, "from 0 to 1")
}
