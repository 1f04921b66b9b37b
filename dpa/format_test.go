package dpa_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/edscore-go/edscore/dpa"
	"github.com/edscore-go/edscore/training"
)

// The model in testdata/format-1 and its predictions are a promise: never write them again.
func TestFormat1OpensAndPredictsTheSame(t *testing.T) {
	var recorded struct {
		Histories []dpa.History
		Estimates []dpa.Estimate
	}
	text, err := os.ReadFile("testdata/format-1.json")
	if err == nil {
		err = json.Unmarshal(text, &recorded)
	}
	if err != nil {
		t.Fatal(err)
	}
	predictor, err := dpa.Open("testdata/format-1")
	if err != nil {
		t.Fatal(err)
	}
	defer predictor.Close()
	if got := predict(t, predictor, recorded.Histories...); len(got) == 0 || !same(got, recorded.Estimates) {
		t.Errorf("got %+v, want %+v", got, recorded.Estimates)
	}
}

// The first release wrote testdata/format-1-checkpoints, in fp32, when this training was stopped at its third step.
func TestFormat1CheckpointResumesAtItsPrecision(t *testing.T) {
	dir := t.TempDir()
	if err := os.CopyFS(dir, os.DirFS("testdata/format-1-checkpoints")); err != nil {
		t.Fatal(err)
	}
	var trained []int
	options := training.Options{Dir: dir, Progress: func(p training.Progress) {
		if p.Stage == "pretrain-1-dpa" && !p.Replayed && !p.Done {
			trained = append(trained, p.Step)
		}
	}}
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
