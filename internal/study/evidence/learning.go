package evidence

import (
	"fmt"
	"maps"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/edscore-go/edscore/evaluate/heldout"
	"github.com/edscore-go/edscore/internal/eval/metrics"
	"github.com/edscore-go/edscore/internal/eval/stats"
	"github.com/edscore-go/edscore/internal/lists"
)

// Learning is how the headline figure grows with the labels, and what it owes to the work that has none.
type Learning struct {
	Metric Metric
	// Steps are in order of their labels. The last has them all.
	Steps []Step
	// Finetuned is the model's own figure, if the steps leave out its fine-tuned network. Otherwise it is nil.
	Finetuned *Estimate
	// Doubled is the figure to expect of the model with twice the labels. It is NaN if the steps are too few to say.
	Doubled float64
	// Unlabelled counts the answers or histories that were studied apart from their labels.
	Unlabelled int
	// Worth is the last step's figure less that of a model without them. It is nil if that wasn't measured.
	Worth *Difference
}

// Step has the figures with so many labels for each target. Model's value is NaN if it can't do without its network.
type Step struct {
	Labels          float64
	Model, Baseline Estimate
}

// learner is the evidence of one test, as far as its learning curve needs it.
type learner struct {
	table  heldout.Table
	metric Metric
	// labels is how many the model learned each target from, and units has the unit of each case.
	labels float64
	units  []string
	// figure returns a function that gives a method's figure on some cases, which may repeat.
	figure func(Method) func(rows []int) float64
	// gap compares two methods.
	gap func(one, other Method) Estimate
}

// rung names the methods that were fitted to one share of the labels: the draws of each, by the name that they vary.
type rung struct {
	share float64
	draws map[Method][]Method
}

// rungs returns them in order. The last has all the labels. It is nil if the table has no learning curve.
func (l learner) rungs() []rung {
	draws := map[float64]map[Method][]Method{1: {}}
	for _, m := range l.table.Methods {
		switch m.Role {
		case heldout.Fewer:
			if draws[m.Share] == nil {
				draws[m.Share] = map[Method][]Method{}
			}
			draws[m.Share][m.Of] = append(draws[m.Share][m.Of], m.Name)
		case heldout.Baseline:
			draws[1][m.Name] = []Method{m.Name}
		}
	}
	if l.labels == 0 {
		return nil
	}
	if draws[1][Model] == nil {
		draws[1][Model] = []Method{Model}
	}
	return lists.Map(slices.Sorted(maps.Keys(draws)), func(share float64) rung { return rung{share, draws[share]} })
}

// meanFigure averages the figures of some methods.
func (l learner) meanFigure(methods []Method) func(rows []int) float64 {
	figures := lists.Map(methods, l.figure)
	return func(rows []int) float64 {
		return meanOf(figures, func(figure func([]int) float64) float64 { return figure(rows) })
	}
}

func (l learner) value(methods []Method) float64 {
	return l.meanFigure(methods)(stats.Indexes(len(l.units)))
}

func (l learner) estimate(methods []Method) Estimate {
	return Estimate{
		Value:    l.value(methods),
		Interval: metrics.RoughBootstrap(l.units, l.table.Seed, l.meanFigure(methods)),
	}
}

// bestBaseline returns the draws of the baseline that did best at a rung.
func (l learner) bestBaseline(r rung) (best []Method) {
	for _, name := range slices.Sorted(maps.Keys(r.draws)) {
		own := r.draws[name]
		if name != Model && (best == nil || (l.value(own) < l.value(best)) == l.metric.LowerIsBetter()) {
			best = own
		}
	}
	return best
}

// learning returns nil if the table has no learning curve.
func (l learner) learning() *Learning {
	rungs := l.rungs()
	if rungs == nil {
		return nil
	}
	found := &Learning{Metric: l.metric, Unlabelled: l.table.Unlabelled}
	for _, r := range rungs {
		found.Steps = append(found.Steps, Step{
			Labels:   r.share * l.labels,
			Model:    l.estimate(r.draws[Model]),
			Baseline: l.estimate(l.bestBaseline(r)),
		})
	}
	top := rungs[len(rungs)-1].draws[Model][0]
	if top != Model {
		found.Finetuned = new(l.estimate([]Method{Model}))
	}
	found.Doubled = l.value([]Method{Model}) + found.gainOfDoubling()
	for _, unaided := range withRole(l.table.Methods, heldout.Unaided) {
		found.Worth = new(newDifference(unaided, l.metric, l.gap(top, unaided)))
	}
	return found
}

// gainOfDoubling extends the model's steps. A learner's excess error usually falls as one over the root of its labels,
// so it fits that line, with more weight on the steps that have more. The gain is never a loss.
func (l *Learning) gainOfDoubling() float64 {
	var x, y, weights []float64
	for _, step := range l.Steps {
		if !math.IsNaN(step.Model.Value) {
			x = append(x, 1/math.Sqrt(step.Labels))
			y = append(y, step.Model.Value)
			weights = append(weights, step.Labels)
		}
	}
	if len(x) < 2 {
		return math.NaN()
	}
	_, slope := stat.LinearRegression(x, y, weights, false)
	gain := slope * x[len(x)-1] * (math.Sqrt(0.5) - 1)
	if l.Metric.LowerIsBetter() {
		return max(min(gain, 0), -y[len(y)-1]/2)
	}
	return min(max(gain, 0), (1-y[len(y)-1])/2)
}

// rows has the figures of the curve, and that of the model without unlabelled work, for results.csv.
func (l learner) rows(item string) (rows []Row) {
	add := func(method Method, condition string, draws []Method) {
		rows = append(rows, newRow(method, item, All, fmt.Sprint(l.metric, "_", condition), l.value(draws)))
	}
	for _, r := range l.rungs() {
		for _, name := range slices.Sorted(maps.Keys(r.draws)) {
			switch draws := r.draws[name]; {
			case r.share < 1:
				add(name, fmt.Sprintf("with_1_in_%.0f_labels", 1/r.share), draws)
			case draws[0] != name:
				add(name, "without_network", draws)
			}
		}
	}
	for _, unaided := range withRole(l.table.Methods, heldout.Unaided) {
		add(Model, "without_unlabelled", []Method{unaided})
	}
	return rows
}

// Learning returns nil if the table has no learning curve.
func (a *Answers) Learning() *Learning { return a.learner().learning() }

func (a *Answers) learner() learner {
	l := learner{
		table:  a.Table,
		metric: a.Metric,
		units:  lists.Map(a.cases, func(c answerCase) string { return c.Unit }),
		figure: func(method Method) func([]int) float64 {
			scores := a.scoresOf(method)
			return func(rows []int) float64 { return a.agreement(rows, scores) }
		},
		gap: a.agreementBetween,
	}
	if !a.Untested() && !slices.ContainsFunc(a.items, func(t heldout.Target) bool { return t.New }) {
		l.labels = meanOf(a.items, func(t heldout.Target) float64 { return float64(t.Labels) })
	}
	return l
}

// Learning returns nil if the table has no learning curve.
func (o *Outcome) Learning() *Learning { return o.learner().learning() }

func (o *Outcome) learner() learner {
	weights := o.foldWeights()
	return learner{
		table:  o.Table,
		metric: o.Metric(),
		labels: float64(o.Labels),
		units:  lists.Map(o.Cases, unitOf),
		figure: func(method Method) func([]int) float64 {
			return weightedMean(lists.Map(o.Cases, o.errorOf(method)), weights)
		},
		gap: func(one, other Method) Estimate { return o.errorGap(one, o, other) },
	}
}
