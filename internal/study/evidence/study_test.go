package evidence

import (
	"fmt"
	"math"
	"math/rand/v2"
	"reflect"
	"strings"
	"testing"

	"github.com/edscore-go/edscore/evaluate/heldout"
	"github.com/edscore-go/edscore/internal/data/settings"
	"github.com/edscore-go/edscore/internal/lists"
)

// logsMissingBy returns evidence on 40 students in which the model misses student i by miss(i), and the mean by 10.
func logsMissingBy(t *testing.T, miss func(i int) float64) *Logs {
	t.Helper()
	fold := heldout.Fold{Name: "1", Validation: map[string]float64{"model": miss(0), "mean": 10}}
	table := heldout.Table{
		Targets: []heldout.Target{{Kind: heldout.Number, Folds: []heldout.Fold{fold}}},
		Methods: []heldout.Method{{Name: "mean", Role: heldout.Constant}},
	}
	for i := range 40 {
		by := map[string]heldout.Prediction{"model": {Label: heldout.Label{Value: miss(i)}}}
		by["mean"] = heldout.Prediction{Label: heldout.Label{Value: 10}}
		table.Cases = append(table.Cases, heldout.Case{Student: fmt.Sprint(i), Fold: "1", By: by})
	}
	logs, err := NewLogs(table)
	if err != nil {
		t.Fatal(err)
	}
	return logs
}

// Arms that differ only by noise must seldom be told apart, however many pairs there are.
func TestManyEqualArmsSeldomDiffer(t *testing.T) {
	const studies, arms = 20, 8
	rng := rand.New(rand.NewPCG(1, 2))
	var plainAlarms, correctedAlarms int
	for range studies {
		var study Study[*Logs]
		for arm := range arms {
			logs := logsMissingBy(t, func(int) float64 { return 10 * rng.Float64() })
			study.Add(NewTrained(Setup{Name: fmt.Sprint(arm)}, []*Logs{logs}))
		}
		study.Compare()
		if study.Pairs() != arms*(arms-1)/2 {
			t.Fatalf("%d pairs were compared", study.Pairs())
		}
		pairs := lists.Filter(study.Differences, func(d Difference) bool { return d.OtherArm != "" })
		if shareOf(pairs, func(d Difference) bool { return d.Standing() != Tie }) > 0 {
			plainAlarms++
		}
		if shareOf(pairs, func(d Difference) bool { return d.CorrectedStanding() != Tie }) > 0 {
			correctedAlarms++
		}
	}
	if plainAlarms < 7 || correctedAlarms > 3 {
		const text = "of %d studies, %d found a difference before the correction and %d after"
		t.Errorf(text, studies, plainAlarms, correctedAlarms)
	}
}

// Each repeat misses every student by the same amount, so the intervals have no width and only the seeds differ.
func TestArmsThatDifferLessThanTheirRepeatsTie(t *testing.T) {
	var study Study[*Logs]
	for arm, misses := range [][]float64{{4, 5, 6}, {4.5, 5.5, 6.5}} {
		var repeats []*Logs
		for _, miss := range misses {
			repeats = append(repeats, logsMissingBy(t, func(int) float64 { return miss }))
		}
		study.Add(NewTrained(Setup{Name: fmt.Sprint(arm)}, repeats))
	}
	study.Compare()
	differences := study.DifferencesOf(study.Arms[0])
	overMean, overOther := differences[0], differences[1]
	if overMean.CorrectedStanding() != Better {
		t.Errorf("against the mean: %+v", overMean)
	}
	if overOther.Standing() != Better || overOther.CorrectedStanding() != Tie {
		t.Errorf("against the other arm: %+v", overOther)
	}
}

func TestTheLuckiestOfManyArmsHasLearnedNothing(t *testing.T) {
	lucky := func(i int) float64 { return 9.63 + float64(i%2*2-1) } // which beats the mean by 2.3 standard errors
	unlucky := func(i int) float64 { return 10 + float64(i%2*2-1) }
	for arms, want := range map[int]Advice{1: UseModel, 8: NothingLearned} {
		var study Study[*Logs]
		study.Add(NewTrained(Setup{Name: "lucky"}, []*Logs{logsMissingBy(t, lucky)}))
		for arm := 1; arm < arms; arm++ {
			study.Add(NewTrained(Setup{Name: fmt.Sprint(arm)}, []*Logs{logsMissingBy(t, unlucky)}))
		}
		study.Compare()
		verdict := study.Shipped.Pooled.Outcomes[0].Verdict(study.DifferencesOf(study.Best))
		if verdict.Advice != want {
			t.Errorf("with %d arms the advice is %v, want %v: %+v", arms, verdict.Advice, want, verdict.Gap)
		}
	}
}

func TestEffectsFollowEachKey(t *testing.T) {
	var study Study[*Logs]
	for i, name := range []string{"a/1", "a/2", "a/3", "b/1", "b/2", "b/3"} {
		letter, number, _ := strings.Cut(name, "/")
		choices := []settings.Choice{{Key: "letter", Name: letter}, {Key: "number", Name: number}}
		repeats := []*Logs{
			logsMissingBy(t, func(int) float64 { return float64(i) }),
			logsMissingBy(t, func(int) float64 { return float64(i + 2) }),
		}
		study.Add(NewTrained(Setup{Name: name, Choices: choices}, repeats))
	}
	want := []Effect{{
		Key:      "letter",
		Values:   []string{"a", "b"},
		Settings: []Setting{{"1", []float64{1, 4}}, {"2", []float64{2, 5}}, {"3", []float64{3, 6}}},
		Mean:     []float64{2, 5},
		Baseline: []float64{10, 10},
	}, {
		Key:      "number",
		Values:   []string{"1", "2", "3"},
		Settings: []Setting{{"a", []float64{1, 2, 3}}, {"b", []float64{4, 5, 6}}},
		Mean:     []float64{2.5, 3.5, 4.5},
		Baseline: []float64{10, 10, 10},
	}}
	if got := study.Effects(); !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v", got)
	}
	if best := study.Best; best.Name != "a/1" || math.Abs(best.Deviation-math.Sqrt2) > 1e-12 {
		t.Errorf("the best arm is %s, with a deviation of %v", best.Name, best.Deviation)
	}
}
