package main

import (
	"context"
	"errors"

	"github.com/edscore-go/edscore/pretrain"
)

// factory gives the objective the name and the options that an experiment file uses.
var factory = pretrain.Factory{
	Name: "forecast",
	Doc:  "Predict whether a student's last answers are right",
	Options: []pretrain.Option{
		{Name: "horizon", Type: pretrain.Int, Default: 20, Doc: "the most answers to hide"},
	},
	New: func(o pretrain.Options) (pretrain.Objective, error) {
		if o.Int("horizon") < 1 {
			return nil, errors.New("horizon must be at least 1")
		}
		return objective{horizon: o.Int("horizon")}, nil
	},
}

// objective hides the outcomes of a student's last few interactions, and predicts whether they were right.
type objective struct{ horizon int }

// Plan says what the model sees and predicts, or why the data doesn't suit.
func (objective) Plan(_ context.Context, s pretrain.Schema) (pretrain.Plan, error) {
	if s.Index(pretrain.Correctness) < 0 {
		return pretrain.Plan{}, errors.New("it needs a log with correctness")
	}
	head := pretrain.Head{
		Name:    "correct",
		Kind:    pretrain.Classify,
		Feature: pretrain.Correctness,
		Weight:  1,
		Hidden:  1, // no target can be read from the input, which the conformance suite checks
	}
	// Visible leaves out the features that would give the answer away, such as response.
	return pretrain.Plan{Inputs: s.Visible(pretrain.Correctness), Heads: []pretrain.Head{head}}, nil
}

// Prepare turns a batch into the model's input and the targets of each head.
func (o objective) Prepare(_ context.Context, s pretrain.Schema, b pretrain.Batch) (pretrain.Task, error) {
	input := b.Clone()
	correct := input.Columns[s.Index(pretrain.Correctness)]
	var targets pretrain.Targets
	for i := range b.Len() {
		start, end := b.Span(i)
		hidden := 1 + b.Rand(i).IntN(o.horizon) // the batch's seeds are the only randomness
		for at := max(start, end-hidden); at < end; at++ {
			if correct.States[at] == pretrain.Present {
				targets.At = append(targets.At, int32(at))
				targets.IDs = append(targets.IDs, correct.IDs[at])
				correct.Mask(at)
			}
		}
	}
	targets.Count = float64(len(targets.At))
	return pretrain.Task{Sequences: input, Targets: []pretrain.Targets{targets}}, nil
}
