package dpa_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/stat"

	"github.com/edscore-go/edscore/dpa"
	"github.com/edscore-go/edscore/pretrain"
	"github.com/edscore-go/edscore/training"
)

func withoutPretraining() dpa.Config {
	config := tiny()
	config.Pretrain = []training.Stage{}
	return config
}

func TestEveryMethodGetsTheSameLabels(t *testing.T) {
	t.Parallel()
	data := students(150)
	config := withoutPretraining()
	for i := range data.Scores {
		data.Scores[i].Fold = fmt.Sprint(i%5 + 1)
	}
	// The mean baseline shows which labels a method was fitted to.
	var others []float64
	for _, s := range data.Scores {
		if s.Fold != "1" {
			others = append(others, s.Value)
		}
	}
	got := train(t, data, config).HeldOut.Cases[0].By["mean"].Value
	want := stat.Mean(others, nil)
	if math.Abs(got-want) > 1e-9 {
		t.Errorf("the mean baseline is %v, and the mean of the other four folds %v", got, want)
	}

	// Of fold 2's 20 scores, which validate fold 1, a quarter may reach any method, and those reach the baselines too.
	config.Finetune.Labels = 0.25
	before := train(t, data, config).HeldOut.Cases[0].By
	reached := map[string]int{}
	for i := 1; i < len(data.Scores); i += 5 {
		changed := data
		changed.Scores = slices.Clone(data.Scores)
		changed.Scores[i].Value += 50
		for method, value := range train(t, changed, config).HeldOut.Cases[0].By {
			if value.Value != before[method].Value {
				reached[method]++
			}
		}
	}
	if reached["model"] != 5 || reached["mean"] != 5 || reached["ridge"] != 5 || reached["network"] > 5 {
		t.Errorf("the validation scores that reach each method number %v", reached)
	}
}

func TestNoisePredictsNothingAndIntervalsHold(t *testing.T) {
	t.Parallel()
	for _, n := range []int{45, 150, 600} {
		excess := map[string]float64{}
		covered := 0.0
		count := 0.0
		for trial := range 1800 / n {
			data := students(n)
			config := withoutPretraining()
			rng := rand.New(rand.NewPCG(uint64(n), uint64(trial)))
			for i := range data.Scores {
				data.Scores[i].Value = rng.NormFloat64()
			}
			for _, p := range train(t, data, config).HeldOut.Cases {
				for method, value := range p.By {
					errorOfTrueMean := math.Abs(p.Truth.Value)
					excess[method] += math.Abs(value.Value-p.Truth.Value) - errorOfTrueMean
				}
				if p.Model().Low <= p.Truth.Value && p.Truth.Value <= p.Model().High {
					covered++
				}
				count++
			}
		}
		for method, total := range excess {
			if total/count < -0.01 {
				t.Errorf("%d students: %s beats the true mean by %.3f", n, method, -total/count)
			}
		}
		if share := covered / count; share < 0.88 || share > 0.94 || len(excess) < 9 {
			t.Errorf("%d students: 90%% intervals held %.3f, with %d methods", n, share, len(excess))
		}
	}
}

// byDevice gives a score that only a feature of the user's own explains.
func byDevice(n int) dpa.Data {
	data := students(n)
	rng := rand.New(rand.NewPCG(1, 2))
	for i, h := range data.Histories {
		device := rng.IntN(3)
		for j := range h.Interactions {
			h.Interactions[j].Categories = map[string]string{"device": fmt.Sprint(device)}
		}
		if i < len(data.Scores) {
			data.Scores[i].Value = []float64{20, 80, 50}[device] + rng.NormFloat64()
		}
	}
	return data
}

func TestTheBlendDrawsOnTheBestBaseline(t *testing.T) {
	t.Parallel()
	config := withoutPretraining()
	config.Finetune.Steps, config.Finetune.LearningRate = 1, 1e-6
	result := train(t, byDevice(450), config)
	boosted := result.MAE("boosted")
	linear := result.MAE("linear")
	model := result.MAE("model")
	mix := result.HeldOut.Targets[0].Folds[0].Mix
	if boosted > 2 || linear < 15 || model > 1.2*boosted || mix["boosted"] < 0.3 {
		t.Errorf("boosted misses by %.2f, linear by %.2f and the model by %.2f, with the mix %v",
			boosted, linear, model, mix)
	}
}

func TestTheBaselineCanShip(t *testing.T) {
	t.Parallel()
	data := byDevice(300)
	config := withoutPretraining()
	config.Finetune.Ship = "baseline"
	config.Finetune.Blend = new(false)
	result := train(t, data, config)
	if result.MAE("model") != result.MAE("boosted") {
		t.Errorf("the model misses by %v, and boosted by %v", result.MAE("model"), result.MAE("boosted"))
	}
	predictor, _ := open(t, result)
	for i, e := range predict(t, predictor, data.Histories[:20]...) {
		if math.Abs(e.Value-data.Scores[i].Value) > 6 {
			t.Errorf("the saved trees give %.1f for a score of %.1f", e.Value, data.Scores[i].Value)
		}
	}
}

func TestNewStudentsMoveFewToOtherFolds(t *testing.T) {
	t.Parallel()
	data := students(300)
	after := train(t, data, withoutPretraining()).HeldOut.Cases
	data.Scores = data.Scores[:190]
	moved := 0
	for i, p := range train(t, data, withoutPretraining()).HeldOut.Cases {
		if p.Fold != after[i].Fold {
			moved++
		}
	}
	if moved > 10 {
		t.Errorf("10 more students moved %d of 190", moved)
	}
}

func TestALossOverNoTargetsIsNotZero(t *testing.T) {
	t.Parallel()
	config := tiny()
	config.Pretrain[0].Objective = altered{task: func(task *pretrain.Task) {
		task.Targets = make([]pretrain.Targets, len(task.Targets))
	}}
	result, err := dpa.Train(t.Context(), students(60), config, training.Options{Progress: func(p training.Progress) {
		if p.Point != nil && p.Point.Loss == 0 {
			t.Errorf("%s logged a loss of 0 at step %d", p.Stage, p.Step)
		}
	}})
	if err != nil {
		t.Fatal(err)
	}
	if s := result.Stages[0]; s.HeldOut == 0 || !math.IsNaN(s.Before) || !math.IsNaN(s.After) {
		t.Errorf("got %+v", s)
	}
}
