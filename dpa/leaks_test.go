package dpa_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"
	"time"

	"github.com/edscore-go/edscore/dpa"
	sdk "github.com/edscore-go/edscore/dpa/predict"
	"github.com/edscore-go/edscore/evaluate/heldout"
	"github.com/edscore-go/edscore/internal/eval/metrics"
	"github.com/edscore-go/edscore/internal/eval/stats"
	"github.com/edscore-go/edscore/internal/lists"
)

var monday = time.Date(2025, 1, 6, 10, 0, 0, 0, time.UTC)

func toss(rng *rand.Rand, chance float64) *float64 {
	return new(stats.Indicator(rng.Float64() < chance))
}

func aucOf(predictions []heldout.Case) float64 {
	var truths, values []float64
	for _, p := range predictions {
		truths = append(truths, p.Truth.Value)
		values = append(values, p.Model().Value)
	}
	return metrics.Rank(truths, values).AUC()
}

// askedAt returns the predictions that were made at a share of the way.
func askedAt(o heldout.Table, progress float64) []heldout.Case {
	return lists.Filter(o.Earlier, func(p heldout.Case) bool { return p.Progress == progress })
}

func averageOf(predictions []heldout.Case, measure func(heldout.Case) float64) (mean float64) {
	for _, p := range predictions {
		mean += measure(p) / float64(len(predictions))
	}
	return mean
}

func near(t *testing.T, what string, got, want, tolerance float64) {
	t.Helper()
	if !(math.Abs(got-want) <= tolerance) {
		t.Errorf("%s is %.3f, want %.3f ± %.3f", what, got, want, tolerance)
	}
}

func TestARowForEachSkillIsOneInteraction(t *testing.T) {
	for name, c := range map[string]struct {
		step  time.Duration
		parts [2]string
	}{
		"timed":                 {time.Minute, [2]string{"a", "b"}},
		"untimed":               {0, [2]string{"a", "b"}},
		"skills that go unread": {time.Minute, [2]string{}},
		"neither":               {0, [2]string{}},
	} {
		rng := rand.New(rand.NewPCG(1, 2))
		var data dpa.Data
		for i := range 200 {
			h := dpa.History{Student: fmt.Sprint(i)}
			for j := range 20 {
				x := dpa.Interaction{Exercise: fmt.Sprint((i + j) % 10), Correct: toss(rng, 0.5)}
				if c.step > 0 {
					x.Time = monday.Add(time.Duration(j) * c.step)
				}
				for _, x.Part = range c.parts {
					h.Interactions = append(h.Interactions, x)
				}
			}
			data.Histories = append(data.Histories, h)
		}
		result := train(t, data, tiny())
		tested := result.HeldOut.Cases
		near(t, name+": the AUC on coin tosses", aucOf(tested), 0.5, 0.08)
		near(t, name+": the number of test answers", float64(len(tested)), 20*20, 0)

		// Both rows get the chance of the answer, however they are handed over.
		predictor, _ := open(t, result)
		session, err := predictor.NewSession(t.Context())
		if err != nil {
			t.Fatal(err)
		}
		var chances []float64
		for rows := range slices.Chunk(data.Histories[0].Interactions, 3) {
			some, err := session.Add(t.Context(), rows...)
			if err != nil {
				t.Fatal(err)
			}
			chances = append(chances, some...)
		}
		if len(chances) != 40 || len(slices.Compact(chances)) != 20 {
			t.Errorf("%s: the chances are %v", name, chances)
		}
	}
}

func TestRealSecondTriesAreKept(t *testing.T) {
	t.Parallel()
	rng := rand.New(rand.NewPCG(1, 2))
	var data dpa.Data
	for i := range 40 {
		h := dpa.History{Student: fmt.Sprint(i)}
		for j := range 20 {
			x := dpa.Interaction{Exercise: fmt.Sprint(j / 4), Part: fmt.Sprint(j % 2), Correct: toss(rng, 0.5)}
			h.Interactions = append(h.Interactions, x)
		}
		data.Histories = append(data.Histories, h)
	}
	near(t, "the number of test answers", float64(len(train(t, data, tiny()).HeldOut.Cases)), 4*20, 0)
}

// lateSignal has students who toss coins for 20 days, and only then show their score. So many share each exercise.
func lateSignal(students, sharing int) (data dpa.Data) {
	rng := rand.New(rand.NewPCG(3, 4))
	for i := range students {
		score := 20 + 60*rng.Float64()
		h := dpa.History{Student: fmt.Sprint(i)}
		for day := 1; day <= 40; day++ {
			chance := 0.5
			if day > 20 {
				chance = (score - 20) / 60
			}
			x := dpa.Interaction{Time: sdk.Day(float64(day)), Exercise: fmt.Sprint(i/sharing, "-", day)}
			x.Correct = toss(rng, chance)
			h.Interactions = append(h.Interactions, x)
		}
		data.Histories = append(data.Histories, h)
		data.Scores = append(data.Scores, dpa.Score{Student: h.Student, Value: score, TakenAt: sdk.Day(41)})
	}
	return data
}

func early(cutoffs int) dpa.Config {
	config := tiny()
	config.Finetune.Cutoffs = &cutoffs
	return config
}

func TestLaterAnswersDoNotReachAnEarlyPrediction(t *testing.T) {
	t.Parallel()
	miss := func(p heldout.Case) float64 { return math.Abs(p.Model().Value - p.Truth.Value) }
	missOfMean := func(p heldout.Case) float64 { return math.Abs(p.By[dpa.MethodMean].Value - p.Truth.Value) }
	covers := func(p heldout.Case) float64 {
		return stats.Indicator(p.Model().Low <= p.Truth.Value && p.Truth.Value <= p.Model().High)
	}
	for _, sharing := range []int{1, 2} {
		outcome := train(t, lateSignal(200, sharing), early(4)).HeldOut
		tosses := askedAt(outcome, 0.25)
		near(t, "the error on coin tosses", averageOf(tosses, miss), averageOf(tosses, missOfMean), 1)
		if late := averageOf(outcome.Cases, miss); late > 8 {
			t.Errorf("the error at the end is %.1f", late)
		}
	}
	data := lateSignal(500, 1)
	data.Scores, data.Test = data.Scores[:200], data.Scores[200:]
	outcome := train(t, data, early(4)).HeldOut
	near(t, "the early coverage of new students", averageOf(askedAt(outcome, 0.25), covers), 0.9, 0.06)
}

// dropouts has students who all work alike until day 60. Four in ten then leave, and those are the ones at risk.
func dropouts(seed uint64, at func(day float64) time.Time) (data dpa.Data) {
	rng := rand.New(rand.NewPCG(seed, 6))
	for i := range 300 {
		leaves := toss(rng, 0.4)
		last := 200 - *leaves*(80+60*rng.Float64())
		h := dpa.History{Student: fmt.Sprint(i)}
		for day := rng.Float64(); day < last; day += 10 * rng.Float64() {
			x := dpa.Interaction{Time: at(day), Exercise: fmt.Sprint(rng.IntN(10)), Correct: toss(rng, 0.5)}
			h.Interactions = append(h.Interactions, x)
		}
		data.Histories = append(data.Histories, h)
		data.Scores = append(data.Scores, dpa.Score{Student: h.Student, Value: *leaves})
	}
	return data
}

func TestHistoriesAreCutWheneverTheyEnd(t *testing.T) {
	t.Parallel()
	for name, at := range map[string]func(float64) time.Time{
		"days":  sdk.Day,
		"dates": func(day float64) time.Time { return monday.Add(time.Duration(day * 24 * float64(time.Hour))) },
	} {
		config := early(8)
		config.Outcome = dpa.KindYesNo
		result := train(t, dropouts(5, at), config)
		near(t, name+": the AUC at the end", aucOf(result.HeldOut.Cases), 1, 0.05)
		near(t, name+": the AUC before anyone has left", aucOf(askedAt(result.HeldOut, 0.25)), 0.5, 0.1)

		predictor, _ := open(t, result)
		fresh := dropouts(6, at).Histories
		for i := range fresh {
			fresh[i].TakenAt = at(50)
		}
		mean := 0.0
		for _, e := range predict(t, predictor, fresh...) {
			mean += e.Value / float64(len(fresh))
		}
		near(t, name+": the mean probability on day 50", mean, 0.4, 0.08)

		explanations, err := predictor.Explain(t.Context(), fresh[:60])
		if err != nil {
			t.Fatal(err)
		}
		var usual []float64
		for _, e := range explanations {
			for _, f := range lists.Filter(e.Factors, func(f sdk.Factor) bool { return f.Name == "interactions" }) {
				count, _ := strconv.ParseFloat(f.Usual, 64)
				usual = append(usual, count)
			}
		}
		near(t, name+": the usual number of interactions by day 50", stats.Median(usual), 11, 2)
	}
}

// terms has three terms, in each of which the result follows from another of three exercises' answers.
func terms(dated bool) (data dpa.Data) {
	rng := rand.New(rand.NewPCG(7, 8))
	for i := range 300 {
		term := 2 - i/100 // The latest comes first in the file.
		s := dpa.Score{Student: fmt.Sprint(i), Term: fmt.Sprint("Autumn ", 2022+term)}
		h := dpa.History{Student: s.Student}
		for j := range 3 {
			x := dpa.Interaction{Exercise: fmt.Sprint(j), Part: fmt.Sprint(term), Correct: toss(rng, 0.5)}
			if dated {
				x.Time = monday.AddDate(term, 0, j)
				s.Term = ""
			}
			if j == term {
				s.Value = *x.Correct
			}
			h.Interactions = append(h.Interactions, x)
		}
		data.Histories = append(data.Histories, h)
		data.Scores = append(data.Scores, s)
	}
	return data
}

func TestSeveralTermsAreTestedForward(t *testing.T) {
	t.Parallel()
	config := tiny()
	config.Outcome = dpa.KindYesNo
	for dated, term := range map[bool]string{true: "from January 2027", false: `"Autumn 2024"`} {
		outcome := train(t, terms(dated), config).HeldOut
		if outcome.Forward == nil || outcome.Forward.Term != term || len(outcome.Forward.Cases) != 100 {
			t.Fatalf("the test of %s is %.300v", term, outcome.Forward)
		}
		if mixed := aucOf(outcome.Cases); mixed < 0.85 || len(outcome.Cases) != 300 {
			t.Errorf("mixed folds give %.2f on %d students", mixed, len(outcome.Cases))
		}
		near(t, "the AUC on the next term", aucOf(outcome.Forward.Cases), 0.5, 0.15)
	}
	config.Forward = new(false)
	for name, outcome := range map[string]heldout.Table{
		"when it is turned off": train(t, terms(true), config).HeldOut,
		"with one term":         train(t, students(90), tiny()).HeldOut,
	} {
		if outcome.Forward != nil {
			t.Errorf("%s, %s is tested", name, outcome.Forward.Term)
		}
	}
}
