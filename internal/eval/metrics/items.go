package metrics

import (
	"math"
	"slices"
)

// MeanOverItems averages each metric over the items where it is defined, and adds up the counts. Pooling
// the answers instead would credit a system for knowing which items are hard. There is no confusion matrix.
func MeanOverItems(items []Agreement) Agreement {
	all := Agreement{Confusion: Confusion{Levels: []float64{}, Counts: [][]int{}}}
	for i, value := range all.averaged() {
		*value = meanOf(items, func(a Agreement) Value { return *a.averaged()[i] })
	}
	all.Step = Value(math.NaN())
	if !slices.ContainsFunc(items, func(a Agreement) bool { return a.Step != items[0].Step }) {
		all.Step = items[0].Step
	}
	all.QWKLow, all.QWKHigh = intervalOfMean(items, func(a Agreement) [3]Value { return [3]Value{a.QWK, a.QWKLow, a.QWKHigh} })

	groups := map[string][]Group{}
	for _, a := range items {
		all.N += a.N
		all.DoubleScored += a.DoubleScored
		for name, g := range a.Groups {
			groups[name] = append(groups[name], g)
		}
	}
	all.Groups = map[string]Group{}
	for name, members := range groups {
		var agreements []Agreement
		for _, g := range members {
			agreements = append(agreements, g.Agreement)
		}
		g := Group{Agreement: MeanOverItems(agreements), DSM: meanOf(members, func(g Group) Value { return g.DSM })}
		g.DSMLow, g.DSMHigh = intervalOfMean(members, func(g Group) [3]Value { return [3]Value{g.DSM, g.DSMLow, g.DSMHigh} })
		all.Groups[name] = g
	}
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

// intervalOfMean combines the intervals of independent estimates, each given as its value, low and high,
// by adding the squares of their margins on each side. It is undefined if any estimate lacks one.
func intervalOfMean[T any](items []T, of func(T) [3]Value) (low, high Value) {
	var sum, below, above, n float64
	for _, item := range items {
		if e := of(item); e[0].Defined() {
			sum += float64(e[0])
			below += square(float64(e[0] - e[1]))
			above += square(float64(e[2] - e[0]))
			n++
		}
	}
	return Value(ratio(sum-math.Sqrt(below), n)), Value(ratio(sum+math.Sqrt(above), n))
}
