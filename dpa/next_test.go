package dpa_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/edscore-go/edscore/dpa"
	sdk "github.com/edscore-go/edscore/dpa/predict"
	"github.com/edscore-go/edscore/pretrain"
)

func logOf(t *testing.T, histories []dpa.History) *dpa.Log {
	t.Helper()
	log, err := dpa.OpenLog("", "", func(add func(string, dpa.Interaction) error) (err error) {
		for _, h := range histories {
			for i := 0; i < len(h.Interactions) && err == nil; i++ {
				err = add(h.Student, h.Interactions[i])
			}
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return log
}

func newSession(t *testing.T, p *sdk.Predictor) *sdk.Session {
	t.Helper()
	session, err := p.NewSession(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	return session
}

func follow(t *testing.T, p *sdk.Predictor, rows []dpa.Interaction) []float64 {
	t.Helper()
	chances, err := newSession(t, p).Add(t.Context(), rows...)
	if err != nil {
		t.Fatal(err)
	}
	return chances
}

func closeTo(a, b []float64, tolerance float64) bool {
	return slices.EqualFunc(a, b, func(x, y float64) bool { return math.Abs(x-y) <= tolerance })
}

func chancesOf(r *dpa.Result, student string) (chances []float64) {
	for _, p := range r.HeldOut.Cases {
		if p.Student == student {
			chances = append(chances, p.Model().Value)
		}
	}
	return chances
}

func nextConfig() dpa.Config {
	config := tiny()
	config.Finetune.Steps, config.Finetune.Every = 40, 40
	return config
}

// Training is done again on the changed log, so this covers the codebook's difficulties and pre-training too.
func TestAProbabilityDependsOnNeitherItsOwnAnswerNorALaterOne(t *testing.T) {
	t.Parallel()
	const cut = 5
	for _, blend := range []bool{true, false} {
		config := nextConfig()
		config.Finetune.Blend = &blend
		before := train(t, dpa.Data{Histories: students(60).Histories}, config)
		student := before.HeldOut.Cases[0].Student
		histories := students(60).Histories
		at := slices.IndexFunc(histories, func(h dpa.History) bool { return h.Student == student })
		rows := histories[at].Interactions
		original := slices.Clone(rows)
		for i := cut; i < len(rows); i++ {
			rows[i].Correct = new(1 - *rows[i].Correct)
			rows[i].Response = "a"
			rows[i].Elapsed = new(*rows[i].Elapsed * 3)
			rows[i].Explanation = nil
		}
		after := train(t, dpa.Data{Histories: histories}, config)
		predictor, _ := open(t, after)
		for route, pair := range map[string][2][]float64{
			"training": {chancesOf(before, student), chancesOf(after, student)},
			"serving":  {follow(t, predictor, original), follow(t, predictor, rows)},
		} {
			if !slices.Equal(pair[0][:cut+1], pair[1][:cut+1]) || pair[0][cut+1] == pair[1][cut+1] {
				t.Errorf("%s, with blend %v: the chances went from %v to %v",
					route, blend, pair[0][:cut+2], pair[1][:cut+2])
			}
		}
	}
}

func TestASessionGivesWhatWasTested(t *testing.T) {
	t.Parallel()
	all := students(70).Histories
	for _, h := range all[60:] {
		h.Interactions[0].Part = "" // which both must fill in alike
	}
	long := slices.IndexFunc(all[60:], func(h dpa.History) bool { return len(h.Interactions) > 48 }) + 60
	result := train(t, dpa.Data{Histories: all[:60], TestLog: logOf(t, all[60:])}, nextConfig())
	predictor, _ := open(t, result)
	rows := all[long].Interactions // which are more than the window
	together := follow(t, predictor, rows)
	if tested := chancesOf(result, all[long].Student); !closeTo(together, tested, 0.02) { // which may be in bf16
		t.Errorf("the session gives %.3f, and the test had %.3f", together, tested)
	}
	session := newSession(t, predictor)
	for i, row := range rows {
		candidates := []dpa.Interaction{{Exercise: "q3"}, {Exercise: row.Exercise, Time: row.Time}}
		asked, err := session.Chances(t.Context(), candidates...)
		if err != nil {
			t.Fatal(err)
		}
		added, err := session.Add(t.Context(), row)
		if err != nil || !closeTo([]float64{asked[1], added[0]}, []float64{together[i], together[i]}, 1e-5) {
			t.Fatalf("row %d has %v as a candidate, %v alone and %v with the others (%v)",
				i, asked[1], added, together[i], err)
		}
	}
	if _, err := predictor.Predict(t.Context(), all[:1]); err == nil {
		t.Error("a model that learned no scores predicted one")
	}
}

func TestMasteryFollowsTheAnswersInEachPart(t *testing.T) {
	t.Parallel()
	var data dpa.Data
	rng := rand.New(rand.NewPCG(1, 2))
	for i := range 200 {
		h := dpa.History{Student: fmt.Sprint(i)}
		knows := [2]float64{rng.Float64(), rng.Float64()}
		for range 40 {
			part := rng.IntN(2)
			right := math.Floor(rng.Float64() + knows[part])
			row := dpa.Interaction{
				Exercise: fmt.Sprint(part, "-", rng.IntN(4)),
				Part:     fmt.Sprint(part),
				Correct:  &right,
			}
			h.Interactions = append(h.Interactions, row)
		}
		data.Histories = append(data.Histories, h)
	}
	config := nextConfig()
	config.Pretrain[0].Objective = altered{plan: func(p *pretrain.Plan) { p.Causal = true }}
	result := train(t, data, config)
	errors := result.HeldOut.Targets[0].Folds[0].Validation
	if errors["model"] > 0.85*errors["mean"] || errors["logistic"] > 0.85*errors["mean"] {
		t.Errorf("the Brier scores are %v", errors)
	}
	predictor, _ := open(t, result)
	session := newSession(t, predictor)
	pair := []dpa.Interaction{{Exercise: "0-1", Correct: new(1.0)}, {Exercise: "1-1", Correct: new(0.0)}}
	if _, err := session.Add(t.Context(), slices.Repeat(pair, 8)...); err != nil {
		t.Fatal(err)
	}
	mastery, err := session.Mastery(t.Context())
	if err != nil || len(mastery) != 2 || mastery["0"] < 0.75 || mastery["1"] > 0.25 {
		t.Errorf("got %v, %v", mastery, err)
	}
}
