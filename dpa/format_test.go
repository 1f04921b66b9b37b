package dpa_test

import (
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/edscore-go/edscore/dpa"
	"github.com/edscore-go/edscore/training"
)

// The first release wrote testdata/format-1-checkpoints, in fp32, when this training was stopped at its third step.
func TestFormat1CheckpointResumesAtItsPrecision(t *testing.T) {
	dir := t.TempDir()
	if err := os.CopyFS(dir, os.DirFS("testdata/format-1-checkpoints")); err != nil {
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
