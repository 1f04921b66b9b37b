package server

import (
	"math"
	"testing"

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
