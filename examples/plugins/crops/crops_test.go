package main

import (
	"slices"
	"testing"

	"github.com/edscore-go/edscore/pretrain/pretraintest"
)

func TestConforms(t *testing.T) {
	objective, err := factory.Build(nil)
	if err != nil {
		t.Fatal(err)
	}
	pretraintest.Test(t, objective)
}

func TestCropsAreOfOneStudentAndDontOverlap(t *testing.T) {
	s := pretraintest.LogSchema()
	b := pretraintest.NewBatch(s, 1, 90, 1, 2, 0, 30)
	for at := range b.Positions() {
		b.Columns[0].IDs[at] = int32(at) // so that a crop shows where it came from
	}
	task, err := crops{length: 16}.Prepare(t.Context(), s, b)
	if err != nil {
		t.Fatal(err)
	}
	groups := task.Targets[0].IDs
	if want := []int32{0, 0, 2, 2, 4, 4}; !slices.Equal(groups, want) {
		t.Fatalf("groups %v, want %v", groups, want)
	}
	origins := task.Columns[0].IDs
	for i, group := range groups {
		start, end := task.Span(i)
		low, high := b.Span(int(group))
		if end == start || end-start > 16 || int(origins[start]) < low || int(origins[end-1]) >= high {
			t.Errorf("crop %d is %v, of the student at %d to %d", i, origins[start:end], low, high)
		}
	}
	if len(slices.Compact(slices.Sorted(slices.Values(origins)))) != len(origins) {
		t.Errorf("an interaction is in two crops: %v", origins)
	}
}
