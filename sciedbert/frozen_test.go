package sciedbert

import (
	"fmt"
	"path/filepath"
	"slices"
	"testing"

	"github.com/edscore-go/edscore/internal/ml/nn"
	"github.com/edscore-go/edscore/pretrain"
	"github.com/edscore-go/edscore/training"
)

func TestFrozenEncoderFitsHeadsAlone(t *testing.T) {
	t.Parallel()
	data := Data{Train: slices.Concat(generate("a", 200, 1), relabel(generate("b", 200, 2), "none", "one", "both"))}
	config := Config{Base: tinyBase, Finetune: Finetune{Encoder: "frozen", Blend: new(false)}}
	options := training.Options{Progress: func(training.Progress) { t.Error("a step was taken") }}
	r, err := Train(t.Context(), data, config, options)
	must(t, err)
	for _, item := range []string{"a", "b"} {
		if accuracy := figureOf(t, r, item, "accuracy"); !(accuracy > 0.6) {
			t.Errorf("item %s has an accuracy of %.2f, where chance is a third", item, accuracy)
		}
	}
	sameAsTested(t, r)
	if len(r.encoders) != 1 {
		t.Fatalf("%d encoders", len(r.encoders))
	}
	for name, array := range load(t, tinyBase).Weights.Encoder {
		if !slices.Equal(r.encoders[0]["bert."+name].Data, array.Data) {
			t.Errorf("%s has changed", name)
		}
	}
}

func TestWordEmbeddingsAreStoredOnce(t *testing.T) {
	t.Parallel()
	dir := save(t, trained(t))
	const words = "bert." + nn.WordEmbeddings
	first := readArrays(t, filepath.Join(dir, "encoder-1.safetensors"))
	second := readArrays(t, filepath.Join(dir, "encoder-2.safetensors"))
	if len(first[words].Data) == 0 || second[words].Data != nil || len(second) != len(first)-1 {
		t.Errorf("the encoders have %d and %d weights", len(first), len(second))
	}
}

func TestManySmallItemsShareAnEncoder(t *testing.T) {
	t.Parallel()
	config := Config{Base: tinyBase, Split: Split{Untested: true}, Finetune: Finetune{Epochs: 1}}
	for _, c := range []struct{ items, each, encoders int }{{5, 30, 5}, {6, 30, 1}, {6, 450, 6}} {
		var data Data
		for item := range c.items {
			data.Train = append(data.Train, generate(fmt.Sprint("q", item), c.each, uint64(item))...)
		}
		o, err := Check(t.Context(), data, config)
		if err != nil || o.Encoders != c.encoders {
			t.Errorf("%d items of %d answers get %d encoders, %v", c.items, c.each, o.Encoders, err)
		}
	}
}

func TestPretrainingNeedsNoScores(t *testing.T) {
	t.Parallel()
	r := mustTrain(t, Data{}, Config{Pretrain: stages(20, pretrain.MLM{})})
	dir := t.TempDir()
	if len(r.Stages) != 1 || !(r.Stages[0].After < r.Stages[0].Before) {
		t.Fatalf("%+v", r.Stages)
	}
	wantError(t, r.Save(filepath.Join(dir, "model")), "no scored answers")
	must(t, r.SavePretrained(dir))
	scored := Data{Train: generate("", 40, 1)}
	apart := mustTrain(t, scored, Config{Base: filepath.Join(dir, r.Stages[0].Name), Finetune: Finetune{Steps: 3}})
	words := "bert." + nn.WordEmbeddings
	if !slices.Equal(apart.encoders[0][words].Data, r.pretrained[0].Weights.Encoder[nn.WordEmbeddings].Data) {
		t.Error("fine-tuning didn't start from the pre-trained weights")
	}
}
