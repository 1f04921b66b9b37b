package experiment

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/edscore-go/edscore/pretrain"
	"github.com/edscore-go/edscore/registry"
	"github.com/edscore-go/edscore/training"
)

// fittedIn returns when each of a run's cached methods was written.
func fittedIn(t *testing.T, out string) map[string]time.Time {
	t.Helper()
	written := map[string]time.Time{}
	must(t, filepath.Walk(filepath.Join(out, checkpointDir), func(path string, info fs.FileInfo, err error) error {
		if err == nil && filepath.Ext(path) == ".json" {
			written[path] = info.ModTime()
		}
		return err
	}))
	if len(written) == 0 {
		t.Fatal("no method is cached")
	}
	return written
}

func TestAFinishedJobIsNotLearnedAgain(t *testing.T) {
	t.Parallel()
	const grown = "compare.finetune.labels=[0.5, 1]"
	for kind, file := range map[string]string{
		kindLogs:    logsFolder(t, tinyLogs+"repeats: 2\n"),
		kindAnswers: answersFolder(t, tinyAnswers+"pretrain: [{objective: mlm, corpus: book.txt, steps: 3}]\n"),
	} {
		t.Run(kind, func(t *testing.T) {
			out := mustRun(t, file, t.TempDir(), "finetune.steps=4").out
			before := fittedIn(t, out)
			mustRun(t, file, out, "finetune.steps=4")
			if after := fittedIn(t, out); !maps.Equal(after, before) {
				t.Errorf("the cached methods were %v, and are %v", before, after)
			}

			// The old arm has a new name now, and is still the one whose model is saved.
			run := mustRun(t, file, out, "finetune.steps=4", grown)
			if len(run.trained) == 0 || run.Best != "1" {
				t.Fatalf("it trained %q, and saved the arm %s", run.trained, run.Best)
			}
			for _, stage := range run.trained {
				if !strings.HasPrefix(stage, "0.5 ") {
					t.Errorf("it trained %s again", stage)
				}
			}
			wantOutputs(t, out, outputs(t, mustRun(t, file, t.TempDir(), "finetune.steps=4", grown).out))
		})
	}
}

func TestADamagedMethodIsFittedAgain(t *testing.T) {
	t.Parallel()
	file := logsFolder(t, tinyLogs)
	out := mustRun(t, file, t.TempDir()).out
	want := outputs(t, out)
	for path := range fittedIn(t, out) {
		must(t, os.Truncate(path, 20))
	}
	wantOutputs(t, mustRun(t, file, out).out, want)
}

func TestArmsWithTheSameSettingsCanTrainAtOnce(t *testing.T) {
	t.Parallel()
	file := logsFolder(t, tinyLogs+"compare: {title: [A, B]}\n")
	run, err := tryRun(t, file, t.TempDir(), 2)
	must(t, err)
	a, errA := run.Figure("A", "model", "mae")
	b, errB := run.Figure("B", "model", "mae")
	must(t, errors.Join(errA, errB))
	if a != b {
		t.Errorf("their errors are %v and %v", a, b)
	}
}

// The objective keeps its name, its options and its hash, and yet it changes between the two runs.
func TestAJobWhoseCodeHasNoHashIsDoneAgain(t *testing.T) {
	t.Parallel()
	file := logsFolder(t, strings.Replace(tinyLogs, "objective: dpa", "objective: own", 1))
	script := put(t, t.TempDir(), "own", "#!/bin/sh\n")
	for source, hash := range map[string]string{script: "aaaa", "this program": ""} {
		out := t.TempDir()
		errorWith := func(objective pretrain.Objective) float64 {
			objectives := registry.New()
			must(t, objectives.AddPlugin(source, hash, pretrain.Factory{
				Name: "own",
				Doc:  fmt.Sprintf("%T", objective),
				New:  func(pretrain.Options) (pretrain.Objective, error) { return objective, nil },
			}))
			e, err := Load(file, Options{Registry: objectives})
			must(t, err)
			result, err := e.Run(t.Context(), out, RunOptions{Device: training.DeviceCPU})
			must(t, err)
			mae, err := result.Figure(MainArm, "network", "mae")
			must(t, err)
			return mae
		}
		before := errorWith(pretrain.AM{})
		if after := errorWith(pretrain.AE{}); after == before {
			t.Errorf("%s: the error is still %v", source, before)
		}
	}
}
