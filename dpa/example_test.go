package dpa_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"strings"
	"time"

	"github.com/edscore-go/edscore/dpa"
	"github.com/edscore-go/edscore/pretrain"
	"github.com/edscore-go/edscore/training"
)

// madeUpStudents returns 50 students who each did 20 exercises. The first 30 have a test score.
func madeUpStudents() (data dpa.Data) {
	for s := range 50 {
		history := dpa.History{Student: fmt.Sprint("student ", s)}
		skill := s % 10
		for e := range 20 {
			credit := 0.0
			if e%10 < skill {
				credit = 1
			}
			interaction := dpa.Interaction{Exercise: fmt.Sprint("q", e), Correct: &credit}
			history.Interactions = append(history.Interactions, interaction)
		}
		data.Histories = append(data.Histories, history)
		if s < 30 {
			data.Scores = append(data.Scores, dpa.Score{Student: history.Student, Value: float64(10 * skill)})
		}
	}
	return data
}

func ExampleTrain() {
	config := dpa.Config{
		Pretrain: []training.Stage{{Name: "dpa", Objective: pretrain.DPA{}, Steps: 10}},
		Finetune: dpa.Finetune{Steps: 10},
	}
	result, err := dpa.Train(context.Background(), madeUpStudents(), config, training.Options{})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(len(result.HeldOut.Cases), "held-out predictions in", len(result.HeldOut.Targets[0].Folds), "folds")
	fmt.Println("better than guessing the mean:", result.MAE(dpa.MethodModel) < result.MAE(dpa.MethodMean))

	dir, err := os.MkdirTemp("", "model")
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(dir)
	if err := result.Save(dir); err != nil {
		log.Print(err)
	}
	// Output:
	// 30 held-out predictions in 5 folds
	// better than guessing the mean: true
}

func ExampleCheck() {
	overview, err := dpa.Check(context.Background(), madeUpStudents(), dpa.Config{})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(overview.Interactions, "interactions, with", overview.Features)
	for _, warning := range overview.Warnings {
		fmt.Println(warning)
	}
	// Output:
	// 1000 interactions, with [exercise correctness difficulty]
	// only 30 students have scores: too few to tell methods or arms apart unless they differ greatly
}

func ExampleOpenLog() {
	// With a folder in place of "", the log stays on disk, and is filled again only when its version changes.
	packed, err := dpa.OpenLog("", "v1", func(add func(student string, x dpa.Interaction) error) error {
		for _, student := range []string{"s1", "s2", "s1"} {
			if err := add(student, dpa.Interaction{Exercise: "q1", Correct: new(1.0)}); err != nil {
				return err
			}
		}
		return nil
	})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(packed.Students(), len(packed.History("s1").Interactions))
	// Output: [s1 s2] 2
}

func ExampleOpen() {
	predictor, err := dpa.Open("testdata/format-1", dpa.WithDevice(training.DeviceAuto))
	if err != nil {
		log.Fatal(err)
	}
	defer predictor.Close()

	history := dpa.History{Interactions: []dpa.Interaction{
		{Exercise: "q1", Part: "1", Response: "b", Correct: new(1.0), Elapsed: new(12 * time.Second)},
		{Exercise: "q2", Response: "a", Correct: new(0.0), Elapsed: new(31 * time.Second)},
	}}
	estimates, err := predictor.Predict(context.Background(), []dpa.History{history})
	if err != nil {
		log.Print(err)
		return
	}
	e := estimates[0]
	fmt.Printf("%.0f (%.0f to %.0f)\n", e.Value, e.Low, e.High)
	for note := range strings.SplitSeq(e.Note, "; ") {
		fmt.Println(note)
	}
	// Output:
	// 641 (432 to 849)
	// shorter than any history in training (15), so drawn towards the average score
	// no known value of exp_time, inactive_time, which training had
}
