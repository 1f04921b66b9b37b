package main

import (
	"context"
	"errors"
	"slices"

	"github.com/edscore-go/edscore/pretrain"
)

var factory = pretrain.Factory{
	Name: "crops",
	Doc:  "Match two crops of one student's history among those of other students",
	Options: []pretrain.Option{
		{Name: "length", Type: pretrain.Int, Default: 64, Doc: "the most interactions in a crop"},
		{Name: "temperature", Type: pretrain.Float, Default: 0.1, Doc: "divides the cosine similarities"},
		{
			Name: "without",
			Type: pretrain.Strings,
			Doc:  "features to leave out, such as one that gives away a student's class or course",
		},
	},
	New: func(o pretrain.Options) (pretrain.Objective, error) {
		c := crops{length: o.Int("length"), temperature: o.Float("temperature"), without: o.Strings("without")}
		if c.length < 1 || c.temperature <= 0 {
			return nil, errors.New("length and temperature must be above 0")
		}
		return c, nil
	},
}

type crops struct {
	length      int
	temperature float64
	without     []string
}

func (c crops) Plan(_ context.Context, s pretrain.Schema) (pretrain.Plan, error) {
	if s.Modality != pretrain.Log {
		return pretrain.Plan{}, errors.New("crops needs a log")
	}
	for _, name := range c.without {
		if s.Index(name) < 0 {
			return pretrain.Plan{}, errors.New("without: the log has no feature " + name)
		}
	}
	inputs := slices.DeleteFunc(s.Names(), func(name string) bool { return slices.Contains(c.without, name) })
	head := pretrain.Head{
		Name:        "student",
		Kind:        pretrain.Contrast,
		Level:       pretrain.PerSequence,
		Weight:      1,
		Temperature: c.temperature,
	}
	return pretrain.Plan{Inputs: inputs, Heads: []pretrain.Head{head}}, nil
}

// Prepare cuts each history in its middle third and crops each side, so that the two
// crops share no interaction that would give the match away.
func (c crops) Prepare(_ context.Context, s pretrain.Schema, b pretrain.Batch) (pretrain.Task, error) {
	input := s.Empty()
	var targets pretrain.Targets
	for i := range b.Len() {
		start, end := b.Span(i)
		if end-start < 2 {
			continue
		}
		r := b.Rand(i)
		third := max(1, (end-start)/3)
		cut := start + third + r.IntN(end-start-2*third+1)
		for _, side := range [][2]int{{start, cut}, {cut, end}} {
			room := side[1] - side[0]
			length := min(room, c.length)
			from := side[0] + r.IntN(room-length+1)
			targets.At = append(targets.At, int32(input.Len()))
			targets.IDs = append(targets.IDs, int32(i))
			input.Append(b.Sequences, from, from+length)
		}
	}
	targets.Count = float64(len(targets.At))
	return pretrain.Task{Sequences: input, Targets: []pretrain.Targets{targets}}, nil
}
