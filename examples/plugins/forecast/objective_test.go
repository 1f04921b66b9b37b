package main

import (
	"slices"
	"testing"

	"github.com/edscore-go/edscore/pretrain"
	"github.com/edscore-go/edscore/pretrain/pretraintest"
)

func TestConforms(t *testing.T) {
	built, err := factory.Build(nil)
	if err != nil {
		t.Fatal(err)
	}
	pretraintest.Test(t, built)
}

func TestHidesTheLastAnswerOfEachStudent(t *testing.T) {
	schema := pretrain.Schema{MaxLength: 8, Features: []pretrain.Feature{{Name: pretrain.Correctness, Size: 2}}}
	batch := pretrain.Batch{Seeds: []uint64{1, 2}, Sequences: pretrain.Sequences{
		Offsets: []int32{0, 3, 5},
		Columns: []pretrain.Column{{IDs: []int32{0, 0, 1, 1, 0}, States: make([]pretrain.State, 5)}},
	}}
	task, err := objective{horizon: 1}.Prepare(t.Context(), schema, batch)
	if err != nil {
		t.Fatal(err)
	}
	targets := task.Targets[0]
	if !slices.Equal(targets.At, []int32{2, 4}) || !slices.Equal(targets.IDs, []int32{1, 0}) {
		t.Errorf("the targets are %v at %v", targets.IDs, targets.At)
	}
}
