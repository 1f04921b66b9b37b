package metrics

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

func TestStray(t *testing.T) {
	percents := []float64{12, 30, 41, 55, 58, 63, 70, 88, 99, 100}
	for _, c := range []struct {
		ordinary []float64
		last     float64
		isStray  bool
	}{
		{[]float64{0, 1, 2, 3}, 99, true},
		{[]float64{0, 1, 2, 3}, 9, true},
		{[]float64{0, 1, 2, 3}, -9, true},
		{[]float64{1, 2, 3, 4}, 492, true},
		{percents, 999, true},
		{percents, -99, true},
		{[]float64{0, 1}, 5, false},
		{[]float64{0}, 100, false},
		{[]float64{10, 20}, 100, false},
		{[]float64{0, 10}, -10, false},
		{[]float64{0, 1}, -1, false},
		{[]float64{90, 95, 100}, 0, false},
		{append([]float64{0, 1}, percents[3:]...), 71, false},
	} {
		scores := append(slices.Repeat(c.ordinary, 5), math.NaN(), c.last)
		if got := Stray(scores); (got >= 0) != c.isStray || got >= 0 && scores[got] != c.last {
			t.Errorf("%v and %v: the stray's index is %d", c.ordinary, c.last, got)
		}
	}
}

func TestNewScale(t *testing.T) {
	if s, err := NewScale([]float64{0, 2, 0.333}); err != nil || math.Abs(s.Step-1.0/3) > 1e-12 {
		t.Errorf("thirds gave %+v, %v", s, err)
	}
	for _, bad := range [][]float64{{5}, {5, 0}, {0, 5, 0}, {0, 5, 2}, {0, 5, -1}, {0, 1, 2, 3}, {0, math.Inf(1)}} {
		if _, err := NewScale(bad); err == nil {
			t.Errorf("%v was accepted", bad)
		}
	}
}

// scikit-learn's f1_score documentation has this example.
func TestMacroF1(t *testing.T) {
	if got := macroF1([]float64{0, 1, 2, 0, 1, 2}, []float64{0, 2, 1, 0, 0, 1}); math.Abs(got-0.8/3) > 1e-12 {
		t.Errorf("got %v, want 0.267", got)
	}
}

// With H standard normal and M = H plus as much noise, QWK is 2·1 / (1 + 2).
func TestQWKIntervalsHoldTheirLevel(t *testing.T) {
	const truth, trials = 2.0 / 3, 100
	rng := rand.New(rand.NewPCG(1, 2))
	draw := func(n int) Agreement {
		human := make([]float64, n)
		system := make([]float64, n)
		for i := range human {
			human[i] = rng.NormFloat64()
			system[i] = human[i] + rng.NormFloat64()
		}
		return agree(t, system, Options{Interval: true}, human)
	}
	held := map[string]int{}
	for range trials {
		items := []Agreement{draw(100), draw(100), draw(100)}
		for name, a := range map[string]Agreement{"one item": items[0], "the mean": MeanOverItems(items)} {
			if a.QWKLow <= truth && truth <= a.QWKHigh {
				held[name]++
			}
		}
	}
	if held["one item"] < 88 || held["the mean"] < 88 {
		t.Errorf("of %d intervals at 95%%, these held the truth: %v", trials, held)
	}
	// Width falls with the square root of the size, also beyond the size of a resample.
	small, large := draw(5000), draw(80_000)
	if ratio := (small.QWKHigh - small.QWKLow) / (large.QWKHigh - large.QWKLow); ratio < 3.5 || ratio > 4.5 {
		t.Errorf("16 times the answers narrowed the interval %.2f times", ratio)
	}
}
