package metrics

import (
	"encoding/json"
	"math"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
)

var nan = math.NaN()

func near[T ~float64](t *testing.T, name string, got T, want float64) {
	t.Helper()
	if math.IsNaN(float64(got)) != math.IsNaN(want) || math.Abs(float64(got)-want) > 1e-6 {
		t.Errorf("%s = %v, want %v", name, got, want)
	}
}

func agree(t *testing.T, system []float64, opts Options, humans ...[]float64) Agreement {
	t.Helper()
	a, err := Agree(system, humans, opts)
	if err != nil {
		t.Fatal(err)
	}
	return a
}

func TestQWK(t *testing.T) {
	near(t, "QWK with an unused point", QWK([]float64{1, 2, 4, 4}, []float64{1, 4, 2, 4}), 11.0/27)
	near(t, "QWK reversed", QWK([]float64{0, 1}, []float64{1, 0}), -1)
	near(t, "QWK of a constant guess", QWK([]float64{0, 1, 2}, []float64{1, 1, 1}), 0)
	near(t, "QWK of one class", QWK([]float64{0.1, 0.1, 0.1}, []float64{0.1, 0.1, 0.1}), nan)
	near(t, "QWK of unequal lengths", QWK([]float64{1}, nil), nan)
}

func TestClippingAndRounding(t *testing.T) {
	// The system's scores round to 0, 0, 2, 2, 2.
	a := agree(t, []float64{-3, 0.5, 1.5, 9, 2}, Options{Scale: &Scale{Min: 0, Max: 2}}, []float64{0, 1, 2, 2, 0})
	near(t, "system mean", a.SystemMean, (-0.4998+0.5+1.5+2.4998+2)/5)
	near(t, "accuracy", a.Accuracy, 0.6)
	near(t, "adjacent", a.Adjacent, 0.8)
	near(t, "kappa", a.Kappa, (0.6-0.4)/(1-0.4))
	want := Confusion{[]float64{0, 1, 2}, [][]int{{1, 0, 1}, {1, 0, 0}, {0, 0, 2}}}
	if diff := cmp.Diff(want, a.Confusion); diff != "" {
		t.Error(diff)
	}
}

func TestScorePointsFollowTheScale(t *testing.T) {
	for name, c := range map[string]struct {
		human, system []float64
		step          float64
	}{
		"halves": {human: []float64{0, 0.5, 1.5, 2}, system: []float64{0.1, 0.5, 1, 1}},
		"thirds": {human: []float64{0, 0.33, 0.67, 1}, system: []float64{0, 0.33, 1, 0.33}},
		"tens":   {human: []float64{0, 10, 20, 30}, system: []float64{2, 10, 10, 10}, step: 10},
	} {
		a := agree(t, c.system, Options{Step: c.step}, c.human)
		near(t, name+" exact", a.Exact, 0.5)
		near(t, name+" adjacent", a.Adjacent, 0.75)
	}
}

func TestMissingScores(t *testing.T) {
	a := agree(t, []float64{0, 1, 2, 3, nan}, Options{}, []float64{0, 1, 2, nan, 1}, []float64{0, nan, 1, 3, 1})
	if a.N != 3 || a.DoubleScored != 2 {
		t.Errorf("N = %d and DoubleScored = %d, want 3 and 2", a.N, a.DoubleScored)
	}
	near(t, "degradation", a.Degradation, 1-2.0/3)
	// Ratings {0,0}, {1}, {2,1}, {3}: error variance 1/4, true variance 67/52, true MSE −1/12.
	near(t, "PRMSE", a.PRMSE, 1+52.0/(12*67))
}

func TestUndefinedIsNullAndMeetsNoBar(t *testing.T) {
	for _, scores := range [][]float64{{}, {2}, {2, 2, 2}} {
		a := agree(t, scores, Options{Groups: [][]string{[]string{"a", "a", "a"}[:len(scores)]}}, scores)
		encoded, err := json.Marshal(a)
		if err != nil {
			t.Fatal(err)
		}
		for _, key := range []string{"qwk", "kappa", "smd", "degradation", "prmse"} {
			if !strings.Contains(string(encoded), `"`+key+`":null`) {
				t.Errorf("%s is not null in %s", key, encoded)
			}
		}
		for _, bar := range a.Bars() {
			if bar.Met {
				t.Errorf("%v meets the bar on %s", scores, bar.Metric)
			}
		}
		var back Agreement
		if err := json.Unmarshal(encoded, &back); err != nil {
			t.Fatal(err)
		}
		asFloat := cmp.Transformer("float", func(v Value) float64 { return float64(v) })
		if diff := cmp.Diff(a, back, cmpopts.EquateNaNs(), asFloat); diff != "" {
			t.Error(diff)
		}
	}
}

func TestGroups(t *testing.T) {
	// Both have a deviation of 1, and the system moves a point from group b to group a.
	a := agree(t, []float64{1, 0, 2}, Options{Groups: [][]string{{"a", "b", ""}}}, []float64{0, 1, 2})
	if len(a.Groups) != 2 || a.Groups["a"].N != 1 {
		t.Fatalf("groups: %+v", a.Groups)
	}
	near(t, "DSM of a", a.Groups["a"].DSM, 1)
	near(t, "DSM of b", a.Groups["b"].DSM, -1)
}

func TestBars(t *testing.T) {
	a := Agreement{QWK: 0.7, SMD: -0.16, Degradation: 0.2, Groups: map[string]Group{"x": {DSM: 0.11}, "y": {DSM: -0.1}}}
	got := map[string]bool{}
	for _, bar := range a.Bars() {
		got[bar.Metric] = bar.Met
	}
	want := map[string]bool{"qwk": true, "smd": false, "degradation": true, "groups.x.dsm": false, "groups.y.dsm": true}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestAgreeRefusesBadInput(t *testing.T) {
	two := []float64{1, 2}
	for want, c := range map[string]struct {
		humans [][]float64
		opts   Options
	}{
		"at least one human": {},
		"human 2 has 1":      {humans: [][]float64{two, {1}}},
		"infinite":           {humans: [][]float64{{1, math.Inf(1)}}},
		"group names":        {[][]float64{two}, Options{Groups: [][]string{{"a"}}}},
		"low to high":        {[][]float64{two}, Options{Scale: &Scale{Min: 3, Max: 1}}},
		"step":               {[][]float64{two}, Options{Step: -1}},
	} {
		if _, err := Agree(two, c.humans, c.opts); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an error with %q", err, want)
		}
	}
}

func TestTheMeanOverNoItemsIsUndefined(t *testing.T) {
	a := MeanOverItems(nil)
	near(t, "QWK", a.QWK, nan)
	near(t, "step", a.Step, nan)
}
