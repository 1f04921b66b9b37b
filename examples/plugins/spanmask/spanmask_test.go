package main

import (
	"math"
	"slices"
	"testing"

	"github.com/edscore-go/edscore/pretrain"
	"github.com/edscore-go/edscore/pretrain/pretraintest"
)

func TestConforms(t *testing.T) {
	objective, err := factory.Build(nil)
	if err != nil {
		t.Fatal(err)
	}
	pretraintest.Test(t, objective)
}

func TestMasksWholeWordsInSpans(t *testing.T) {
	s := pretraintest.TextSchema()
	b := pretraintest.NewBatch(s, 1, slices.Repeat([]int{s.MaxLength}, 200)...)
	task, err := spanMask{ratio: 0.15, span: 3}.Prepare(t.Context(), s, b)
	if err != nil {
		t.Fatal(err)
	}
	masked := func(at int) bool { return task.Columns[0].States[at] == pretrain.Masked }
	var words, maskedWords, spans float64
	for at, id := range b.Columns[0].IDs {
		first := at%s.MaxLength == 0
		if s.Continues[id] && !first {
			if masked(at) != masked(at-1) {
				t.Fatalf("the word at position %d is partly masked", at)
			}
			continue
		}
		words++
		if masked(at) {
			maskedWords++
			if first || !masked(at-1) {
				spans++
			}
		}
	}
	if share := maskedWords / words; math.Abs(share-0.15) > 0.005 {
		t.Errorf("%.3f of the words are masked, want 0.15", share)
	}
	if mean := maskedWords / spans; mean < 2 || mean > 3.5 {
		t.Errorf("a span has %.1f words on average, want about 3", mean)
	}
}
