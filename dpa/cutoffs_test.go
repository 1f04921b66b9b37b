package dpa_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/edscore-go/edscore/dpa"
	sdk "github.com/edscore-go/edscore/dpa/predict"
	"github.com/edscore-go/edscore/evaluate/heldout"
)

// improving gives students 40 answers each, which get better as they go. So a model
// of whole histories takes the poor start of any student for a poor student.
func improving(n int) (data dpa.Data) {
	rng := rand.New(rand.NewPCG(1, 2))
	for i := range n {
		h := dpa.History{Student: fmt.Sprint("s", i)}
		ability := rng.NormFloat64()
		for j := range 40 {
			right := 0.0
			if rng.Float64() < 1/(1+math.Exp(2-float64(j)/10-ability)) {
				right = 1
			}
			h.Interactions = append(h.Interactions, dpa.Interaction{
				Exercise: fmt.Sprint(rng.IntN(10)),
				Correct:  &right,
			})
		}
		data.Histories = append(data.Histories, h)
		data.Scores = append(data.Scores, dpa.Score{Student: h.Student, Value: 50 + 10*ability + 3*rng.NormFloat64()})
	}
	return data
}

func TestAnEarlyPredictionBeatsTheMeanAndItsIntervalHolds(t *testing.T) {
	t.Parallel()
	all := improving(1000)
	config := withoutPretraining()
	data := dpa.Data{Histories: all.Histories[:300], Scores: all.Scores[:300]}
	// measure asks about new students after so many of their answers.
	measure := func(predictor *sdk.Predictor, length int) (miss, coverage float64) {
		fresh := slices.Clone(all.Histories[300:])
		for i := range fresh {
			fresh[i].Interactions = fresh[i].Interactions[:length]
		}
		for i, e := range predict(t, predictor, fresh...) {
			truth := all.Scores[300+i].Value
			miss += math.Abs(e.Value-truth) / 700
			if e.Low <= truth && truth <= e.High {
				coverage += 1.0 / 700
			}
		}
		return miss, coverage
	}
	onlyAtTheEnd, _ := open(t, train(t, data, config))
	config.Finetune.Cutoffs = new(4)
	result := train(t, data, config)
	atAnyMoment, _ := open(t, result)
	for _, length := range []int{10, 20, 30, 40} {
		miss, coverage := measure(atAnyMoment, length)
		without, _ := measure(onlyAtTheEnd, length)
		if miss > result.MAE("mean") || miss > 1.02*without || math.Abs(coverage-0.9) > 0.05 {
			t.Errorf("after %d answers it misses by %.2f and covers %.3f; without cut-offs it misses by %.2f",
				length, miss, coverage, without)
		}
	}
	earlier := result.HeldOut.Earlier
	if len(earlier) != 900 || earlier[1].Progress != 0.5 || earlier[1].Length != 20 {
		t.Errorf("there are %d earlier predictions, such as %+v", len(earlier), earlier[1])
	}
}

// atRisk gives a yes to the weak, to those who are repeating the course, and to nearly all who did nothing.
func atRisk(n int) (dpa.Data, dpa.Config) {
	data := improving(n)
	rng := rand.New(rand.NewPCG(3, 4))
	for i := range data.Scores {
		s, repeating := &data.Scores[i], rng.IntN(2)
		chance := 1 / (1 + math.Exp((s.Value-50)/5+1.5-3*float64(repeating)))
		if i%10 == 0 {
			data.Histories[i].Interactions, chance = nil, 0.97
		}
		s.Value = 0
		s.Profile = &dpa.Profile{Categories: map[string]string{"repeating": fmt.Sprint(repeating)}}
		if rng.Float64() < chance {
			s.Value = 1
		}
	}
	config := withoutPretraining()
	config.Outcome = dpa.KindYesNo
	return data, config
}

func TestYesOrNoLearnsFromProfilesAndFromNothing(t *testing.T) {
	t.Parallel()
	data, config := atRisk(600)
	result := train(t, data, config)
	var high, highYes, low, lowYes float64
	for _, p := range result.HeldOut.Cases {
		if p.Model().Value > 0.5 {
			high += p.Model().Value
			highYes += p.Truth.Value
		} else {
			low += p.Model().Value
			lowYes += p.Truth.Value
		}
	}
	if len(result.HeldOut.Cases) != 600 || math.Abs(high/highYes-1) > 0.08 || math.Abs(low-lowYes) > 15 {
		t.Errorf("it expects %.0f and %.0f yeses, and there are %.0f and %.0f", high, low, highYes, lowYes)
	}
	predictor, _ := open(t, result)
	with := func(h dpa.History, repeating string) dpa.History {
		h.Profile = &dpa.Profile{Categories: map[string]string{"repeating": repeating}}
		return h
	}
	middling := data.Histories[slices.IndexFunc(result.HeldOut.Cases, func(p heldout.Case) bool {
		own := data.Scores[slices.IndexFunc(data.Scores, func(s dpa.Score) bool { return s.Student == p.Student })]
		chance := p.Model().Value
		return chance > 0.7 && chance < 0.8 && p.Length > 0 && own.Profile.Categories["repeating"] == "1"
	})]
	got := predict(t, predictor, with(dpa.History{}, "0"), with(middling, "0"), with(middling, "1"), middling)
	if got[0].Value < 0.75 || got[2].Value < got[1].Value+0.3 || !strings.Contains(got[3].Note, "repeating") {
		t.Errorf("got %+v", got)
	}
	why, err := predictor.Explain(t.Context(), []dpa.History{
		with(middling, "0"),
		with(middling, "1"),
		with(dpa.History{}, "0"),
	})
	if err != nil {
		t.Fatal(err)
	}
	// One of the two values is the usual one, and so is no factor.
	unusual := why[0].Factors[0]
	if unusual.Name != "repeating" {
		unusual = why[1].Factors[0]
	}
	if unusual.Name != "repeating" || math.Abs(math.Abs(unusual.Effect)-(got[2].Value-got[1].Value)) > 1e-6 {
		t.Errorf("the factors are %+v and %+v", why[0].Factors, why[1].Factors)
	}
	if top := why[2].Factors[0]; top.Name != "interactions" || top.Usual != "40" || top.Effect < 0.3 {
		t.Errorf("an empty history has the factors %+v", why[2].Factors)
	}
}

func TestNothingLearnsFromTheTestCohort(t *testing.T) {
	t.Parallel()
	learn := func(change func(*dpa.Data)) (*dpa.Result, []sdk.Estimate) {
		data := students(90)
		data.Test = append(data.Scores[40:], dpa.Score{Student: "s90", Value: math.NaN()})
		data.Scores = data.Scores[:40]
		change(&data)
		result := train(t, data, tiny())
		predictor, _ := open(t, result)
		asked := slices.Clone(students(90).Histories[40:60])
		for i := range asked {
			asked[i].TakenAt = data.Test[i].TakenAt
		}
		return result, predict(t, predictor, asked...)
	}
	result, want := learn(func(*dpa.Data) {})
	var tested []sdk.Estimate
	for _, p := range result.HeldOut.Cases {
		e := p.Model()
		tested = append(tested, sdk.Estimate{Value: e.Value, Low: e.Low, High: e.High, Interactions: p.Length})
	}
	for i, e := range want {
		const tolerance = 2 // Training may be in bf16, and the scores go up to 990.
		if len(tested) != 20 || math.Abs(tested[i].Value-e.Value)+math.Abs(tested[i].High-e.High) > tolerance {
			t.Fatalf("the cohort was tested with %+v, and the saved model gives %+v", tested[i], e)
		}
	}
	_, got := learn(func(data *dpa.Data) {
		for i := range 20 {
			data.Test[i].Value = 1000 - data.Test[i].Value
		}
		forEach(dpa.Data{Histories: append(data.Histories[40:60:60], data.Histories[89])}, func(row *dpa.Interaction) {
			row.Correct = new(1 - *row.Correct)
		})
	})
	if !reflect.DeepEqual(got, want) {
		t.Error("the cohort's scores or answers changed the model")
	}
}

func TestACohortWithNewExercisesGetsAModelThatReadsNone(t *testing.T) {
	t.Parallel()
	data := improving(90)
	data.Scores, data.Test = data.Scores[:60], data.Scores[60:]
	forEach(dpa.Data{Histories: data.Histories[60:]}, func(row *dpa.Interaction) { row.Exercise += " of next year" })
	result := train(t, data, tiny())
	predictor, _ := open(t, result)
	note := predict(t, predictor, data.Histories[60])[0].Note
	if slices.Contains(result.Overview.Features, "exercise") || note != "" {
		t.Errorf("it reads %v", result.Overview.Features)
	}
}

func TestClicksAreCounted(t *testing.T) {
	t.Parallel()
	var data dpa.Data
	rng := rand.New(rand.NewPCG(1, 2))
	for i := range 100 {
		posts := 1 + rng.IntN(20)
		h := dpa.History{
			Student: fmt.Sprint(i),
			Interactions: slices.Concat(
				slices.Repeat([]dpa.Interaction{{Exercise: "week 1", Part: "forum"}}, posts),
				slices.Repeat([]dpa.Interaction{{Exercise: "week 2", Part: "video"}}, 1+rng.IntN(80))),
		}
		data.Histories = append(data.Histories, h)
		data.Scores = append(data.Scores, dpa.Score{Student: h.Student, Value: math.Log1p(float64(posts))})
	}
	config := tiny()
	config.Pretrain[0].Steps = 2
	result := train(t, data, config)
	if linear, mean := result.MAE("linear"), result.MAE("mean"); linear > 0.01*mean || result.MAE("model") > 0.2*mean {
		t.Errorf("linear misses by %.3f, the model by %.3f and the mean by %.3f", linear, result.MAE("model"), mean)
	}
	predictor, _ := open(t, result)
	fewest := slices.IndexFunc(data.Scores, func(s dpa.Score) bool { return s.Value < 1.2 })
	why, err := predictor.Explain(t.Context(), data.Histories[fewest:fewest+1])
	if err != nil || why[0].Factors[0].Name != "interactions with part forum" || why[0].Factors[0].Effect > -0.5 {
		t.Errorf("got %+v, %v", why, err)
	}
}
