package report

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/vg"
)

// fitAxis spans the values, of which there is at least one, with a margin and round ticks.
func fitAxis(axis *plot.Axis, values []float64, mostTicks float64) {
	low := slices.Min(values)
	high := slices.Max(values)
	size := max(math.Abs(low), math.Abs(high))
	margin := 0.04 * (high - low)
	if size < 1e-100 { // all are zero, or as good as zero
		margin = 1
	} else if margin < 1e-9*size { // all are the same
		margin = 0.1 * size
	}
	axis.Min = low - margin
	axis.Max = high + margin

	step := roundStep((axis.Max - axis.Min) / mostTicks)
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

// roundStep returns the smallest of 1, 2 or 5 times a power of ten that is at least so large.
func roundStep(least float64) float64 {
	power := math.Pow(10, math.Floor(math.Log10(least)))
	for _, multiple := range []float64{1, 2, 5} {
		if multiple*power >= least {
			return multiple * power
		}
	}
	return 10 * power
}

// fitLogAxis is fitAxis for values that are logarithms to base 10.
func fitLogAxis(axis *plot.Axis, logs []float64) {
	fitAxis(axis, logs, 6)
	var marks []float64
	span := axis.Max - axis.Min
	if span < 1 { // too narrow for powers of ten to mark
		low := slices.Min(logs)
		high := slices.Max(logs)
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

// rowY is where row i of a plot with named rows lies on its y axis.
func rowY(i int) float64 { return -float64(i) }

// fitRows makes a plot of named rows, from the top down, whose x axis spans the values. It returns the most lines
// that a name takes.
func fitRows(p *plot.Plot, names []string, values []float64) (lines int) {
	fitAxis(&p.X, values, 5.5)
	var ticks plot.ConstantTicks
	for i, name := range names {
		name = wrap(name, 22, 3)
		lines = max(lines, 1+strings.Count(name, "\n"))
		ticks = append(ticks, plot.Tick{Value: rowY(i), Label: name + " "})
	}
	p.Y.Min = rowY(len(names)-1) - 0.5
	p.Y.Max = rowY(0) + 0.5
	p.Y.Tick.Marker = ticks
	p.Y.Tick.Length = 0
	p.Y.Width = 0
	p.Y.Padding = 3
	return lines
}

// rowsHeight is that of a plot whose rows each hold so many lines of a name, and marks of some height.
func rowsHeight(rows, lines int, marks vg.Length) vg.Length {
	const axis, gap, line = 50, 9, 12
	return axis + vg.Length(rows)*(gap+max(marks, vg.Length(line*lines)))
}

// short writes four significant digits, with k and M for thousands and millions.
func short(x float64) string {
	digits := func(x float64) string { return strconv.FormatFloat(x, 'g', 4, 64) }
	size := math.Abs(x)
	switch {
	case size == 0:
		return "0"
	case size < 999.95 || size >= 1e10:
		return digits(x)
	case size < 999_950:
		return digits(x/1e3) + "k"
	}
	return digits(x/1e6) + "M"
}
