// Command objective pre-trains with an objective of its own, in the same process, on made-up students.
package main

import (
	"context"
	"errors"
	"fmt"
	"log"
	"math"
	"math/rand/v2"

	"github.com/edscore-go/edscore/dpa"
	"github.com/edscore-go/edscore/pretrain"
	"github.com/edscore-go/edscore/training"
)

// future shows the first half of a history, and predicts the mean credit in the second.
type future struct{}

func (future) Plan(_ context.Context, s pretrain.Schema) (pretrain.Plan, error) {
	if s.Index(pretrain.Correctness) < 0 {
		return pretrain.Plan{}, errors.New("future needs a log with correctness")
	}
	return pretrain.Plan{
		Inputs: s.Visible(),
		Heads:  []pretrain.Head{{Name: "later", Kind: pretrain.Regress, Level: pretrain.PerSequence, Weight: 1}},
	}, nil
}

func (future) Prepare(_ context.Context, s pretrain.Schema, b pretrain.Batch) (pretrain.Task, error) {
	feature := s.Index(pretrain.Correctness)
	correct := b.Columns[feature]
	fullCredit := float32(s.Features[feature].Size - 1)
	input := s.Empty()
	var targets pretrain.Targets
	for i := range b.Len() {
		start, end := b.Span(i)
		middle := (start + end) / 2
		var credit, marked float32
		for at := middle; at < end; at++ {
			if correct.States[at] == pretrain.Present {
				credit += float32(correct.IDs[at]) / fullCredit
				marked++
			}
		}
		if marked > 0 {
			targets.At = append(targets.At, int32(input.Len()))
			targets.Values = append(targets.Values, credit/marked)
			input.Append(b.Sequences, start, middle)
		}
	}
	targets.Count = float64(len(targets.At))
	return pretrain.Task{Sequences: input, Targets: []pretrain.Targets{targets}}, nil
}

// students makes 400 histories, of which 100 have a score.
func students() (data dpa.Data) {
	rng := rand.New(rand.NewPCG(1, 2))
	for i := range 400 {
		history := dpa.History{Student: fmt.Sprint("s", i)}
		skill := rng.Float64()
		for range 30 {
			credit := math.Floor(skill + rng.Float64())
			exercise := fmt.Sprint("q", rng.IntN(20))
			history.Interactions = append(history.Interactions, dpa.Interaction{Exercise: exercise, Correct: &credit})
		}
		data.Histories = append(data.Histories, history)
		if i < 100 {
			data.Scores = append(data.Scores, dpa.Score{Student: history.Student, Value: 100 * skill})
		}
	}
	return data
}

func train(ctx context.Context) (*dpa.Result, error) {
	config := dpa.Config{
		Pretrain: []training.Stage{{Name: "future", Objective: future{}, Steps: 60, Batch: 32}},
		Finetune: dpa.Finetune{Steps: 10, Batch: 16},
	}
	return dpa.Train(ctx, students(), config, training.Options{})
}

func main() {
	result, err := train(context.Background())
	if err != nil {
		log.Fatal(err)
	}
	stage := result.Stages[0]
	fmt.Printf("held-out loss of pre-training: %.3f before, %.3f after\n", stage.Before, stage.After)
	for _, method := range []string{"model", "linear", "mean"} {
		fmt.Printf("%s: mean absolute error %.1f\n", method, result.MAE(method))
	}
}
