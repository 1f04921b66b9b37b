package sciedbert

import (
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestUpdatingKeepsTheOtherItemsExactly(t *testing.T) {
	t.Parallel()
	asked := answersOf(slices.Concat(generate("spoon", 9, 5), generate("glass", 9, 6)))
	asked = append(asked, Answer{Item: "spoon", Text: "fox fox heat metal conducts glass air"})
	asked = append(asked, Answer{Item: "spoon", Text: "Wärme"})
	for from, encoders := range map[string]int{"testdata/format-1": 3, save(t, trained(t)): 2} {
		before := mustScore(t, open(t, from), asked...)
		r, err := Train(t.Context(), Data{Train: generate("cup", 60, 7)}, Config{From: from}, cpu)
		must(t, err)
		added := save(t, r)
		diff := cmp.Diff(before, mustScore(t, open(t, added), asked...))
		if diff != "" || !(r.Mean("model", "qwk") > 0.7) {
			t.Errorf("%s: the new item has a QWK of %.2f, and the old ones differ by %s",
				from, r.Mean("model", "qwk"), diff)
		}
		sameAsTested(t, r)

		// The raters of one item change their minds.
		again := relabel(generate("glass", 300, 2), "2", "1", "0")
		test := slices.Concat(again[:5], relabel(generate("glass", 40, 8), "2", "1", "0"))
		r, err = Train(t.Context(), Data{Train: again, Test: test}, Config{From: added, Base: tinyBase}, cpu)
		must(t, err)
		scorer := open(t, save(t, r))
		if diff := cmp.Diff(
			before[:9],
			mustScore(t, scorer, asked[:9]...),
		); diff != "" ||
			scorer.Info().Encoders != encoders {
			t.Errorf("%s: %d encoders, and %s", from, scorer.Info().Encoders, diff)
		}
		if !(r.Mean("model", "qwk") > 0.8 && r.Mean("previous", "qwk") < 0) {
			t.Errorf("%s: QWK is %.2f, and was %.2f", from, r.Mean("model", "qwk"), r.Mean("previous", "qwk"))
		}
		want := "previous model learned from are left out"
		if strings.HasPrefix(from, "testdata") {
			want = "no record of what it learned from"
		} else if len(r.HeldOut.Cases) > 40 {
			t.Errorf("%d answers were tested", len(r.HeldOut.Cases))
		}
		if !strings.Contains(fmt.Sprint(r.Overview.Warnings), want) {
			t.Errorf("%s: %q", from, r.Overview.Warnings)
		}
	}
	_, err := Check(t.Context(), Data{Train: generate("cup", 20, 7)}, Config{
		From: "testdata/format-1",
		Base: "testdata/architectures/roberta",
	})
	wantError(t, err, "another architecture or tokenizer")
}

func TestFrozenUpdatesShareTheEncoder(t *testing.T) {
	t.Parallel()
	config := Config{Finetune: Finetune{Encoder: EncoderFrozen}}
	config.From = save(t, mustTrain(t, Data{Train: generate("a", 40, 1)}, config))
	r, err := Train(t.Context(), Data{Train: generate("b", 40, 2)}, config, cpu)
	must(t, err)
	sameAsTested(t, r)
	dir := save(t, r)
	asked := answersOf(generate("a", 6, 3))
	if _, err := os.Stat(filepath.Join(dir, "encoder-2.safetensors")); err == nil {
		t.Error("the encoder is stored twice")
	}
	diff := cmp.Diff(mustScore(t, open(t, config.From), asked...), mustScore(t, open(t, dir), asked...))
	if diff != "" {
		t.Error(diff)
	}
}

func TestAnAddedItemStartsFromTheHeadForNewQuestions(t *testing.T) {
	t.Parallel()
	base, _ := withEntailment(t, "roberta")
	from := save(t, mustTrain(t, Data{Train: referenced(0, 4, 10)}, Config{Base: base, Finetune: Finetune{Steps: 2}}))
	config := Config{From: from, Finetune: Finetune{Steps: 1, LearningRate: 1e-12, Blend: new(false)}}
	r, err := Train(t.Context(), Data{Train: referenced(9, 1, 20)}, config, cpu)
	must(t, err)
	logOdds := func(dir string, weight float64) float64 {
		p := mustScore(t, open(t, dir), Answer{Item: "q9", Text: "it is air", Reference: "glass"})[0].Probabilities
		return math.Log(p[0].P/p[1].P) / weight
	}
	was := logOdds(from, r.model.NewItem.Blend[0].Weight)
	is := logOdds(save(t, r), r.model.Find("q9").Blend[0].Weight)
	if math.Abs(was-is) > 1e-4 {
		t.Errorf("the network's log-odds were %v, and are %v", was, is)
	}
}
