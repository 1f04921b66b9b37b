package dpa_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"time"

	"github.com/edscore-go/edscore/dpa"
	"github.com/edscore-go/edscore/pretrain"
	"github.com/edscore-go/edscore/training"
)

func ExampleTrain() {
	var data dpa.Data
	for s := range 50 {
		history, skill := dpa.History{Student: fmt.Sprint("student ", s)}, s%10
		for e := range 20 {
			credit := 0.0
			if e%10 < skill {
				credit = 1
			}
			history.Interactions = append(history.Interactions, dpa.Interaction{Exercise: fmt.Sprint("q", e), Correct: &credit})
		}
		if data.Histories = append(data.Histories, history); s < 30 { // the rest have no score
			data.Scores = append(data.Scores, dpa.Score{Student: history.Student, Value: float64(10 * skill)})
		}
	}
	result, err := dpa.Train(context.Background(), data, dpa.Config{
		Pretrain: []training.Stage{{Name: "dpa", Objective: pretrain.DPA{}, Steps: 10}},
		Finetune: dpa.Finetune{Steps: 10},
	}, training.Options{})
	if err != nil {
		log.Fatal(err)
	}
	dir, err := os.MkdirTemp("", "model")
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(dir)
	fmt.Println(len(result.Predictions), "held-out predictions in", len(result.Folds), "folds; saving:", result.Save(dir))
	// Output: 30 held-out predictions in 5 folds; saving: <nil>
}

func ExamplePredictor_Predict() {
	predictor, err := dpa.Open("testdata/format-1")
	if err != nil {
		log.Fatal(err)
	}
	defer predictor.Close()

	estimates, err := predictor.Predict(context.Background(), []dpa.History{{Interactions: []dpa.Interaction{
		{Exercise: "q1", Part: "1", Response: "b", Correct: new(1.0), Elapsed: new(12 * time.Second)},
		{Exercise: "q2", Response: "a", Correct: new(0.0), Elapsed: new(31 * time.Second)},
	}}})
	if err != nil {
		log.Fatal(err)
	}
	e := estimates[0]
	fmt.Printf("%.0f (%.0f to %.0f): %s\n", e.Value, e.Low, e.High, e.Note)
	// Output: 641 (432 to 849): shorter than any history in training (15), so drawn towards the average score; no known value of exp_time, inactive_time, which training had
}
