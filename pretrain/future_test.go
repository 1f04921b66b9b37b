package pretrain_test

import (
	"cmp"
	"math"
	"testing"

	"github.com/edscore-go/edscore/pretrain"
)

// steady is a student who answers on days 0 to 9 and then stops, rightly on even days. Time is counted in days.
func steady(end float64, seed uint64) (pretrain.Schema, pretrain.Batch) {
	s := pretrain.Schema{MaxLength: 20, Span: 16, Features: []pretrain.Feature{{Name: pretrain.Correctness, Size: 2}}}
	b := pretrain.Batch{Seeds: []uint64{seed}, Ends: []float64{end}}
	b.Offsets = []int32{0, 10}
	b.Columns = []pretrain.Column{{States: make([]pretrain.State, 10)}}
	for day := range int32(10) {
		b.Columns[0].IDs = append(b.Columns[0].IDs, 1-day%2)
		b.Times = append(b.Times, float64(day))
	}
	return s, b
}

// forecastsOf returns the moment of a cut that keeps something, and each target by its head's name.
func forecastsOf(t *testing.T, s pretrain.Schema, b pretrain.Batch) (moment float64, targets map[string]float64) {
	t.Helper()
	plan, err := pretrain.Future{}.Plan(t.Context(), s)
	if err != nil {
		t.Fatal(err)
	}
	task, err := pretrain.Future{}.Prepare(t.Context(), s, b)
	if err := cmp.Or(err, task.Check(s, plan)); err != nil {
		t.Fatal(err)
	}
	if task.Positions() == 0 {
		return 0, nil
	}
	moment = float64(task.Stamps[0].Age)
	if want := min(10, int(moment)+1); task.Positions() != want {
		t.Errorf("a cut on day %.1f keeps %d interactions", moment, task.Positions())
	}
	targets = map[string]float64{}
	for h, head := range plan.Heads {
		for _, value := range task.Targets[h].Values {
			targets[head.Name] = float64(value)
		}
	}
	return moment, targets
}

func TestFutureForecastsWhatFollowsTheCut(t *testing.T) {
	afterTheLast := 0
	for seed := range uint64(100) {
		s, b := steady(40, seed)
		moment, got := forecastsOf(t, s, b)
		if got == nil {
			continue
		}
		daysLeft := max(0, 9-math.Floor(moment))
		want := map[string]float64{
			"work-soon": math.Log1p(min(2, daysLeft)) / 2,
			"work-last": math.Log1p(min(4, max(0, daysLeft-4))) / 2,
			"stay":      2 * max(0, 9-moment) / 16,
		}
		if daysLeft > 0 {
			want["correct"] = 4 * (math.Floor(daysLeft/2)/daysLeft - 0.5)
		} else {
			afterTheLast++
		}
		for name, value := range want {
			if target, asked := got[name]; !asked || math.Abs(target-value) > 1e-4 {
				t.Errorf("on day %.1f, %s is %v, want %v", moment, name, target, value)
			}
		}
	}
	if afterTheLast < 10 {
		t.Errorf("%d cuts come after the student has left", afterTheLast)
	}
}

func TestFutureDoesNotTakeTheEndOfTheLogForLeaving(t *testing.T) {
	asked := 0
	for seed := range uint64(100) {
		s, b := steady(9, seed)
		moment, got := forecastsOf(t, s, b)
		for name, want := range map[string]float64{"work-soon": math.Log1p(2) / 2, "work-last": math.Log1p(4) / 2, "stay": 2} {
			target, isAsked := got[name]
			if isAsked && math.Abs(target-want) > 1e-4 {
				t.Errorf("on day %.1f, %s is %v, want %v", moment, name, target, want)
			}
			if isAsked {
				asked++
			}
		}
	}
	if asked < 100 {
		t.Errorf("only %d forecasts were asked", asked)
	}
}
