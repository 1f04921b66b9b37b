package server

import (
	"encoding/csv"
	"encoding/json"
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/edscore-go/edscore/dpa/predict"
	"github.com/edscore-go/edscore/internal/simulate"
)

// The log goes from a file to JSON and back, and is compared with the simulator's own students.
func TestEstimatesAreThoseOfTheSDK(t *testing.T) {
	s := start(t)
	predictor := must(predict.Open(logsModel))
	defer predictor.Close()
	agrees := func(got interval, h predict.History) bool {
		want := must(predictor.Predict(t.Context(), []predict.History{h}))[0]
		return max(math.Abs(got.Prediction-want.Value), math.Abs(got.Low-want.Low), math.Abs(got.High-want.High)) < 1e-3
	}
	_, log := simulatedLog(t)
	histories := decoded[uploadedLog](send(t, s, postForm("/v1/histories", "file@log.csv", log), 200)).Histories
	slices.Reverse(histories[0].Interactions) // their times put them back in order
	body := must(json.Marshal(predictRequest{Histories: histories, Steps: 4}))
	reply := decoded[predictReply](send(t, s, post("/v1/predict", string(body)), 200))
	rows := must(csv.NewReader(send(t, s, postForm("/v1/predict/file", "file@log.csv", log), 200).Body).ReadAll())
	if len(reply.Estimates) != 3 || len(rows) != 4 || reply.Level != 0.9 {
		t.Fatalf("got %+v and %q", reply, rows)
	}
	for i, got := range reply.Estimates {
		h, _ := simulate.New(3, 30).Student(i)
		if got.Student.text != h.Student || !agrees(got.interval, h) || rows[i+1][2] != fmt.Sprint(got.Prediction) {
			t.Errorf("student %d has %+v and %q", i, got, rows[i+1])
		}
		if len(got.Trend) != 4 {
			t.Fatalf("student %d has the trend %+v", i, got.Trend)
		}
		for step, p := range got.Trend {
			seen := h.Interactions[:(step+1)*len(h.Interactions)/4]
			if p.After != len(seen) || !agrees(p.interval, predict.History{Interactions: seen}) {
				t.Errorf("student %d has %+v at step %d", i, p, step)
			}
		}
	}
}

func TestOnlyThePastIsRead(t *testing.T) {
	const body = `{"steps": 5, "histories": [{"interactions": []}, {"student": 7, "taken_at": "2026-01-02T00:00:00Z",
		"interactions": [
			{"exercise": "q1", "correct": true, "time": "2026-01-01T00:00:00Z", "categories": {"device": "phone"}},
			{"exercise": "q2", "correct": 0.5, "time": "2026-01-03T00:00:00Z", "numbers": {"hints": null}}]}]}`
	s := start(t)
	estimates := decoded[predictReply](send(t, s, post("/v1/predict", body), 200)).Estimates
	if !slices.Equal(estimates[0].Reasons, []string{"empty"}) || estimates[1].Interactions != 1 {
		t.Errorf("got %+v", estimates)
	}
	if trend := estimates[1].Trend; len(trend) != 1 || trend[0].Time.time.Day() != 1 {
		t.Errorf("the trend is %+v", trend)
	}
	contains(t, send(t, s, get("/v1/models"), 200).Body.String(), `"kind":"dpa"`, `"kind":"sciedbert"`)
}

func TestAnEdNetLogNeedsItsKeyAndIsSorted(t *testing.T) {
	const log = "question_id,user_answer\nq1,a\n"
	s := start(t)
	for _, set := range []string{"data.format=ednet", "data.log.format=ednet"} {
		parts := []string{"file@u2.csv", log, "file@u1.csv", log, "set", set}
		contains(t, send(t, s, postForm("/v1/histories", parts...), 400).Body.String(), "send questions.csv")
		parts = append(parts, "exercises@questions.csv", "question_id,correct_answer\nq1,a\n")
		histories := decoded[uploadedLog](send(t, s, postForm("/v1/histories", parts...), 200)).Histories
		if len(histories) != 2 || histories[0].Student.text != "u1" {
			t.Errorf("with %s, the histories are %+v", set, histories)
		}
	}
}
