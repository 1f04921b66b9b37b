package drift

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

func TestExactPHasTheClosedForms(t *testing.T) {
	tea := table{earlierMet: 1, earlier: 4, newMet: 3, new: 4} // Fisher's lady, who got three cups of four
	apart := table{earlierMet: 0, earlier: 1, newMet: 1, new: 1}
	for name, c := range map[string]struct {
		tables []table
		want   float64
	}{
		"three cups":      {[]table{tea}, 2 * 17.0 / 70},
		"four cups":       {[]table{{earlierMet: 0, earlier: 4, newMet: 4, new: 4}}, 2 * 1.0 / 70},
		"no cups":         {[]table{{earlierMet: 4, earlier: 4, newMet: 0, new: 4}}, 2 * 1.0 / 70},
		"a sign test":     {slices.Repeat([]table{apart}, 10), 2 * math.Pow(0.5, 10)},
		"nothing varies":  {[]table{{earlier: 9, new: 5}}, 1},
		"millions, alike": {[]table{{earlierMet: 3000, earlier: 10_000, newMet: 3_000_000, new: 10_000_000}}, 1},
		"millions, apart": {[]table{{earlierMet: 3000, earlier: 10_000, newMet: 6_000_000, new: 10_000_000}}, 0},
	} {
		if got := exactP(c.tables); !(math.Abs(got-c.want) < 1e-12) {
			t.Errorf("%s: p is %v, want %v", name, got, c.want)
		}
	}
}

func TestNumbersFallInTheirBins(t *testing.T) {
	var s Summary
	nineTenths := 0.9
	for _, x := range []float64{-1, 0, 0.09, 1 - nineTenths, 0.95, 1, 7} {
		s.AddNumber("share", Tenths, x)
	}
	if got := s.Find("share").Counts; !slices.Equal(got, []int{3, 1, 0, 0, 0, 0, 0, 0, 0, 3}) {
		t.Errorf("the counts are %v", got)
	}
}

// draw summarises cases of which a share are strays, with a high "unknown".
func draw(random *rand.Rand, cases int, strays float64) *Summary {
	s := &Summary{Cases: cases}
	for i := range cases {
		unknown := random.Float64() * random.Float64() / 2
		if float64(i) < strays*float64(cases) {
			unknown += 0.5
		}
		s.AddNumber("unknown", Tenths, unknown)
		s.AddNumber("confidence", Tenths, math.Sqrt(random.Float64()))
		s.AddLevel("score", []string{"a", "b", "c"}, false, random.IntN(3))
		s.AddFlag("review", random.IntN(10) == 0)
	}
	return s
}

func alarms(changes []Change) (measures []string) {
	for _, c := range changes {
		if c.Alarm {
			measures = append(measures, c.Measure)
		}
	}
	return measures
}

func TestAlarmsAreRareUnlessCasesStray(t *testing.T) {
	const trials = 300
	random := rand.New(rand.NewPCG(1, 2))
	for _, c := range []struct{ groups, earlier, new int }{{1, 300, 50}, {1, 60, 500}, {40, 4, 5}} {
		falseAlarms, found := 0, 0
		for range trials {
			var alike, strayed []Pair
			for range c.groups {
				earlier := draw(random, c.earlier, 0)
				alike = append(alike, Pair{earlier, draw(random, c.new, 0)})
				strayed = append(strayed, Pair{earlier, draw(random, c.new, 0.2)})
			}
			if alarms(Compare(alike, 1)) != nil {
				falseAlarms++
			}
			if slices.Contains(alarms(Compare(strayed, 1)), "unknown") {
				found++
			}
		}
		if falseAlarms > FalseAlarms*trials || found < 0.95*trials {
			t.Errorf("%+v: %d false alarms and %d true ones in %d trials", c, falseAlarms, found, trials)
		}
	}
}

func flags(no, yes int) *Summary {
	review := Histogram{Measure: "review", Bins: []string{"no", "yes"}, Counts: []int{no, yes}}
	return &Summary{Cases: no + yes, Histograms: []Histogram{review}}
}

func TestAnotherMixOfGroupsIsNoChange(t *testing.T) {
	c := Compare([]Pair{{flags(900, 100), flags(9, 1)}, {flags(500, 500), flags(495, 495)}}, 1)[0]
	if c.Alarm || c.Condition != "yes" || math.Abs(c.Expected-0.496) > 1e-9 || math.Abs(c.Observed-0.496) > 1e-9 {
		t.Errorf("%+v", c)
	}
}

func TestASureButSmallChangeIsNoAlarm(t *testing.T) {
	if c := Compare([]Pair{{flags(90_000, 10_000), flags(88_000, 12_000)}}, 1)[0]; c.Alarm || c.P > 1e-9 {
		t.Errorf("%+v", c)
	}
}

func TestUnsoundSummariesAreNotCompared(t *testing.T) {
	otherBins, short := flags(5, 5), flags(5, 5)
	otherBins.Histograms[0].Bins = []string{"off", "on"}
	short.Histograms[0].Counts = []int{5}
	for _, earlier := range []*Summary{nil, otherBins, short, flags(-1, 5), flags(0, 0)} {
		if changes := Compare([]Pair{{earlier, flags(5, 5)}}, 1); len(changes) > 0 {
			t.Errorf("%+v gave %+v", earlier, changes)
		}
	}
}

func TestPoolWeighsGroupsAsTheNewCasesDo(t *testing.T) {
	pairs := []Pair{{flags(900, 100), flags(0, 10)}, {flags(5, 5), flags(30, 0)}, {nil, flags(0, 60)}}
	d := Pool(pairs)[0]
	if !slices.Equal(d.Observed, []float64{0.75, 0.25}) || !slices.Equal(d.Expected, []float64{0.6, 0.4}) {
		t.Errorf("%+v", d)
	}
	if d := Pool(pairs[2:])[0]; d.Expected != nil || !slices.Equal(d.Observed, []float64{0, 1}) {
		t.Errorf("with no earlier cases: %+v", d)
	}
}
