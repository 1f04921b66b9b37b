package linear

import (
	"context"
	"maps"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/edscore-go/edscore/internal/eval/stats"
	"github.com/edscore-go/edscore/internal/lists"
)

// lines is several ridge regressions on the same rows.
type lines struct {
	rows   []Row
	inputs int
	// targets has, for each line, one for each row.
	targets [][]float64
	// priors has, for each line, the weights that the penalty draws it towards.
	priors [][]float64
	// penalty, leans and pool are as in [RidgeData]. With a pool there is one line, whose targets lie within limits.
	penalty float64
	leans   bool
	pool    *Pool
	limits  [2]float64
}

// fitAndTest returns the lines, and for each line what it predicts of each unit's rows without them.
// Leaving rows out moves the mean target against them, so each prediction has their [pull] put back.
func (l lines) fitAndTest(ctx context.Context, units []string, parts [][]int) ([]Model, [][]float64, error) {
	heldOut := lists.Map(l.targets, func([]float64) []float64 { return make([]float64, len(units)) })
	isPlain := !l.leans && l.pool == nil && floats.Norm(slices.Concat(l.priors...), 1) == 0
	if isPlain && len(l.rows) <= mostForDual && parts != nil {
		d := newDual(l.rows, l.inputs, l.penalty*l.variance())
		for _, own := range rowsOfUnits(units) {
			for k, targets := range l.targets {
				for j, predicted := range d.without(own, targets) {
					heldOut[k][own[j]] = predicted + pull(targets, own)
				}
			}
		}
		return lists.Map(l.targets, d.solve), heldOut, ctx.Err()
	}

	always := stats.Indexes(len(l.rows))[len(units):]
	for p, part := range parts {
		fitted, err := l.pick(append(stats.AllBut(parts, p), always...)).fit(ctx)
		if err != nil {
			return nil, nil, err
		}
		for k, line := range fitted {
			shift := pull(l.targets[k], part)
			for _, i := range part {
				heldOut[k][i] = line.At(l.rows[i]) + shift
			}
		}
	}
	fitted, err := l.fit(ctx)
	return fitted, heldOut, err
}

// rowsOfUnits lists the rows of each unit, in the order of the units' first rows.
func rowsOfUnits(units []string) [][]int {
	rows := lists.GroupBy(stats.Indexes(len(units)), func(i int) string { return units[i] })
	return slices.SortedFunc(maps.Values(rows), slices.Compare)
}

// pull returns how much some rows raise the mean of all the targets.
func pull(targets []float64, rows []int) float64 {
	others := floats.Sum(targets) - floats.Sum(stats.Pick(targets, rows))
	return stat.Mean(targets, nil) - others/float64(len(targets)-len(rows))
}

func (l lines) pick(rows []int) lines {
	l.rows = stats.Pick(l.rows, rows)
	l.targets = lists.Map(l.targets, func(targets []float64) []float64 { return stats.Pick(targets, rows) })
	return l
}

func (l lines) fit(ctx context.Context) ([]Model, error) {
	residual := l
	residual.targets = nil
	for k, prior := range l.priors {
		expected := lists.Map(l.rows, func(row Row) float64 { return row.Dot(prior) })
		residual.targets = append(residual.targets, floats.SubTo(expected, l.targets[k], expected))
	}
	fitted, err := residual.fitLeaning(ctx)
	if err != nil {
		return nil, err
	}
	for k, line := range fitted {
		floats.Add(line.Weights(), l.priors[k])
	}
	if l.pool != nil {
		l.pool.refine(fitted[0], l.rows, l.targets[0], l.limits)
	}
	return fitted, nil
}

// fitLeaning fits the lines from no prior, and a second time if they lean.
func (l lines) fitLeaning(ctx context.Context) ([]Model, error) {
	fitted, err := l.fitOnce(ctx)
	if err != nil || !l.leans {
		return fitted, err
	}

	scales := l.leaning(fitted)
	l.rows = lists.Map(l.rows, func(row Row) Row {
		return lists.Map(row, func(e Entry) Entry { return Entry{e.Input, e.Value * float32(scales[e.Input])} })
	})
	fitted, err = l.fitOnce(ctx)
	for _, line := range fitted {
		floats.Mul(line.Weights(), scales)
	}
	return fitted, err
}

// leaning returns a scale for each input, which grows with its weights. What raises a line counts for more than what
// lowers one, since an answer earns its score by what it has.
func (l lines) leaning(fitted []Model) []float64 {
	const shareOfLowering, least = 0.3, 1e-4
	scales := make([]float64, l.inputs)
	for input := range scales {
		total := least
		for _, line := range fitted {
			weight := line.Weights()[input]
			total += max(weight, -shareOfLowering*weight)
		}
		scales[input] = math.Sqrt(total)
	}
	return scales
}

func (l lines) fitOnce(ctx context.Context) (fitted []Model, err error) {
	penalty := l.penalty * l.variance()
	if len(l.rows) <= mostForDual {
		return lists.Map(l.targets, newDual(l.rows, l.inputs, penalty).solve), ctx.Err()
	}
	for _, targets := range l.targets {
		line, err := Problem{Rows: l.rows, Inputs: l.inputs, Loss: Squared(targets), Penalty: penalty}.Solve(ctx)
		if err != nil {
			return nil, err
		}
		fitted = append(fitted, line)
	}
	return fitted, nil
}

// variance returns the mean squared distance of a row from the mean row.
func (l lines) variance() float64 {
	const least = 1e-6 // It keeps rows that are all alike from leaving the weights unsettled.
	mean := make([]float64, l.inputs)
	meanSquare := 0.0
	for _, row := range l.rows {
		for _, e := range row {
			mean[e.Input] += float64(e.Value)
			meanSquare += float64(e.Value) * float64(e.Value)
		}
	}
	count := float64(len(l.rows))
	return max(least*max(1, meanSquare/count), meanSquare/count-floats.Dot(mean, mean)/count/count)
}
