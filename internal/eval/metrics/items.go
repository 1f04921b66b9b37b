package metrics

import (
	"math"
	"slices"
)

// MeanOverItems averages each metric over the items where it is defined, and adds up the counts. Pooling
// the answers instead would credit a system for knowing which items are hard. There is no confusion matrix.
func MeanOverItems(items []Agreement) Agreement {
	all := Agreement{
		Step:      commonStep(items),
		Confusion: Confusion{Levels: []float64{}, Counts: [][]int{}},
		Groups:    map[string]Group{},
	}
	for i, value := range all.averaged() {
		*value = meanOf(items, func(a Agreement) Value { return *a.averaged()[i] })
	}
	var qwks []estimate
	groups := map[string][]Group{}
	for _, a := range items {
		all.N += a.N
		all.DoubleScored += a.DoubleScored
		qwks = append(qwks, estimate{value: a.QWK, low: a.QWKLow, high: a.QWKHigh})
		for name, g := range a.Groups {
			groups[name] = append(groups[name], g)
		}
	}
	all.QWKLow, all.QWKHigh = intervalOfMean(qwks)
	for name, onEachItem := range groups {
		all.Groups[name] = meanOfGroup(onEachItem)
	}
	return all
}

// commonStep is undefined unless all the items have the same step.
func commonStep(items []Agreement) Value {
	if len(items) == 0 || slices.ContainsFunc(items, func(a Agreement) bool { return a.Step != items[0].Step }) {
		return Value(math.NaN())
	}
	return items[0].Step
}

// meanOfGroup averages one group's figures over the items.
func meanOfGroup(onEachItem []Group) Group {
	var agreements []Agreement
	var dsms []estimate
	for _, g := range onEachItem {
		agreements = append(agreements, g.Agreement)
		dsms = append(dsms, estimate{value: g.DSM, low: g.DSMLow, high: g.DSMHigh})
	}
	all := Group{Agreement: MeanOverItems(agreements), DSM: meanOf(onEachItem, func(g Group) Value { return g.DSM })}
	all.DSMLow, all.DSMHigh = intervalOfMean(dsms)
	return all
}

// averaged lists the metrics whose mean over items means something.
func (a *Agreement) averaged() []*Value {
	return []*Value{
		&a.QWK, &a.SMD, &a.Correlation, &a.RMSE, &a.HumanMean, &a.HumanSD, &a.SystemMean, &a.SystemSD,
		&a.Accuracy, &a.Exact, &a.Adjacent, &a.Kappa, &a.MacroF1,
		&a.HumanQWK, &a.HumanExact, &a.HumanKappa, &a.HumanSMD, &a.Degradation, &a.PRMSE,
	}
}

func meanOf[T any](items []T, of func(T) Value) Value {
	var defined []float64
	for _, item := range items {
		if v := of(item); v.Defined() {
			defined = append(defined, float64(v))
		}
	}
	return Value(mean(defined))
}

// intervalOfMean combines the intervals of independent estimates, by adding the squares of their margins on each side.
// It is undefined if any estimate lacks an interval.
func intervalOfMean(estimates []estimate) (low, high Value) {
	var sum, below, above, n float64
	for _, e := range estimates {
		if e.value.Defined() {
			sum += float64(e.value)
			below += square(float64(e.value - e.low))
			above += square(float64(e.high - e.value))
			n++
		}
	}
	return Value(ratio(sum-math.Sqrt(below), n)), Value(ratio(sum+math.Sqrt(above), n))
}

// An estimate is a metric with its interval.
type estimate struct{ value, low, high Value }
