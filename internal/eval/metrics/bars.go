package metrics

import (
	"maps"
	"math"
	"slices"
)

// LeastForBias is the fewest answers from which a group can be found to be treated unfairly.
const LeastForBias = 20

// A Bar is one of the usual conditions for using machine scores live.
type Bar struct {
	Metric string `json:"metric"` // its key in an Agreement's JSON, such as "qwk" or "groups.NAME.dsm"
	Rule   string `json:"rule"`   // such as "at least 0.70"
	Value  Value  `json:"value"`
	Met    bool   `json:"met"` // false where Value is undefined
}

// Bars holds QWK, SMD, degradation and each group's DSM, in that order, against the usual limits.
func (a Agreement) Bars() []Bar {
	const slack = 1e-12 // A value on the limit meets it, whatever the rounding error.
	bar := func(metric, rule string, v Value, low, high float64) Bar {
		met := float64(v) >= low-slack && float64(v) <= high+slack
		return Bar{Metric: metric, Rule: rule, Value: v, Met: met}
	}
	bars := []Bar{
		bar("qwk", "at least 0.70", a.QWK, QWKBar, math.Inf(1)),
		bar("smd", "within 0.15", a.SMD, -0.15, 0.15),
		bar("degradation", "at least -0.10", a.Degradation, -0.10, math.Inf(1)),
	}
	for _, name := range slices.Sorted(maps.Keys(a.Groups)) {
		group := a.Groups[name]
		dsm := bar("groups."+name+".dsm", "within 0.10", group.DSM, -0.10, 0.10)
		if !dsm.Met && group.N < LeastForBias {
			dsm.Value = Value(math.NaN())
		}
		bars = append(bars, dsm)
	}
	return bars
}

// MeetsBars reports whether it meets all its bars. Only degradation, which needs a second rater, may be undefined.
func (a Agreement) MeetsBars() bool {
	return !slices.ContainsFunc(a.Bars(), func(bar Bar) bool {
		return !bar.Met && (bar.Value.Defined() || bar.Metric != "degradation")
	})
}

// QWKBar is the least QWK that is usual for live use.
const QWKBar = 0.70
