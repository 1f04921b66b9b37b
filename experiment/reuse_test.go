package experiment

import (
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/edscore-go/edscore/pretrain"
	"github.com/edscore-go/edscore/registry"
	"github.com/edscore-go/edscore/training"
)

// keepOnlyArchives removes all else that a run left but its record. A job that is done again then has to take steps.
func keepOnlyArchives(t *testing.T, out string) {
	t.Helper()
	must(t, removeOthers(out, map[string]bool{checkpointDir: true, recordFile: true}))
	must(t, removeOthers(filepath.Join(out, checkpointDir), map[string]bool{archivesDir: true}))
}

func archivesIn(t *testing.T, out string) []string {
	t.Helper()
	archives, err := filepath.Glob(filepath.Join(out, checkpointDir, archivesDir, "*"))
	must(t, err)
	return archives
}

func TestAFinishedJobIsNotDoneAgain(t *testing.T) {
	const grown = "compare.finetune.labels=[0.5, 1]"
	for kind, file := range map[string]string{
		kindLogs:    logsFolder(t, tinyLogs+"repeats: 2\n"),
		kindAnswers: answersFolder(t, tinyAnswers+"pretrain: [{objective: mlm, corpus: book.txt, steps: 3}]\n"),
	} {
		t.Run(kind, func(t *testing.T) {
			out := mustRun(t, file, t.TempDir(), "finetune.steps=4").out
			keepOnlyArchives(t, out)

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

func TestADamagedArchiveIsMadeAgain(t *testing.T) {
	file := logsFolder(t, tinyLogs)
	out := mustRun(t, file, t.TempDir()).out
	want := outputs(t, out)
	for _, name := range []string{archivedResult, archivedJournal, archivedChecksums, "model/weights.safetensors"} {
		path := filepath.Join(archivesIn(t, out)[0], name)
		must(t, os.Truncate(path, 20))

		var log strings.Builder
		e, err := Load(file, Options{Logger: slog.New(slog.NewTextHandler(&log, nil))})
		must(t, err)
		_, err = e.Run(t.Context(), out, RunOptions{Device: training.DeviceCPU})
		must(t, err)
		wantParts(t, log.String(), "is damaged; it is made again")
		wantOutputs(t, out, want)
	}
}

func TestAnotherBuildMakesItsOwnArchives(t *testing.T) {
	file := logsFolder(t, tinyLogs)
	first := mustRun(t, file, t.TempDir())
	keepOnlyArchives(t, first.out)

	thisBuild := programHash
	t.Cleanup(func() { programHash = thisBuild })
	programHash = func() string { return "another" }
	if again := mustRun(t, file, first.out); len(again.trained) != len(first.trained) {
		t.Errorf("it trained %q, want %q", again.trained, first.trained)
	}
	if archives := archivesIn(t, first.out); len(archives) != 1 {
		t.Errorf("the archives are %q, want only the new one", archives)
	}
}

func TestArmsWithTheSameSettingsHaveArchivesOfTheirOwn(t *testing.T) {
	file := logsFolder(t, tinyLogs+"compare: {title: [A, B]}\n")
	run, err := tryRun(t, file, t.TempDir(), 2)
	must(t, err)
	if archives := archivesIn(t, run.out); len(archives) != 2 {
		t.Errorf("the archives are %q", archives)
	}
}

// The objective keeps its name, its options and its hash, and yet it changes between the two runs.
func TestAJobWhoseCodeHasNoHashIsDoneAgain(t *testing.T) {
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
