package metrics

import "math"

// Unordered drops the metrics that depend on how labels happen to be numbered. It changes the groups in place.
func (a Agreement) Unordered() Agreement {
	undefined := Value(math.NaN())
	for _, v := range []*Value{
		&a.QWK, &a.QWKLow, &a.QWKHigh, &a.SMD, &a.Correlation, &a.RMSE, &a.HumanMean, &a.HumanSD, &a.SystemMean,
		&a.SystemSD, &a.Step, &a.Adjacent, &a.HumanQWK, &a.HumanSMD, &a.Degradation, &a.PRMSE,
	} {
		*v = undefined
	}
	for name, g := range a.Groups {
		a.Groups[name] = Group{Agreement: g.Unordered(), DSM: undefined, DSMLow: undefined, DSMHigh: undefined}
	}
	return a
}
