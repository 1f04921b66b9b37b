package sciedbert

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/edscore-go/edscore/evaluate/heldout"
	"github.com/edscore-go/edscore/internal/eval/metrics"
	"github.com/edscore-go/edscore/pretrain"
	"github.com/edscore-go/edscore/training"
)

// shares returns the model's mean confidence and a method's accuracy, over all test answers.
func shares(r *Result, method string) (confidence, accuracy float64) {
	for _, p := range r.HeldOut.Cases {
		confidence += p.Model().Confidence
		if p.By[method].Level == p.Truth.Level {
			accuracy++
		}
	}
	return confidence / float64(len(r.HeldOut.Cases)), accuracy / float64(len(r.HeldOut.Cases))
}

func TestNoMethodPredictsCoinFlips(t *testing.T) {
	t.Parallel()
	for _, size := range []int{2, 3, 5, 8, 30, 500} {
		var data Data
		rng := rand.New(rand.NewPCG(uint64(size), 1))
		for item := range 3000 / size {
			data.Train = append(data.Train, distinct(fmt.Sprint(item), size, rng)...)
		}
		config := Config{
			Scale:    []float64{0, 1},
			Finetune: Finetune{Encoder: "shared", Head: "shared", Epochs: 1, Batch: 64},
		}
		r := mustTrain(t, data, config)
		margin := 3 * 0.5 / math.Sqrt(float64(len(r.HeldOut.Cases)))
		for _, method := range []string{"model", "network", "tfidf", "majority"} {
			if confidence, accuracy := shares(r, method); math.Abs(accuracy-0.5) > margin || confidence > 0.56 {
				t.Errorf("%d answers an item: %s is right on %.3f of %d, and confidence is %.3f",
					size, method, accuracy, len(r.HeldOut.Cases), confidence)
			}
		}
	}
}

// The raters here give a random score to some of the answers, and training is long enough to learn those by heart.
func TestConfidenceHoldsItsLevel(t *testing.T) {
	t.Parallel()
	for _, c := range []struct{ items, size, patience int }{{1, 2000, 2}, {60, 35, 10}} {
		rng := rand.New(rand.NewPCG(uint64(c.items), 1))
		draw := func(n int) (answers []Scored) {
			for item := range c.items {
				for _, a := range distinct(fmt.Sprint(item), n, rng) {
					a.Score = fmt.Sprint(strings.Contains(a.Text, "heat") || strings.Contains(a.Text, "metal"))
					if rng.IntN(5) < 2 {
						a.Score = fmt.Sprint(rng.IntN(2) == 0)
					}
					answers = append(answers, a)
				}
			}
			return answers
		}
		finetune := Finetune{Encoder: "shared", Head: "shared", Epochs: 6, Patience: c.patience, Batch: 32}
		data := Data{Train: draw(c.size), Test: draw(2 * c.size)}
		r := mustTrain(t, data, Config{Finetune: finetune, Split: Split{Validation: 0.4}})
		reviewed := 0.0
		for _, p := range r.HeldOut.Cases {
			if p.Model().Review {
				reviewed += 1 / float64(len(r.HeldOut.Cases))
			}
		}
		confidence, accuracy := shares(r, "model")
		if math.Abs(confidence-accuracy) > 0.04 || accuracy < 0.7 || math.Abs(reviewed-0.1) > 0.05 {
			t.Errorf("%+v: confidence is %.3f, accuracy %.3f, and %.3f are reviewed", c, confidence, accuracy, reviewed)
		}
	}
}

func TestScales(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		scores   string
		declared []float64
		want     string
	}{
		{"1 2 4", nil, "1 2 4"},
		{"1 2 4", []float64{0, 5}, "0 1 2 3 4 5"},
		{"1 2", []float64{0, 2, 0.5}, "0 0.5 1 1.5 2"},
		{"0.1 0.3", []float64{0, 0.4}, "0 0.1 0.2 0.3 0.4"},
		{"40 70", []float64{0, 100}, "0 40 70 100"},
		{"0 0.13 0.29 0.41 0.57 0.73 0.89 1.01 1.37 1.53 2.11 3", nil, "0 0.5 1 1.5 2 2.5 3"},
	} {
		declared, err := metrics.NewScale(c.declared)
		must(t, err)
		s, err := newScale(strings.Fields(c.scores), nil, declared)
		if got := strings.Join(s.Levels, " "); err != nil || got != c.want {
			t.Errorf("%s on %v has the levels %s (%v), want %s", c.scores, c.declared, got, err, c.want)
		}
	}
}

func TestABlankGetsTheLowestDeclaredScore(t *testing.T) {
	t.Parallel()
	data := Data{Train: relabel(generate("", 90, 1), "2", "3", "4"), Test: relabel(generate("", 9, 2), "1", "3", "4")}
	r := mustTrain(t, data, Config{Scale: []float64{0, 5}, Finetune: Finetune{Steps: 5}})
	if s := mustScore(t, open(t, save(t, r)), Answer{Text: " "})[0]; s.Prediction != "0" || len(s.Probabilities) != 6 {
		t.Errorf("a blank got %+v", s)
	}
	warnings := fmt.Sprint(r.Overview.Warnings)
	if !strings.Contains(warnings, "no training answer has, so the model can't have learned it: 1 of the item") {
		t.Errorf("the warnings are %s", warnings)
	}
	data.Train[5].Score = "99"
	_, err := Check(t.Context(), data, Config{Base: tinyBase})
	wantError(t, err, "the score 99 lies far")
}

// decimals adds a rater's noise, to two decimals, to each score.
func decimals(answers []Scored, from uint64) []Scored {
	rng := rand.New(rand.NewPCG(from, 1))
	for i, a := range answers {
		answers[i].Score = fmt.Sprintf("%.2f", float64(a.Score[0]-'0')+rng.Float64())
	}
	return answers
}

func TestDecimalScoresAreAQuantity(t *testing.T) {
	t.Parallel()
	data := Data{Train: decimals(generate("", 400, 1), 1), Test: decimals(generate("", 300, 2), 2)}
	r := mustTrain(t, data, Config{Finetune: Finetune{Epochs: 5}})
	// The text explains a variance of 2/3 and the noise adds 1/12, so the best QWK is √(8/9), or 0.943.
	if qwk := r.Mean("model", "qwk"); !(qwk > 0.9) || !r.Overview.Items[0].Quantity {
		t.Errorf("QWK is %.3f on %+v", qwk, r.Overview.Items[0])
	}
	predicted := map[string]bool{}
	for _, p := range r.HeldOut.Cases {
		predicted[p.Model().Level] = true
		if _, err := strconv.ParseFloat(p.Model().Level, 64); err != nil || len(p.Model().Level) > 4 {
			t.Fatalf("got %+v", p.Model())
		}
	}
	confidence, _ := shares(r, "model")
	if len(predicted) <= quantityLevels || math.Abs(confidence-r.Mean("model", "accuracy")) > 0.1 {
		t.Errorf("%d different predictions have confidence %.3f and accuracy %.3f",
			len(predicted), confidence, r.Mean("model", "accuracy"))
	}
	sameAsTested(t, r)
}

func TestTheBaselineCanShip(t *testing.T) {
	t.Parallel()
	config := Config{Base: tinyBase, Pretrain: stages(2, pretrain.MLM{}), Finetune: Finetune{Ship: "baseline"}}
	options := training.Options{Progress: func(training.Progress) { t.Error("a step was taken") }}
	r, err := Train(t.Context(), Data{Train: generate("", 200, 1)}, config, options)
	must(t, err)
	differs := func(p heldout.Case) bool { return p.Model().Level != p.By["tfidf"].Level }
	if slices.ContainsFunc(r.HeldOut.Cases, differs) || r.Mean("model", "qwk") < 0.9 {
		t.Errorf("the model is not the baseline, or has a QWK of %.3f", r.Mean("model", "qwk"))
	}
	if n := open(t, save(t, r)).Info().Encoders; n != 0 || len(r.Stages) > 0 {
		t.Errorf("%d encoders were saved, after %d stages", n, len(r.Stages))
	}
	sameAsTested(t, r)
}

func TestHeldOutItemsAreScoredByWhatAllShare(t *testing.T) {
	t.Parallel()
	var data Data
	for item := range 30 {
		data.Train = append(data.Train, generate(fmt.Sprint("q", item), 30, uint64(item))...)
	}
	config := Config{Split: Split{By: "item"}, Finetune: Finetune{Epochs: 4}}
	r := mustTrain(t, data, config)
	if len(r.HeldOut.Cases)%30 != 0 || !(r.Mean("model", "qwk") > 0.9) || !(r.Mean("tfidf", "qwk") > 0.9) {
		t.Errorf("on %d answers, QWK is %.3f and tfidf's %.3f",
			len(r.HeldOut.Cases), r.Mean("model", "qwk"), r.Mean("tfidf", "qwk"))
	}
	for i, a := range data.Train {
		if a.Item == r.HeldOut.Cases[0].Target {
			data.Train[i].Score = "3"
		}
	}
	sameLearning(t, r, mustTrain(t, data, config))
}
