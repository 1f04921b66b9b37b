package main

import (
	"context"
	"errors"
	"os"
	"testing"
	"time"

	"github.com/edscore-go/edscore/dpa"
	"github.com/edscore-go/edscore/internal/simulate"
	"github.com/edscore-go/edscore/plugins"
	"github.com/edscore-go/edscore/pretrain"
	"github.com/edscore-go/edscore/registry"
	"github.com/edscore-go/edscore/training"
)

// timed adds up the time that an objective takes to prepare its batches.
type timed struct {
	pretrain.Objective
	total time.Duration
	calls int
}

func (o *timed) Prepare(ctx context.Context, s pretrain.Schema, b pretrain.Batch) (pretrain.Task, error) {
	defer func(start time.Time) { o.total, o.calls = o.total+time.Since(start), o.calls+1 }(time.Now())
	return o.Objective.Prepare(ctx, s, b)
}

// BenchmarkPluginOverhead trains the same steps with DPA in process and from a plugin, in turn. It
// reports how much longer the steps took, which is as noisy as the machine, and how much longer the
// calls took as a share of a step, which is what they would cost if none were made ahead.
func BenchmarkPluginOverhead(b *testing.B) {
	objectives := registry.New()
	host, err := plugins.Load(b.Context(), objectives, []string{os.Args[0]}, plugins.Options{})
	if err != nil {
		b.Fatal(err)
	}
	defer host.Close()
	remote, err := objectives.Build("remote-dpa", nil)
	if err != nil {
		b.Fatal(err)
	}
	var data dpa.Data
	for i, world := 0, simulate.New(1, simulate.PaperExercises); i < 300; i++ {
		h, score := world.Student(i)
		if data.Histories = append(data.Histories, h); i < 10 {
			data.Scores = append(data.Scores, score)
		}
	}
	for preset, steps := range map[string]int{"default": 150, "paper": 2} {
		b.Run(preset, func(b *testing.B) {
			sides, spent := []*timed{{Objective: pretrain.DPA{}}, {Objective: remote}}, []float64{0, 0}
			for b.Loop() {
				for i, side := range sides {
					spent[i] += timeSteps(b, data, dpa.Config{Preset: preset, Pretrain: []training.Stage{{Objective: side, Steps: 1000}}}, steps)
				}
			}
			step := spent[0] / float64(b.N*steps)
			call := func(o *timed) float64 { return o.total.Seconds() / float64(o.calls) }
			b.ReportMetric(1000*step, "ms/step")
			b.ReportMetric(100*(spent[1]/spent[0]-1), "%slower")
			b.ReportMetric(100*(call(sides[1])-call(sides[0]))/step, "%in-calls")
		})
	}
}

// timeSteps returns the seconds that so many steps take, after the first.
func timeSteps(b *testing.B, data dpa.Data, config dpa.Config, steps int) float64 {
	ctx, cancel := context.WithCancel(b.Context())
	defer cancel()
	var start, end time.Time
	_, err := dpa.Train(ctx, data, config, training.Options{Progress: func(p training.Progress) {
		if end = time.Now(); p.Step == 1 {
			start = end
		} else if p.Step == 1+steps {
			cancel()
		}
	}})
	if !errors.Is(err, context.Canceled) {
		b.Fatal(err)
	}
	return end.Sub(start).Seconds()
}
