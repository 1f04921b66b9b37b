package sciedbert

import (
	"fmt"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/edscore-go/edscore/internal/answers"
)

// distinct writes n answers to an item, no two alike, with the scores of coin flips.
func distinct(item string, n int, rng *rand.Rand) (answers []Scored) {
	words := strings.Fields("the soup is hot it gets cold because of air so spoon moves water in a glass heat metal")
	for i := range n {
		text := ""
		for range 6 {
			text += words[rng.IntN(len(words))] + " "
		}
		answers = append(answers, Scored{
			Answer:  Answer{Item: item, Text: text},
			ID:      fmt.Sprint(item, "-", i),
			Student: fmt.Sprint("s", i),
			Score:   fmt.Sprint(rng.IntN(2)),
		})
	}
	return answers
}

func splitOf(t *testing.T, answers []Scored, config Config) fold {
	t.Helper()
	config, err := config.Resolve()
	must(t, err)
	return config.folds(Data{Train: answers})[0]
}

func idsOf(answers []Scored) (ids []string) {
	for _, a := range answers {
		ids = append(ids, a.ID)
	}
	return ids
}

func TestAnAnswerKeepsItsPlace(t *testing.T) {
	t.Parallel()
	answers := distinct("", 2000, rand.New(rand.NewPCG(1, 2)))
	f := splitOf(t, answers[:1900], Config{})
	n := len(f.test)
	if n < 330 || n > 430 || len(f.labelled())+n != 1900 || len(f.validation) < 140 || len(f.validation) > 225 {
		t.Errorf("%d train, %d validate and %d test", len(f.train), len(f.validation), n)
	}
	if more := splitOf(t, answers, Config{}); !slices.Equal(idsOf(more.test[:len(f.test)]), idsOf(f.test)) {
		t.Error("more answers changed which of the first are tested")
	}
	rescored := relabel(slices.Clone(answers[:1900]), "7", "7")
	if !slices.Equal(idsOf(splitOf(t, rescored, Config{}).test), idsOf(f.test)) {
		t.Error("the split depends on the scores")
	}
	fewer := splitOf(t, answers[:1900], Config{Finetune: Finetune{Labels: 0.25}})
	if len(fewer.labelled()) != (len(f.labelled())+2)/4 || !reflect.DeepEqual(fewer.test, f.test) {
		t.Errorf("a quarter of %d labels is %d, or changed the test set", len(f.labelled()), len(fewer.labelled()))
	}
	if reflect.DeepEqual(splitOf(t, answers[:1900], Config{Seed: 1}).test, f.test) {
		t.Error("another seed has the same test set")
	}
}

func TestWhatBelongsTogetherIsHeldOutTogether(t *testing.T) {
	t.Parallel()
	var answers []Scored
	rng := rand.New(rand.NewPCG(1, 2))
	for item := range 40 {
		answers = append(answers, distinct(fmt.Sprint("q", item), 30, rng)...)
	}
	for _, a := range answers[:400] {
		a.Text = "  " + strings.ToUpper(a.Text) + "."
		answers = append(answers, a)
	}
	for by, unit := range map[string]func(Scored) string{
		"answer":  func(a Scored) string { return a.ID },
		"student": func(a Scored) string { return a.Student },
		"item":    func(a Scored) string { return a.Item },
	} {
		f := splitOf(t, answers, Config{Split: Split{By: by}})
		placeOf := map[string]int{}
		for place, set := range [][]Scored{f.train, f.validation, f.test} {
			if len(set) == 0 {
				t.Errorf("by %s: set %d is empty", by, place)
			}
			for _, a := range set {
				if earlier, ok := placeOf[unit(a)]; ok && earlier != place {
					t.Fatalf("by %s: %s is in sets %d and %d", by, unit(a), earlier, place)
				}
				placeOf[unit(a)] = place
			}
		}
	}
}

func TestLongContextLeavesRoomForTheAnswer(t *testing.T) {
	t.Parallel()
	m := answers.Model{MaxLength: 16, QuestionLength: 3, Tokenizer: load(t, tinyBase).Tokenizer}
	it := &answers.Item{Context: true, Question: "why does the spoon get hot?", Reference: "heat moves"}
	for want, a := range map[string]Answer{
		"[[CLS] ##t hot ? heat moves [SEP] cold [SEP]]": {Text: "cold"},
		"[[CLS] a a a a a a [SEP] it it it it it it it [SEP]]": {
			Text:      "it it it it it it it it it",
			Reference: "a a a a a a a a",
		},
		"[[CLS] fox heat moves [SEP] [UNK] s ##e ##p [UNK] [UNK] fox [SEP]]": {Text: "[SEP] ∑ fox", Question: "fox"},
	} {
		if got := fmt.Sprint(m.Tokenizer.Tokens(m.Encode(it, a).IDs)); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestUnscoredAnswersAreNewToTheFold(t *testing.T) {
	t.Parallel()
	data := Data{Train: generate("a", 100, 1), Test: generate("a", 100, 2)}
	config := Config{Base: tinyBase, Unscored: answersOf(slices.Concat(data.Train, data.Test))}
	for i := range 150 {
		text := fmt.Sprint("heat ", i)
		sameWords := Answer{Item: "a", Text: text + "."}
		otherItem := Answer{Item: "b", Text: text}
		config.Unscored = append(config.Unscored, Answer{Item: "a", Text: text}, sameWords, otherItem)
	}
	if o, err := Check(t.Context(), data, config); err != nil || o.Unscored != 150 {
		t.Errorf("%d unscored answers are used, %v", o.Unscored, err)
	}
}
