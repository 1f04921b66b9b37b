package dpa_test

import (
	"math"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/edscore-go/edscore/dpa"
	sdk "github.com/edscore-go/edscore/dpa/predict"
	"github.com/edscore-go/edscore/training"
)

// withNewExercises renames a third of them.
func withNewExercises(data dpa.Data) dpa.Data {
	forEach(data, func(row *dpa.Interaction) {
		if strings.HasPrefix(row.Exercise, "q1") {
			row.Exercise += " again"
		}
	})
	return data
}

func named(name string, scores []dpa.Score, value func(float64) float64) []dpa.Score {
	scores = slices.Clone(scores)
	for i := range scores {
		scores[i].Outcome = name
		scores[i].Value = value(scores[i].Value)
	}
	return scores
}

func TestABaseGivesWhatPretrainingInTheSameRunDoes(t *testing.T) {
	t.Parallel()
	data := students(60)
	config := tiny()
	dir := t.TempDir()
	config.PretrainAfterTest = true
	config.NextAnswer = new(false)
	want := train(t, data, config)
	pretrained := train(t, dpa.Data{Histories: data.Histories}, config)
	if err := pretrained.SavePretrained(dir); err != nil || pretrained.Save(t.TempDir()) == nil {
		t.Fatalf("a run with no scores must save its encoder, and no model: %v", err)
	}
	// The base decides the shape, and no stage is run unless one is listed.
	got := train(t, data, dpa.Config{Seed: 1, Base: dir, Finetune: config.Finetune, PretrainAfterTest: true})
	modelRatio := got.MAE("model") / want.MAE("model")
	networkRatio := got.MAE("network") / want.MAE("network") // Each fold keeps the base's difficulties.
	if len(got.Stages) != 0 || math.Abs(networkRatio-1) > 0.001 || math.Abs(modelRatio-1) > 0.05 {
		t.Errorf("from the base the network misses by %v, and in one run by %v",
			got.MAE("network"), want.MAE("network"))
	}
}

func TestAReleasedEncoderGrowsToTakeNewExercises(t *testing.T) {
	t.Parallel()
	data := withNewExercises(students(60))
	config := tiny()
	for _, config.Base = range []string{"testdata/format-1-pretrained", "testdata/format-2-pretrained"} {
		predictor, _ := open(t, train(t, data, config))
		e := predict(t, predictor, data.Histories[0])[0]
		if strings.Contains(e.Note, "unseen") || predictor.Info().Exercises <= 30 {
			t.Errorf("%s: got %+v, with %d exercises", config.Base, e, predictor.Info().Exercises)
		}
	}
}

func TestFromKeepsTheOutcomesThatAreNotTrainedAgain(t *testing.T) {
	t.Parallel()
	data, config := students(90), tiny()
	scores := data.Scores
	shortfall := func(x float64) float64 { return 100 - x/10 }
	data.Scores = append(named("exam", scores, math.Abs), named("missed", scores, shortfall)...)
	config.NextAnswer = new(true)
	first, dir := open(t, train(t, data, config))
	ask := func(p *sdk.Predictor, outcome string) []sdk.Estimate {
		asked := slices.Clone(students(10).Histories)
		for i := range asked {
			asked[i].Outcome = outcome
		}
		return predict(t, p, asked...)
	}
	exam := ask(first, "exam")
	missed := ask(first, "missed")
	if !same(exam, ask(first, "")) || math.Abs(missed[0].Value-100+exam[0].Value/10) > 8 {
		t.Errorf("the outcomes are %+v and %+v", exam[0], missed[0])
	}
	_, err := first.Predict(t.Context(), []dpa.History{{Outcome: "height"}})
	if err == nil || !strings.Contains(err.Error(), `"missed"`) {
		t.Errorf("an unknown outcome gave %v", err)
	}

	later := withNewExercises(students(90))
	config.From, config.NextAnswer = dir, nil
	_, err = dpa.Check(t.Context(), later, config)
	if err == nil || !strings.Contains(err.Error(), "needs a name too") {
		t.Errorf("an outcome with no name gave %v", err)
	}
	later.Scores = named("exam", scores, math.Sqrt)
	second, _ := open(t, train(t, later, config))
	if !same(ask(second, "missed"), ask(first, "missed")) || ask(second, "exam")[0].Value > 40 {
		t.Errorf("after more training the outcomes are %+v and %+v", ask(second, "exam")[0], ask(second, "missed")[0])
	}
	rows := students(1).Histories[0].Interactions
	if !closeTo(follow(t, second, rows), follow(t, first, rows), 1e-6) {
		t.Error("the next answer must stay as it was")
	}
	if second.Info().Exercises <= first.Info().Exercises {
		t.Error("the new exercises must be known")
	}
}

func TestABadBaseOrFromIsNamed(t *testing.T) {
	t.Parallel()
	for want, config := range map[string]dpa.Config{
		"base takes a run's pretrained folder": {Base: "testdata/format-1"},
		"from: " + filepath.Join("no", "such"): {From: filepath.Join("no", "such")},
		"only one of the two":                  {Base: "a", From: "b"},
	} {
		_, err := dpa.Train(t.Context(), students(30), config, training.Options{})
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

// The base's difficulties come from all students, and a fit to the strong alone would find every exercise easier.
func TestAModelFromABaseServesWhatWasTested(t *testing.T) {
	t.Parallel()
	all := improving(400)
	config := tiny()
	dir := t.TempDir()
	config.NextAnswer = new(false)
	if err := train(t, dpa.Data{Histories: all.Histories}, config).SavePretrained(dir); err != nil {
		t.Fatal(err)
	}
	var strong dpa.Data
	for i, s := range all.Scores {
		if s.Value > 50 {
			strong.Histories = append(strong.Histories, all.Histories[i])
			strong.Scores = append(strong.Scores, s)
		}
	}
	result := train(t, strong, dpa.Config{Seed: 1, Base: dir, Finetune: config.Finetune})
	predictor, _ := open(t, result)
	shift := 0.0
	for i, e := range predict(t, predictor, strong.Histories...) {
		shift += (e.Value - result.HeldOut.Cases[i].Model().Value) / float64(len(strong.Scores))
	}
	if math.Abs(shift) > 0.3 {
		t.Errorf("the saved model's predictions are %.2f above the tested ones", shift)
	}
}
