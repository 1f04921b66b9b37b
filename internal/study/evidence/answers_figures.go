package evidence

import (
	"cmp"
	"math"
	"slices"

	"github.com/edscore-go/edscore/evaluate/heldout"
	"github.com/edscore-go/edscore/internal/eval/metrics"
	"github.com/edscore-go/edscore/internal/eval/stats"
	"github.com/edscore-go/edscore/internal/lists"
	"github.com/edscore-go/edscore/internal/method"
)

// In this file and those beside it, rows are indexes into Answers.cases, and scores has a number for each case.

func (a *Answers) allRows() []int { return stats.Indexes(len(a.cases)) }

func (a *Answers) scoresOf(method Method) []float64 {
	scores := make([]float64, len(a.cases))
	for i, c := range a.cases {
		scores[i] = c.scores[method]
	}
	return scores
}

// scoredRows lists the rows whose score isn't NaN.
func (a *Answers) scoredRows(scores []float64) []int {
	return lists.Filter(a.allRows(), func(i int) bool { return !math.IsNaN(scores[i]) })
}

func (a *Answers) rowsByItem() map[string][]int {
	return lists.GroupBy(a.allRows(), func(i int) string { return a.cases[i].Target })
}

// cells lists the rows of each cell.
func (a *Answers) cells() [][]int {
	var cells [][]int
	for i, c := range a.cases {
		if c.cell == len(cells) {
			cells = append(cells, nil)
		}
		cells[c.cell] = append(cells[c.cell], i)
	}
	return cells
}

// agreement returns the headline metric of some rows' scores: its mean over the cells where it is defined.
func (a *Answers) agreement(rows []int, scores []float64) float64 {
	type pairs struct{ human, machine []float64 }
	var cells []pairs
	for _, i := range rows {
		c := &a.cases[i]
		for len(cells) <= c.cell {
			cells = append(cells, pairs{})
		}
		cell := &cells[c.cell]
		cell.human = append(cell.human, c.human)
		cell.machine = append(cell.machine, scores[i])
	}
	metric := method.Labels{}.Agreement
	if a.Metric == QWK {
		metric = method.Levels{}.Agreement
	}
	values := make([]float64, len(cells))
	for i, cell := range cells {
		values[i] = metric(cell.human, cell.machine)
	}
	return meanOfDefined(values)
}

// estimate bootstraps a statistic of some rows.
func (a *Answers) estimate(rows []int, statistic func(rows []int) float64) Estimate {
	units := make([]string, len(rows))
	for k, i := range rows {
		units[k] = a.cases[i].Unit
	}
	drawn := make([]int, 0, len(rows))
	interval := metrics.Bootstrap(units, a.Seed, func(picks []int) float64 {
		drawn = drawn[:0]
		for _, pick := range picks {
			drawn = append(drawn, rows[pick])
		}
		return statistic(drawn)
	})
	return Estimate{Value: statistic(rows), Interval: interval}
}

// Overall returns a method's headline figure on the answers that it scored, or NaN if there are none.
func (a *Answers) Overall(method Method) float64 {
	scores := a.scoresOf(method)
	return a.agreement(a.scoredRows(scores), scores)
}

// BestBaseline returns the one that did best in the test.
func (a *Answers) BestBaseline() Method {
	return slices.MaxFunc(a.baselines(), func(x, y Method) int { return cmp.Compare(a.Overall(x), a.Overall(y)) })
}

// ItemFigures is how the methods did on one item that had test answers.
type ItemFigures struct {
	Name string
	// Answers counts those that were tested.
	Answers int
	// Missed names the usual bars that the model misses, and Unchecked those whose metric is undefined.
	Missed, Unchecked []Metric
	agreements        []ItemAgreement
}

// Items returns the figures of each item that had test answers.
func (a *Answers) Items() []ItemFigures {
	rows := a.rowsByItem()
	agreements := lists.GroupBy(a.agreements, func(agreement ItemAgreement) string { return agreement.Item })
	var all []ItemFigures
	for _, item := range a.items {
		figures := ItemFigures{
			Name:       item.Name,
			Answers:    len(rows[item.Name]) / a.repeats,
			agreements: agreements[item.Name],
		}
		figures.checkBars()
		if len(figures.Missed) == 0 && a.repeats > 1 { // The repeat that is saved must meet them by itself too.
			saved := ItemFigures{agreements: figures.agreements[:len(figures.agreements)/a.repeats]}
			saved.checkBars()
			figures.Missed = saved.Missed
		}
		all = append(all, figures)
	}
	return all
}

// Unready lists the items that miss the usual bars, which apply only if every scale has an order.
func (a *Answers) Unready() []ItemFigures {
	if slices.ContainsFunc(a.Targets, func(t heldout.Target) bool { return t.Kind == heldout.Labels }) {
		return nil
	}
	return slices.DeleteFunc(a.Items(), ItemFigures.Ready)
}

// Mean returns a method's metric as its mean over folds and repeats, or NaN if it is undefined in all of them.
func (f ItemFigures) Mean(method Method, metric Metric) float64 {
	var values []float64
	for _, agreement := range f.agreements {
		if agreement.Method == method {
			values = append(values, MetricOf(agreement, metric))
		}
	}
	return meanOfDefined(values)
}

// MetricOf returns one of an agreement's metrics, or NaN if it is undefined.
func MetricOf(agreement ItemAgreement, metric Metric) float64 {
	value, defined := agreement.Metrics[metric]
	if !defined {
		return math.NaN()
	}
	return value
}

func (f *ItemFigures) checkBars() {
	agreement := metrics.Agreement{
		QWK:         metrics.Value(f.Mean(Model, QWK)),
		SMD:         metrics.Value(f.Mean(Model, SMD)),
		Degradation: metrics.Value(f.Mean(Model, Degradation)),
	}
	for _, bar := range agreement.Bars() {
		switch {
		case !bar.Value.Defined():
			f.Unchecked = append(f.Unchecked, Metric(bar.Metric))
		case !bar.Met:
			f.Missed = append(f.Missed, Metric(bar.Metric))
		}
	}
}

// Ready reports whether the item meets the usual bars. Only degradation, which needs a second rater, may go unchecked.
func (f ItemFigures) Ready() bool {
	undefined := slices.ContainsFunc(f.Unchecked, func(metric Metric) bool { return metric != Degradation })
	return len(f.Missed) == 0 && !undefined
}
