package dpa_test

import (
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/edscore-go/edscore/dpa"
	"github.com/edscore-go/edscore/training"
)

// Each release wrote its checkpoints, in fp32, when this training was stopped at its third step.
func TestAReleasedCheckpointResumesAtItsPrecision(t *testing.T) {
	t.Parallel()
	for _, name := range []string{"format-1-checkpoints", "format-2-checkpoints"} {
		t.Run(name, func(t *testing.T) { resumes(t, "testdata/"+name) })
	}
}

func resumes(t *testing.T, checkpoints string) {
	dir := t.TempDir()
	if err := os.CopyFS(dir, os.DirFS(checkpoints)); err != nil {
		t.Fatal(err)
	}
	var trained []int
	options := training.Options{
		Dir: dir,
		Progress: func(p training.Progress) {
			if p.Stage == "pretrain-1-dpa" && !p.Replayed && !p.Done {
				trained = append(trained, p.Step)
			}
		},
	}
	if _, err := dpa.Train(t.Context(), students(30), tiny(), options); err != nil {
		t.Fatal(err)
	}
	if !slices.Equal(trained, []int{4, 5, 6}) {
		t.Errorf("pre-training took the steps %v", trained)
	}
	if _, err := os.Stat(filepath.Join(dir, "bf16")); err == nil {
		t.Error("the run went on in bf16")
	}
}
