package experiment_test

import (
	"context"
	"fmt"
	"log"
	"os"

	"github.com/edscore-go/edscore/experiment"
)

// This compares the objective dpa with a mix of dpa and am, on a small made-up log.
func ExampleNew() {
	alone := map[string]any{"objective": "dpa", "steps": 10}
	mixed := map[string]any{
		"mix":   []any{"dpa", map[string]any{"objective": "am", "weight": 0.5}},
		"steps": 10,
	}
	e, err := experiment.New(experiment.Definition{
		Dir: "testdata/class",
		Settings: map[string]any{
			"kind":           "dpa",
			"data.log":       "log.csv",
			"data.scores":    "scores.csv",
			"finetune.steps": 5,
		},
		Compare: []experiment.Comparison{{
			Key:    "pretrain",
			Names:  []string{"alone", "mixed"},
			Values: []any{[]any{alone}, []any{mixed}},
		}},
	}, experiment.Options{})
	if err != nil {
		log.Fatal(err)
	}

	out, err := os.MkdirTemp("", "study")
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(out)
	result, err := e.Run(context.Background(), out, experiment.RunOptions{Jobs: 2})
	if err != nil {
		log.Fatal(err)
	}

	for _, arm := range []string{"alone", "mixed"} {
		model, err := result.Figure(arm, "model", "mae")
		if err != nil {
			log.Fatal(err)
		}
		guess, err := result.Figure(arm, "mean", "mae")
		if err != nil {
			log.Fatal(err)
		}
		fmt.Println(arm, "beats guessing the mean:", model < guess)
	}
	// Output:
	// alone beats guessing the mean: true
	// mixed beats guessing the mean: true
}

// This reads an experiment file, and checks its data without training.
func ExampleLoad() {
	e, err := experiment.Load("testdata/class/experiment.yaml", experiment.Options{Set: []string{"seed=2"}})
	if err != nil {
		log.Fatal(err)
	}
	inspection, err := e.Inspect(context.Background())
	if err != nil {
		log.Fatal(err)
	}
	for _, warning := range inspection.Warnings() {
		fmt.Println(warning)
	}
	// Output:
	// only 40 students have scores: too few to tell methods or arms apart unless they differ greatly
}
