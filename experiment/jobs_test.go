package experiment

import (
	"context"
	"errors"
	"fmt"
	"testing"

	"github.com/edscore-go/edscore/training"
)

// sharedStages has arms that share their pre-training, and one that has none.
const sharedStages = `repeats: 2
compare:
  pretrain: {some: [{objective: %s, steps: 20, batch: 8}], none: []}
  finetune.labels: [1, 0.5]
`

func TestJobsChangeNoResult(t *testing.T) {
	t.Parallel()
	for kind, file := range map[string]string{
		kindLogs:    logsFolder(t, tinyLogs+fmt.Sprintf(sharedStages, "dpa")),
		kindAnswers: answersFolder(t, tinyAnswers+fmt.Sprintf(sharedStages, "mlm")),
	} {
		t.Run(kind, func(t *testing.T) {
			alone := mustRun(t, file, t.TempDir(), "finetune.steps=4")
			together, err := tryRun(t, file, t.TempDir(), 5, "finetune.steps=4")
			must(t, err)
			if len(together.trained) != len(alone.trained) {
				t.Errorf("five jobs trained %q, and one job %q", together.trained, alone.trained)
			}
			wantOutputs(t, together.out, outputs(t, alone.out))
		})
	}
}

func TestJobsThatAreInterruptedResume(t *testing.T) {
	t.Parallel()
	file := logsFolder(t, tinyLogs+"repeats: 2\n")
	const long = "pretrain.0.steps=300"
	e, err := Load(file, Options{Set: []string{long}})
	must(t, err)

	// It is cancelled once both repeats are in the middle of pre-training, which shows that they run at once.
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	running := map[string]bool{}
	watch := func(_ string, p training.Progress) {
		running[p.ID] = true
		if p.Done {
			delete(running, p.ID)
		}
		if len(running) == 2 {
			cancel()
		}
	}
	out := t.TempDir()
	_, err = e.Run(ctx, out, RunOptions{Device: training.DeviceCPU, Jobs: 2, Progress: watch})
	if !errors.Is(err, context.Canceled) {
		t.Fatalf("got %v", err)
	}

	resumed := map[string]bool{}
	watch = func(_ string, p training.Progress) {
		if p.Replayed {
			resumed[p.ID] = true
		}
	}
	_, err = e.Run(t.Context(), out, RunOptions{Device: training.DeviceCPU, Progress: watch})
	must(t, err)
	if len(resumed) != 2 {
		t.Errorf("%d stages were resumed, want both", len(resumed))
	}
	wantOutputs(t, out, outputs(t, mustRun(t, file, t.TempDir(), long).out))
}

func TestAJobsErrorStopsTheOthersAndNamesItsArm(t *testing.T) {
	t.Parallel()
	file := logsFolder(t, tinyLogs+"compare: {pretrain.0.learning_rate: {slow: 0.001, wild: 1e30}}\n")
	run, err := tryRun(t, file, t.TempDir(), 2, "pretrain.0.steps=20000")
	wantParts(t, fmt.Sprint(err), "arm wild: ", "diverged")
	if len(run.trained) > 0 {
		t.Errorf("it went on to finish %q", run.trained)
	}
}
