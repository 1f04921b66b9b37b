package report

import (
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"
)

func everyPlot(values []float64) []Plot {
	series := []Series{{Name: "a", X: values, Y: values}, {Name: "empty"}}
	var rows []Interval
	for _, v := range values[:min(len(values), 10)] {
		rows = append(rows, Interval{Name: "row", Value: v, Low: nan, High: v})
	}
	return []Plot{
		Lines{Series: series},
		Lines{Series: series, LogX: true},
		Scatter{X: values, Y: values},
		Intervals{Rows: rows, Reference: &nan},
		Dots{Rows: make([]string, len(rows)), Series: []BarSeries{{Values: values}}},
	}
}

func TestAwkwardValues(t *testing.T) {
	for name, c := range map[string]struct {
		values []float64
		drawn  int
	}{
		"none":         {nil, 0},
		"undefined":    {[]float64{nan, math.Inf(1), -math.MaxFloat64}, 0},
		"one point":    {[]float64{3}, 5},
		"not positive": {[]float64{0, -2}, 4},
		"zero":         {[]float64{0}, 4},
		"with gaps":    {[]float64{1, nan, 3}, 5},
		"constant":     {slices.Repeat([]float64{0.7}, 1000), 5},
		"nearly equal": {[]float64{1e9, math.Nextafter(1e9, 2e9)}, 5},
		"tiny":         {[]float64{5e-324, 1e-320}, 5},
		"vast":         {[]float64{1e-140, 1e140}, 5},
	} {
		got := section(t, Section{Plots: everyPlot(c.values)})
		if strings.Count(got, `role="img"`) != c.drawn || strings.Count(got, "No data to plot") != 5-c.drawn {
			t.Errorf("%s: want %d drawings in:\n%s", name, c.drawn, got)
		}
		if strings.Contains(got, "NaN") || strings.Contains(got, "Inf") {
			t.Errorf("%s: a coordinate is undefined in:\n%s", name, got)
		}
	}
}

func TestLargeDataMakesASmallFile(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	values := make([]float64, 100_000)
	for i := range values {
		values[i] = random.Float64()
	}
	got := section(t, Section{Plots: everyPlot(values)})
	if len(got) > 100_000 || !strings.Contains(got, "2000 of the 100000 points") {
		t.Errorf("the plots took %d bytes, or don't say that they are sampled", len(got))
	}
}

func TestThinKeepsEndsAndSpikes(t *testing.T) {
	points := make(plotter.XYs, 10_000)
	for i := range points {
		points[i].X = float64(i)
	}
	points[1234].Y, points[7777].Y = 9, -9
	got := thin(points)
	if len(got) > 302 || !slices.IsSortedFunc(got, byX) {
		t.Errorf("kept %d points: %v", len(got), got)
	}
	for _, i := range []int{0, 1234, 7777, 9999} {
		if !slices.Contains(got, points[i]) {
			t.Errorf("lost %v", points[i])
		}
	}
}

func TestTicks(t *testing.T) {
	for want, l := range map[string]Lines{
		"0.6 0.7 0.8 0.9 1.0":          {Series: []Series{{X: []float64{0.6, 1}}}},
		"0 20k 40k 60k 80k 100k":       {Series: []Series{{X: []float64{0, 1e5}}}},
		"0.01 0.02 0.05 0.1 0.2 0.5 1": {Series: []Series{{X: []float64{0.01, 1}}}, LogX: true},
		"1 10 100 1k 10k":              {Series: []Series{{X: []float64{1, 1e4}}}, LogX: true},
	} {
		l.Series[0].Y = []float64{0, 1}
		var labels []string
		for _, tick := range l.figure().plot.X.Tick.Marker.(plot.ConstantTicks) {
			labels = append(labels, tick.Label)
		}
		if got := strings.Join(labels, " "); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestWrap(t *testing.T) {
	for label, want := range map[string]string{
		"short":                  "short",
		"first/second":           "first/\nsecond",
		"één twee drie vier zes": "één twee\ndrie vier…",
	} {
		if got := wrap(label, 10, 2); got != want {
			t.Errorf("%q gave %q, want %q", label, got, want)
		}
	}
}
