package dpa_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/edscore-go/edscore/dpa"
	sdk "github.com/edscore-go/edscore/dpa/predict"
	"github.com/edscore-go/edscore/evaluate"
	"github.com/edscore-go/edscore/internal/eval/stats"
	"github.com/edscore-go/edscore/internal/logs"
	"github.com/edscore-go/edscore/internal/method"
	"github.com/edscore-go/edscore/pretrain"
	"github.com/edscore-go/edscore/training"
)

// leavers simulates a course of 100 days. A student who reads the forum more than the notes tends to leave, and
// students differ widely in how much they do. The first 40 have an outcome, asked on day 30, and the last 400 test.
func leavers(count int) (data dpa.Data) {
	rng := rand.New(rand.NewPCG(1, 2))
	for i := range count {
		h := dpa.History{Student: fmt.Sprint(i)}
		distraction := rng.Float64()
		leaves := rng.Float64() < distraction*distraction*1.3
		pace := 0.2 + 0.6*rng.Float64()
		for day := range 100 {
			if leaves && day > 35 || rng.Float64() > pace && day < 99 {
				continue
			}
			part := fmt.Sprint("notes-", rng.IntN(12))
			if rng.Float64() < distraction {
				part = fmt.Sprint("forum-", rng.IntN(12))
			}
			h.Interactions = append(h.Interactions, dpa.Interaction{Exercise: part, Time: sdk.Day(float64(day))})
		}
		data.Histories = append(data.Histories, h)
		score := dpa.Score{Student: h.Student, Value: stats.Indicator(leaves), TakenAt: sdk.Day(30)}
		if i < 40 {
			data.Scores = append(data.Scores, score)
		} else if i >= count-400 {
			data.Test = append(data.Test, score)
		}
	}
	return data
}

func forecasting(steps int) dpa.Config {
	config := tiny()
	config.Outcome = dpa.KindYesNo
	config.Finetune = dpa.Finetune{Cutoffs: new(0)}
	config.Pretrain = []training.Stage{{Name: "future", Objective: pretrain.Future{}, Steps: steps, Batch: 32}}
	return config
}

func TestForecastsMakeFewOutcomesEnough(t *testing.T) {
	t.Parallel()
	data := leavers(1500)
	result := train(t, data, forecasting(500))
	found, err := evaluate.New(result.HeldOut)
	if err != nil {
		t.Fatal(err)
	}
	model := found.Figure("model", "brier")
	unaided := found.Figure("model", "brier_without_unlabelled")
	if auc := found.Figure("model", "auc"); !(auc > 0.8) || !(model < unaided) {
		t.Errorf("the AUC is %.3f, and the Brier score %.3f against %.3f with no unlabelled work", auc, model, unaided)
	}
	if !strings.Contains(found.Verdict, "histories without their results helped") {
		t.Errorf("the verdict is %s", found.Verdict)
	}
	if network := found.Figure("network", "brier"); !math.IsNaN(network) {
		t.Error("a network was fine-tuned on 40 outcomes")
	}

	// The saved model is the one that was tested.
	predictor, _ := open(t, result)
	for i, c := range result.HeldOut.Cases[:20] {
		h := data.Histories[len(data.Histories)-400+i]
		h.TakenAt = sdk.Day(30)
		if got := predict(t, predictor, h)[0].Value; math.Abs(got-c.Model().Value) > 1e-4 {
			t.Errorf("student %s got %v in the test, and gets %v", c.Student, c.Model().Value, got)
		}
	}
}

func TestFewOutcomesKeepTheirLeadOnTheDefaults(t *testing.T) {
	t.Parallel()
	result := train(t, leavers(1500), dpa.Config{Seed: 1, Outcome: dpa.KindYesNo})
	found, err := evaluate.New(result.HeldOut)
	if err != nil {
		t.Fatal(err)
	}
	model := found.Figure("model", "brier")
	for _, baseline := range []string{"mean", "percent-correct", "linear", "boosted"} {
		if theirs := found.Figure(baseline, "brier"); !(model < theirs) {
			t.Errorf("the model's Brier score is %.3f, and that of %s %.3f", model, baseline, theirs)
		}
	}
}

func TestAnEncoderKeepsItsForecastsAsABase(t *testing.T) {
	t.Parallel()
	data := leavers(700)
	first := train(t, data, forecasting(10))
	dir := t.TempDir()
	if err := first.SavePretrained(dir); err != nil {
		t.Fatal(err)
	}
	config := forecasting(0)
	config.Base = dir
	config.Pretrain = nil
	again := train(t, data, config)
	if got, want := again.MAE("forecast"), first.MAE("forecast"); got != want {
		t.Errorf("from the saved encoder the error is %v, want %v", got, want)
	}
	if !slices.ContainsFunc(again.Overview.Warnings, func(w string) bool { return strings.Contains(w, "flatter") }) {
		t.Errorf("the warnings are %q", again.Overview.Warnings)
	}

	// A stage that reads no times can follow, and so can fine-tuning.
	config.Pretrain = []training.Stage{tiny().Pretrain[0]}
	config.Finetune.Steps = 2
	if later := train(t, data, config); !math.IsNaN(later.MAE("forecast")) || math.IsNaN(later.MAE("network")) {
		t.Errorf("after dpa, forecast has %v and network %v", later.MAE("forecast"), later.MAE("network"))
	}
}

// Pre-training may learn by heart how each scored student went on, if it can't do without them.
func TestEarlyPredictionsReadNoEncoderThatForecastTheSameStudents(t *testing.T) {
	t.Parallel()
	for students, wantsEncoder := range map[int]bool{450: false, 700: true} {
		config := forecasting(5)
		config.Finetune.Cutoffs = nil
		_, dir := open(t, train(t, leavers(students), config))
		m, _, err := logs.ReadModel(os.DirFS(dir))
		if err != nil {
			t.Fatal(err)
		}
		if needs := m.Outcomes[0].Members[0].Early.Members.Needs(); (needs&method.Pretrained != 0) != wantsEncoder {
			t.Errorf("with %d students, the early blend needs %b", students, needs)
		}
	}
}
