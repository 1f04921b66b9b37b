package sciedbert

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/edscore-go/edscore/evaluate"
	"github.com/edscore-go/edscore/internal/answers"
	"github.com/edscore-go/edscore/internal/lists"
	"github.com/edscore-go/edscore/sciedbert/score"
)

func TestFewScoresAreLearnedByIdeasOnOneEncoder(t *testing.T) {
	t.Parallel()
	data := Data{
		Train: slices.Concat(generate("a", 24, 1), generate("b", 24, 2)),
		Test:  slices.Concat(generate("a", 90, 3), generate("b", 90, 4)),
	}
	result := mustTrain(
		t,
		data,
		Config{Unscored: answersOf(slices.Concat(generate("a", 300, 5), generate("b", 300, 6)))},
	)
	if o := result.Overview; o.Encoder != EncoderFrozen || o.Train != 48 || o.Validation != 0 {
		t.Errorf("the overview is %+v", o)
	}
	if qwk := result.Mean("ideas", MetricQWK); !(qwk > 0.8) {
		t.Errorf("ideas have a QWK of %.3f", qwk)
	}

	scorer := open(t, save(t, result))
	if info := scorer.Info(); info.Encoders != 1 {
		t.Errorf("the model has %d encoders", info.Encoders)
	}
	for i, s := range mustScore(t, scorer, answersOf(data.Test)...) {
		if tested := result.HeldOut.Cases[i].Model(); s.Prediction != tested.Level ||
			math.Abs(s.Confidence-tested.Confidence) > 1e-4 {
			t.Errorf("answer %d had %+v in the test, and has %+v", i, tested, s)
		}
	}

	found, err := evaluate.New(result.HeldOut)
	must(t, err)
	for _, metric := range []string{"qwk_with_1_in_2_labels", "qwk_without_unlabelled"} {
		if qwk := found.Figure(MethodModel, metric); !(qwk > 0.3) {
			t.Errorf("%s is %v", metric, qwk)
		}
	}
}

func TestIdeasReadALongAnswerWhole(t *testing.T) {
	t.Parallel()
	pad := func(scored []Scored) []Scored {
		for i := range scored {
			scored[i].Text = strings.Repeat("the soup is hot and ", 12) + scored[i].Text
		}
		return scored
	}
	data := Data{Train: pad(generate("a", 90, 1)), Test: pad(generate("a", 60, 2))}
	result := mustTrain(t, data, Config{Model: Model{MaxLength: 24}})
	if qwk := result.Mean("ideas", MetricQWK); !(qwk > 0.7) {
		t.Errorf("ideas have a QWK of %.3f", qwk)
	}
	endless := Answer{Item: "a", Text: strings.Repeat("heat ", answers.MostPieces+1)}
	scores := mustScore(t, open(t, save(t, result)), data.Test[0].Answer, endless)
	if scores[0].Reasons.Has(score.ReasonTooLong) || !scores[1].Reasons.Has(score.ReasonTooLong) {
		t.Errorf("the notes are %q and %q", scores[0].Note, scores[1].Note)
	}
}

// No scored answer has the second of the reference's two points.
func TestAReferenceTeachesWhatNoScoredAnswerHas(t *testing.T) {
	t.Parallel()
	lead := func(reference string) float64 {
		train := lists.Filter(generate("a", 60, 1), func(a Scored) bool { return !strings.Contains(a.Text, "metal") })
		for i := range train {
			train[i].Reference = reference
		}
		config := Config{Split: Split{Untested: true}, Scale: []float64{0, 2}}
		scorer := open(t, save(t, mustTrain(t, Data{Train: train}, config)))
		scores := mustScore(t, scorer, Answer{Text: "it gets cold and metal conducts"}, Answer{Text: "it gets cold"})
		return scores[1].Probabilities[0].P - scores[0].Probabilities[0].P
	}
	if with, without := lead("heat moves and metal conducts"), lead(""); !(with > 1.5*without && with > 0.01) {
		t.Errorf("the point is worth %.2f with the reference, and %.2f without", with, without)
	}
}

func TestAnUpdateKeepsItsIdeasAndSharesTheirEncoder(t *testing.T) {
	t.Parallel()
	first := save(t, mustTrain(t, Data{Train: generate("a", 40, 1)}, Config{}))
	update, err := Train(t.Context(), Data{Train: generate("b", 40, 2)}, Config{From: first}, cpu)
	must(t, err)
	after := open(t, save(t, update))
	asked := answersOf(generate("a", 10, 3))
	if diff := cmp.Diff(mustScore(t, open(t, first), asked...), mustScore(t, after, asked...)); diff != "" {
		t.Error(diff)
	}
	if info := after.Info(); info.Encoders != 1 || len(info.Items) != 2 {
		t.Errorf("the update has %d encoders for %d items", info.Encoders, len(info.Items))
	}
}

func TestANetworkIsFinetunedByDefaultOnlyWhereItPays(t *testing.T) {
	t.Parallel()
	many := func(items, each int, reference string) (all []Scored) {
		for i := range items {
			all = append(all, generate(fmt.Sprint(i), each, uint64(i))...)
		}
		for i := range all {
			all[i].Reference = reference
		}
		return all
	}
	for _, c := range []struct {
		name     string
		train    []Scored
		finetune Finetune
		want     string
	}{
		{"few scores", many(2, 100, ""), Finetune{}, EncoderFrozen},
		{"many scores", many(2, 500, ""), Finetune{}, EncoderPerItem},
		{"a schedule", many(2, 100, ""), Finetune{Epochs: 1}, EncoderPerItem},
		{"many questions", many(8, 30, ""), Finetune{}, EncoderFrozen},
		{"their references", many(8, 30, "heat moves"), Finetune{}, EncoderShared},
		{"no new questions", many(8, 30, "heat moves"), Finetune{NewItems: new(false)}, EncoderFrozen},
	} {
		config := Config{Base: tinyBase, Finetune: c.finetune, Split: Split{Untested: true}}
		if o, err := Check(t.Context(), Data{Train: c.train}, config); err != nil || o.Encoder != c.want {
			t.Errorf("%s: the encoder is %s (%v), want %s", c.name, o.Encoder, err, c.want)
		}
	}
}

func TestAnotherWordingIsNotTakenForStrongEvidence(t *testing.T) {
	t.Parallel()
	var train []Scored
	for i := range 80 {
		text := fmt.Sprintf("so it is, in the %s, that it is hot %d", []string{"air", "metal"}[i%2], i)
		train = append(train, Scored{Answer: Answer{Text: text}, Score: fmt.Sprint(i % 2)})
	}
	scorer := open(t, save(t, mustTrain(t, Data{Train: train}, Config{Split: Split{Untested: true}})))
	if s := mustScore(t, scorer, Answer{Text: "hot metal"})[0]; s.Prediction != "1" && s.Confidence > 0.8 {
		t.Errorf("it got %s with a confidence of %.3f", s.Prediction, s.Confidence)
	}
}
