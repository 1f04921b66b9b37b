package server

import (
	"math"
	"strings"
	"testing"
	"time"

	"github.com/edscore-go/edscore/dpa/predict"
)

// outcomesModel has two outcomes of yes or no, a student feature, and the next answer.
const outcomesModel = "../../dpa/testdata/format-2-outcomes"

const oneHistory = `"histories": [{"student": "a", "profile": {"categories": {"school": "b"}},
	"interactions": [{"exercise": "q1", "correct": 0}, {"exercise": "q2", "correct": 0}]}]`

var sameHistory = predict.History{
	Profile:      &predict.Profile{Categories: map[string]string{"school": "b"}},
	Interactions: []predict.Interaction{{Exercise: "q1", Correct: new(0.0)}, {Exercise: "q2", Correct: new(0.0)}},
}

func TestTheNextAnswerIsThatOfTheSDK(t *testing.T) {
	s := start(t, serveOutcomes)
	predictor := must(predict.Open(outcomesModel))
	defer predictor.Close()
	session := must(predictor.NewSession(t.Context()))
	must(session.Add(t.Context(), sameHistory.Interactions...))
	chance := must(session.Chances(t.Context(), predict.Interaction{Exercise: "q3"}))[0]
	mastery := must(session.Mastery(t.Context()))

	body := `{` + oneHistory + `, "candidates": [{"exercise": "q3"}], "mastery": true}`
	got := decoded[nextReply](send(t, s, post("/v1/next", body), 200)).Students[0]
	difference := max(math.Abs(got.Chances[0].Probability-chance), math.Abs(got.Mastery["3"]-mastery["3"]))
	if difference > 1e-6 || len(got.Mastery) == 0 {
		t.Errorf("got %+v, want %v and %v", got, chance, mastery)
	}
	contains(t, send(t, s, post("/v1/next", `{`+oneHistory+`}`), 400).Body.String(), "asks for nothing")
	contains(t, send(t, start(t), post("/v1/next", body), 400).Body.String(), "next_answer")
}

func TestSkillsScoresAndChoicesAreThoseOfTheSDK(t *testing.T) {
	s := start(t, serveOutcomes)
	predictor := must(predict.Open(outcomesModel))
	defer predictor.Close()
	wider := must(predictor.WithExercises(t.Context(), []predict.Exercise{{ID: "new", Part: "3"}}))
	session := must(wider.NewSession(t.Context()))
	must(0, session.AddScore(t.Context(), predict.Interaction{Exercise: "essay", Parts: []string{"1", "3"}}, 4, 1, 5))
	want := must(session.Choose(predict.GoalMastery, 1, predict.Interaction{Exercise: "new"}))

	const body = `{"histories": [{"interactions": [{"exercise": "essay", "part": [3, "1"], "correct": 4, "scale": [1, 5]}]}],
		"exercises": [{"exercise": "new", "part": 3}], "candidates": [{"exercise": "new"}], "mastery": true, "choose": 1}`
	got := decoded[nextReply](send(t, s, post("/v1/next", body), 200)).Students[0]
	for i, k := range must(session.Skills(time.Time{})) {
		if g := got.Skills[i]; g.Part != k.Name || g.Answers != k.Answers || math.Abs(g.Low-k.Low) > 1e-6 {
			t.Errorf("got %+v, want %+v", g, k)
		}
	}
	if math.Abs(got.Diagnosis.Choices[0].Narrows-want.Choices[0].Narrows) > 1e-6 || got.Chances[0].Note == "" {
		t.Errorf("got %+v and %+v, want %+v", got.Chances, got.Diagnosis, want)
	}
	contains(t, send(t, s, post("/v1/next", strings.Replace(body, "[1, 5]", "[0, 3]", 1)), 400).Body.String(), "scale")
}

func TestAnOutcomeIsChosenAndExplained(t *testing.T) {
	s := start(t, serveOutcomes)
	predictor := must(predict.Open(outcomesModel))
	defer predictor.Close()
	h := sameHistory
	h.Outcome = "strong"
	want := must(predictor.Explain(t.Context(), []predict.History{h}))[0]
	body := `{` + oneHistory + `, "outcome": "strong", "explain": true}`
	got := decoded[predictReply](send(t, s, post("/v1/predict", body), 200)).Estimates[0]
	if math.Abs(got.Prediction-want.Value) > 1e-4 || got.Explanation[0].Name != want.Factors[0].Name {
		t.Errorf("got %+v, want %+v", got, want)
	}
	contains(t, send(t, s, post("/v1/predict", `{`+oneHistory+`, "outcome": "tall"}`), 400).Body.String(), "passed")
	contains(t, send(t, s, get("/v1/models"), 200).Body.String(), `"yes_no":true`)
}
