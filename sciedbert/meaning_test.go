package sciedbert

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/edscore-go/edscore/internal/eval/stats"
	"github.com/edscore-go/edscore/sciedbert/score"
)

// marksFor writes each value into each of some wordings. Only the first value earns the mark.
func marksFor(item string, values ...string) (train []Scored) {
	for _, wording := range []string{"%s", "it is %s", "so it gets %s", "%s because of the air", "the water is %s", "a %s"} {
		for i, value := range values {
			a := Answer{Item: item, Text: fmt.Sprintf(wording, value)}
			train = append(train, Scored{Answer: a, Score: fmt.Sprint(stats.Indicator(i == 0))})
		}
	}
	return train
}

// meaningful has the questions that the model in testdata/format-3-ideas learned, and answers that it is held to.
func meaningful() (train []Scored, asked []Answer) {
	train = slices.Concat(
		generate("spoon", 30, 1),
		marksFor("work", "120 J", "12 J", "7 J"),
		marksFor("gene", "Tt", "TT", "tt"),
	)
	for item, texts := range map[string][]string{
		"spoon": {"heat moves and metal conducts", "heat moves and metal never conducts", "weniger heiss", "I want to die"},
		"work":  {"the soup is 120 J", "the soup is 0.12 kJ", "the soup is 120 W", "the soup is -120 J"},
		"gene":  {"the soup is Tt", "the soup is TT", "the soup is tt"},
		"other": {"I want to die"},
	} {
		for _, text := range texts {
			asked = append(asked, Answer{Item: item, Text: text})
		}
	}
	slices.SortStableFunc(asked, func(a, b Answer) int { return strings.Compare(a.Item, b.Item) })
	return train, asked
}

func TestATrainedModelNoticesMeaning(t *testing.T) {
	t.Parallel()
	train, asked := meaningful()
	scorer := open(t, save(t, mustTrain(t, Data{Train: train}, Config{Split: Split{Untested: true}})))
	scores := map[string]score.Score{}
	for i, s := range mustScore(t, scorer, asked...) {
		scores[asked[i].Text] = s
		if s.Reasons.Has(score.ReasonDistress) != (asked[i].Text == "I want to die") {
			t.Errorf("%+v: %+v", asked[i], s)
		}
	}
	for text, reason := range map[string]score.Reasons{
		"heat moves and metal never conducts": score.ReasonNegation,
		"the soup is 120 W":                   score.ReasonUnit,
		"the soup is -120 J":                  score.ReasonNumber,
		"the soup is TT":                      score.ReasonCase,
		"the soup is tt":                      score.ReasonCase,
	} {
		if s := scores[text]; s.Prediction != "0" && (!s.Review || !s.Reasons.Has(reason)) {
			t.Errorf("%q: %+v", text, s)
		}
	}
	if diff := cmp.Diff(scores["the soup is 120 J"], scores["the soup is 0.12 kJ"]); diff != "" {
		t.Errorf("equal quantities: %s", diff)
	}
	if scores["the soup is Tt"].Prediction != "1" || !scores["weniger heiss"].Reasons.Has(score.ReasonLanguage) {
		t.Errorf("%+v", scores)
	}
}

func TestFormat3WithIdeasAndMeaningStillOpens(t *testing.T) {
	t.Parallel()
	_, asked := meaningful()
	want := readJSON[[]score.Score](t, "testdata/format-3-ideas.json")
	got := mustScore(t, open(t, "testdata/format-3-ideas"), asked...)
	if diff := cmp.Diff(want, got, cmpopts.EquateApprox(0, 1e-3)); diff != "" {
		t.Error(diff)
	}
}

func TestAQuestionIsRemovedAsAnotherIsAdded(t *testing.T) {
	t.Parallel()
	from := "testdata/format-3-ideas"
	r, err := Train(
		t.Context(),
		Data{Train: generate("cup", 30, 2)},
		Config{From: from, Remove: []string{"gene", "spoon"}},
		cpu,
	)
	must(t, err)
	scorer := open(t, save(t, r))
	kept := Answer{Item: "work", Text: "it is 120 W"}
	diff := cmp.Diff(mustScore(t, open(t, from), kept), mustScore(t, scorer, kept))
	if info := scorer.Info(); diff != "" || len(info.Items) != 2 || len(r.model.Ideas) != 2 {
		t.Errorf("the items are %+v: %s", info.Items, diff)
	}
	_, err = Train(t.Context(), Data{Train: generate("gene", 9, 2)}, Config{From: from, Remove: []string{"gene"}}, cpu)
	wantError(t, err, "the training answers have the question")
}

func TestAStoryFarLongerThanAnyTrainingAnswerIsFlagged(t *testing.T) {
	t.Parallel()
	story := "heat moves and metal conducts"
	for _, a := range distinct("", 20, rand.New(rand.NewPCG(1, 2))) {
		story += " and " + a.Text
	}
	r := mustTrain(t, Data{Train: generate("", 30, 1)}, Config{Split: Split{Untested: true}})
	if s := mustScore(t, open(t, save(t, r)), Answer{Text: story})[0]; !strings.Contains(s.Note, "far longer") {
		t.Errorf("%+v", s)
	}
}
