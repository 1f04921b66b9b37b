package sciedbert

import (
	"fmt"
	"reflect"
	"slices"
	"testing"
)

func TestSplitsAreStratifiedAndDisjoint(t *testing.T) {
	data := Data{Train: slices.Concat(generate("a", 300, 1), relabel(generate("b", 150, 2), "no", "no", "yes"))}
	config := Config{Split: Split{Validation: 0.1}, Finetune: Finetune{Labels: 1}}
	f := config.folds(data)[0]
	counts := func(answers []Scored) map[string]int {
		n := map[string]int{}
		for _, a := range answers {
			n[a.Score]++
		}
		return n
	}
	if got := fmt.Sprint(counts(f.test), counts(f.validation)); got != "map[0:20 1:20 2:20 no:20 yes:10] map[0:8 1:8 2:8 no:8 yes:4]" {
		t.Errorf("test and validation hold %s", got)
	}
	ids := map[string]bool{}
	for _, a := range append(f.labelled(), f.test...) {
		ids[a.ID] = true
	}
	if len(ids) != 450 || len(f.train) != 324 {
		t.Errorf("%d answers are in the split, and %d train", len(ids), len(f.train))
	}
	config.Finetune.Labels = 0.25
	if fewer := config.folds(data)[0]; len(fewer.labelled()) != 90 || !reflect.DeepEqual(fewer.test, f.test) {
		t.Errorf("a quarter of the labels is %d, or changed the test set", len(fewer.labelled()))
	}
	config.Seed++
	if reflect.DeepEqual(config.folds(data)[0].test, f.test) {
		t.Error("another seed has the same test set")
	}
}

func TestAFineScaleIsThinned(t *testing.T) {
	var scores []string
	for i := range 1001 {
		scores = append(scores, fmt.Sprint(float64(i)/1000))
	}
	s, err := newScale(scores, nil)
	if must(t, err); len(s.Levels) != 101 || s.Levels[s.Level("0.337")] != "0.34" || s.Levels[s.Level("7")] != "1" || s.Level("high") != -1 {
		t.Errorf("the levels are %v", s.Levels)
	}
}

func TestLongContextLeavesRoomForTheAnswer(t *testing.T) {
	m := model{MaxLength: 16, QuestionLength: 3, Tokenizer: load(t, tinyBase).tokenizer}
	it := &item{Context: true, Question: "why does the spoon get hot?", Reference: "heat moves"}
	for want, a := range map[string]Answer{
		"[[CLS] ##t hot ? heat moves [SEP] cold [SEP]]":                      {Text: "cold"},
		"[[CLS] a a a a a a [SEP] it it it it it it it [SEP]]":               {Text: "it it it it it it it it it", Reference: "a a a a a a a a"},
		"[[CLS] fox heat moves [SEP] [UNK] s ##e ##p [UNK] [UNK] fox [SEP]]": {Text: "[SEP] ∑ fox", Question: "fox"},
	} {
		if got := fmt.Sprint(m.Tokenizer.Tokens(m.Encode(it, a).IDs)); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}
