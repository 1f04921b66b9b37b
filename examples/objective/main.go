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
	j := s.Index(pretrain.Correctness)
	input, correct, full := s.Empty(), b.Columns[j], float32(s.Features[j].Size-1)
	var targets pretrain.Targets
	for i := range b.Len() {
		start, end := b.Span(i)
		middle := (start + end) / 2
		var credit, marked float32
		for at := middle; at < end; at++ {
			if correct.States[at] == pretrain.Present {
				credit, marked = credit+float32(correct.IDs[at])/full, marked+1
			}
		}
		if marked > 0 {
			targets.At, targets.Values = append(targets.At, int32(input.Len())), append(targets.Values, credit/marked)
			input.Append(b.Sequences, start, middle)
		}
	}
	targets.Count = float64(len(targets.At))
	return pretrain.Task{Sequences: input, Targets: []pretrain.Targets{targets}}, nil
}

// students makes 400 histories, of which 100 have a score.
func students() (data dpa.Data) {
	rng := rand.New(rand.NewPCG(1, 2))
	for s := range 400 {
		h, skill := dpa.History{Student: fmt.Sprint("s", s)}, rng.Float64()
		for range 30 {
			credit := math.Floor(skill + rng.Float64())
			h.Interactions = append(h.Interactions, dpa.Interaction{Exercise: fmt.Sprint("q", rng.IntN(20)), Correct: &credit})
		}
		if data.Histories = append(data.Histories, h); s < 100 {
			data.Scores = append(data.Scores, dpa.Score{Student: h.Student, Value: 100 * skill})
		}
	}
	return data
}

func main() {
	result, err := dpa.Train(context.Background(), students(), dpa.Config{
		Pretrain: []training.Stage{{Name: "future", Objective: future{}, Steps: 60, Batch: 32}},
		Finetune: dpa.Finetune{Steps: 10, Batch: 16},
	}, training.Options{})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("held-out loss of pre-training: %.3f before, %.3f after\n", result.Stages[0].Before, result.Stages[0].After)
	for _, method := range []string{"model", "linear", "mean"} {
		fmt.Printf("%s: mean absolute error %.1f\n", method, result.MAE(method))
	}
}
