package report

import (
	"math"
	"slices"
	"strconv"

	"gonum.org/v1/plot"
)

// fitAxis spans the values, of which there is at least one, with a margin and round ticks.
func fitAxis(axis *plot.Axis, values []float64, maxTicks float64) {
	low, high := slices.Min(values), slices.Max(values)
	margin := 0.04 * (high - low)
	if size := math.Max(math.Abs(low), math.Abs(high)); size < 1e-100 {
		margin = 1
	} else if margin < 1e-9*size {
		margin = 0.1 * size
	}
	axis.Min, axis.Max = low-margin, high+margin

	least := (axis.Max - axis.Min) / maxTicks
	power := math.Pow(10, math.Floor(math.Log10(least)))
	step := 10 * power
	for _, multiple := range []float64{5, 2, 1} {
		if multiple*power >= least {
			step = multiple * power
		}
	}
	decimals := max(0, -int(math.Floor(math.Log10(step)+1e-9)))
	var ticks plot.ConstantTicks
	for i := math.Ceil(axis.Min / step); i*step <= axis.Max; i++ {
		label := Number(i*step, decimals)
		if step >= 1e4 || decimals > 5 {
			label = short(i * step)
		}
		ticks = append(ticks, plot.Tick{Value: i * step, Label: label})
	}
	axis.Tick.Marker = ticks
}

// fitLogAxis is fitAxis for values that are logarithms to base 10.
func fitLogAxis(axis *plot.Axis, logs []float64) {
	fitAxis(axis, logs, 6)
	var marks []float64
	span := axis.Max - axis.Min
	if span < 1 { // too narrow for powers of ten to mark
		low, high := slices.Min(logs), slices.Max(logs)
		marks = slices.Compact([]float64{low, (low + high) / 2, high})
	} else {
		for power := math.Floor(axis.Min); power <= axis.Max; power += math.Ceil(span / 6) {
			marks = append(marks, power)
			if span < 2.5 {
				marks = append(marks, power+math.Log10(2), power+math.Log10(5))
			}
		}
	}
	var ticks plot.ConstantTicks
	for _, mark := range marks {
		if mark >= axis.Min && mark <= axis.Max {
			ticks = append(ticks, plot.Tick{Value: mark, Label: short(math.Pow(10, mark))})
		}
	}
	axis.Tick.Marker = ticks
}

// short writes four significant digits, with k and M for thousands and millions.
func short(x float64) string {
	suffix := ""
	switch size := math.Abs(x); {
	case size == 0:
		return "0"
	case size >= 1e10:
	case size >= 999_950:
		x, suffix = x/1e6, "M"
	case size >= 999.95:
		x, suffix = x/1e3, "k"
	}
	return strconv.FormatFloat(x, 'g', 4, 64) + suffix
}
