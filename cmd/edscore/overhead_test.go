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
	start := time.Now()
	task, err := o.Objective.Prepare(ctx, s, b)
	o.total += time.Since(start)
	o.calls++
	return task, err
}

func (o *timed) secondsPerCall() float64 { return o.total.Seconds() / float64(o.calls) }

// BenchmarkPluginOverhead trains the same steps with DPA in process and from a plugin, in turn. It
// reports how much longer the steps took, which is as noisy as the machine, and how much longer the
// calls took as a share of a step, which is what they would cost if none were made ahead.
func BenchmarkPluginOverhead(b *testing.B) { benchmarkBeside(b, pretrain.DPA{}, "remote-dpa") }

// BenchmarkOwnLoss does the same for AM with the built-in cross-entropy, and with a plugin's own.
func BenchmarkOwnLoss(b *testing.B) { benchmarkBeside(b, pretrain.AM{}, "own-am") }

func benchmarkBeside(b *testing.B, builtIn pretrain.Objective, name string) {
	objectives := registry.New()
	host, err := plugins.Load(b.Context(), objectives, []string{os.Args[0]}, plugins.Options{})
	if err != nil {
		b.Fatal(err)
	}
	defer host.Close()
	remote, err := objectives.Build(name, nil)
	if err != nil {
		b.Fatal(err)
	}
	var data dpa.Data
	world := simulate.New(1, simulate.PaperExercises)
	for i := range 300 {
		history, score := world.Student(i)
		data.Histories = append(data.Histories, history)
		if i < 10 {
			data.Scores = append(data.Scores, score)
		}
	}
	for preset, steps := range map[string]int{"default": 150, "paper": 2} {
		b.Run(preset, func(b *testing.B) {
			inProcess, inPlugin := &timed{Objective: builtIn}, &timed{Objective: remote}
			var processSeconds, pluginSeconds float64
			for b.Loop() {
				processSeconds += timeSteps(b, data, preset, inProcess, steps)
				pluginSeconds += timeSteps(b, data, preset, inPlugin, steps)
			}
			step := processSeconds / float64(b.N*steps)
			b.ReportMetric(1000*step, "ms/step")
			b.ReportMetric(100*(pluginSeconds/processSeconds-1), "%slower")
			b.ReportMetric(100*(inPlugin.secondsPerCall()-inProcess.secondsPerCall())/step, "%in-calls")
		})
	}
}

// timeSteps returns the seconds that so many steps take, after the first.
func timeSteps(b *testing.B, data dpa.Data, preset string, objective pretrain.Objective, steps int) float64 {
	ctx, cancel := context.WithCancel(b.Context())
	defer cancel()
	var start, end time.Time
	progress := func(p training.Progress) {
		switch p.Step {
		case 1:
			start = time.Now()
		case 1 + steps:
			end = time.Now()
			cancel()
		}
	}
	config := dpa.Config{Preset: preset, Pretrain: []training.Stage{{Objective: objective, Steps: 1000}}}
	_, err := dpa.Train(ctx, data, config, training.Options{Progress: progress})
	if !errors.Is(err, context.Canceled) {
		b.Fatal(err)
	}
	return end.Sub(start).Seconds()
}
