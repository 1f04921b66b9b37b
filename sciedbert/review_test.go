package sciedbert

import (
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/edscore-go/edscore/evaluate/heldout"
	"github.com/edscore-go/edscore/internal/lists"
	"github.com/edscore-go/edscore/internal/text/language"
	"github.com/edscore-go/edscore/sciedbert/score"
)

var frozenConfig = Config{Finetune: Finetune{Encoder: EncoderFrozen}}

// noisy returns answers of which a share have a score drawn at random.
func noisy(item string, n int, share float64) []Scored {
	rng := rand.New(rand.NewPCG(1, 2))
	scored := generate(item, n, 1)
	for i := range scored {
		if rng.Float64() < share {
			scored[i].Score = strconv.Itoa(rng.IntN(3))
		}
	}
	return scored
}

func TestAnUnflaggedAnswerIsLikelierRightThanWrong(t *testing.T) {
	t.Parallel()
	config := frozenConfig
	config.Split.Untested = true
	dir := save(t, mustTrain(t, Data{Train: noisy("", 200, 0.7)}, config))
	asked := answersOf(generate("", 100, 9))
	doubtful := 0
	for _, s := range mustScore(t, open(t, dir), asked...) {
		if s.Review != (s.Reasons != 0) || s.Review != (s.Note != "") {
			t.Errorf("the flag and the reasons differ: %+v", s)
		}
		if s.Confidence < 0.5 {
			doubtful++
			if !s.Reasons.Has(score.ReasonLowConfidence) {
				t.Errorf("no review: %+v", s)
			}
		}
	}
	if doubtful < 30 {
		t.Errorf("only %d answers are doubtful, which the share to review might cover", doubtful)
	}
	for _, s := range mustScore(t, open(t, dir, score.WithReviewBelow(0.35)), asked...) {
		if s.Reasons.Has(score.ReasonLowConfidence) != (s.Confidence < 0.35) {
			t.Errorf("the caller's threshold is not the one in use: %+v", s)
		}
	}
}

func TestAQuestionThatMissesTheBarsIsHeld(t *testing.T) {
	t.Parallel()
	result := mustTrain(t, Data{Train: append(noisy("good", 300, 0), noisy("bad", 300, 0.6)...)}, frozenConfig)
	for _, p := range result.HeldOut.Cases {
		if strings.Contains(p.Model().Note, "score this question alone") != (p.Target == "bad") {
			t.Fatalf("in the test: %+v", p)
		}
	}
	dir := save(t, result)
	asked := []Answer{{Item: "good", Text: "heat moves and metal conducts"}, {Item: "bad", Text: "it gets cold"}}
	scores := mustScore(t, open(t, dir), asked...)
	isHeld := func(s score.Score) bool { return s.Reasons.Has(score.ReasonNotReady) }
	if isHeld(scores[0]) || !isHeld(scores[1]) || !scores[1].Review {
		t.Errorf("got %+v", scores)
	}
	if s := mustScore(t, open(t, dir, score.WithReviewBelow(0)), asked...)[1]; s.Reasons.Has(score.ReasonNotReady) {
		t.Errorf("with a threshold: %+v", s)
	}
}

func TestNoScoreIsOneThatTheModelFindsUnlikely(t *testing.T) {
	t.Parallel()
	train := generate("", 10, 1)
	for i := range train {
		train[i].Score = "5"
	}
	train[0].Score = "0"
	config := frozenConfig
	config.Scale = []float64{0, 5, 0.5}
	config.Split.Untested = true
	scorer := open(t, save(t, mustTrain(t, Data{Train: train}, config)))
	for _, s := range mustScore(t, scorer, answersOf(generate("", 19, 2))...) {
		if s.Prediction != "5" && s.Prediction != "0" {
			t.Errorf("a new answer got %s, with a confidence of %.2f", s.Prediction, s.Confidence)
		}
	}
}

func TestAnAnswerThatWasAlwaysMarkedOneWayGetsThatMark(t *testing.T) {
	t.Parallel()
	marked := func(text, score string) Scored { return Scored{Answer: Answer{Text: text}, Score: score} }
	train := append(generate("", 90, 1),
		marked("Heat moves and metal conducts, or not.", "0"), marked("Bb", "2"), marked("bb", "0"),
		marked("heat moves and metal conducts a lot", "0"), marked("heat moves and metal conducts a lot", "2"),
	)
	config := frozenConfig
	config.Split.Untested = true
	scorer := open(t, save(t, mustTrain(t, Data{Train: train}, config)))
	for text, want := range map[string]string{
		"<p>Heat moves  and metal conducts, or not</p>": "0", "Bb": "2", "bb": "0",
	} {
		if s := mustScore(t, scorer, Answer{Text: text})[0]; s.Prediction != want || s.Confidence < 0.5 {
			t.Errorf("%q got %s with a confidence of %.2f, want %s", text, s.Prediction, s.Confidence, want)
		}
	}
	if s := mustScore(t, scorer, Answer{Text: "heat moves and metal conducts a lot"})[0]; s.Confidence > 0.9 {
		t.Errorf("an answer whose marks differ got %s with a confidence of %.2f", s.Prediction, s.Confidence)
	}
}

func TestResubmissionsAreHeldOutTogether(t *testing.T) {
	t.Parallel()
	train := generate("", 100, 1)
	for i := range train {
		train[i].Student = strconv.Itoa(i / 2)
	}
	result := mustTrain(t, Data{Train: train}, frozenConfig)
	studentOf := func(p heldout.Case) string { return p.Student }
	for student, tested := range lists.GroupBy(result.HeldOut.Cases, studentOf) {
		if len(tested) != 2 {
			t.Errorf("student %s has one answer in training and one in the test", student)
		}
	}
}

func TestABaseThatCannotReadTheAnswersIsRefused(t *testing.T) {
	t.Parallel()
	for _, text := range []string{"空气中的水蒸气遇冷凝结成水。", "Водяной пар конденсируется на стакане."} {
		train := append(generate("english", 200, 1), generate("other", 20, 1)...)
		for i := range 20 {
			train[200+i].Text = text
		}
		_, err := Check(t.Context(), Data{Train: train}, Config{Base: tinyBase})
		wantError(t, err, `item "other"; choose one that knows the language, such as `+language.MultilingualBase)
	}
}

func TestAnswersWithOneWordingShareTheirLuck(t *testing.T) {
	t.Parallel()
	test := generate("", 10, 2)
	data := Data{Train: generate("", 60, 1), Test: slices.Concat(test, test)}
	data.Test[0].Text = strings.ToUpper(test[0].Text) + "!"
	units := lists.GroupBy(
		mustTrain(t, data, frozenConfig).HeldOut.Cases,
		func(c heldout.Case) string { return c.Unit },
	)
	if len(units) != 10 {
		t.Errorf("10 wordings make %d units", len(units))
	}
}
