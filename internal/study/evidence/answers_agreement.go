package evidence

import (
	"fmt"
	"math"
	"slices"

	"github.com/edscore-go/edscore/evaluate/heldout"
	"github.com/edscore-go/edscore/internal/eval/metrics"
	"github.com/edscore-go/edscore/internal/eval/stats"
	"github.com/edscore-go/edscore/internal/lists"
	"github.com/edscore-go/edscore/internal/method"
)

// ItemAgreement compares one method's scores with the first rater's, on one item's test answers in one fold.
type ItemAgreement struct {
	Method     Method
	Item, Fold string
	// Metrics has those that are defined.
	Metrics map[Metric]float64
	// Confusion counts answers by the rater's level, and then by the method's. Levels names its rows and columns.
	Levels    []string
	Confusion [][]int
}

// Mean returns the mean of a method's metric, over the items and folds where that is defined.
func (a *Answers) Mean(method Method, metric Metric) float64 {
	return ItemFigures{agreements: a.agreements}.Mean(method, metric)
}

// measure finds the agreements on each item, and on each rubric's total.
func (a *Answers) measure() error {
	for _, rows := range a.cells() {
		cases := lists.Map(rows, func(i int) heldout.Case { return a.cases[i].Case })
		agreements, err := a.agreeAll(*a.cases[rows[0]].item, cases)
		if err != nil {
			return err
		}
		a.agreements = append(a.agreements, agreements...)
	}
	place := map[string]int{}
	for i, t := range a.Targets {
		place[t.Name] = i
	}
	slices.SortStableFunc(a.agreements, func(x, y ItemAgreement) int { return place[x.Item] - place[y.Item] })
	return a.measureTotals()
}

// agreeAll returns the agreement of each method that scored all of some cases, which are of one item and fold.
func (a *Answers) agreeAll(item heldout.Target, cases []heldout.Case) (agreements []ItemAgreement, err error) {
	for _, name := range append(a.Compared(), a.Previous()) {
		if slices.ContainsFunc(cases, func(c heldout.Case) bool { return c.By[name].Level == "" }) {
			continue
		}
		agreement, err := agree(scaleOf(item), name, cases)
		if err != nil {
			return nil, fmt.Errorf("item %q: %w", item.Name, err)
		}
		agreement.Item = item.Name
		agreement.Fold = cases[0].Fold
		agreements = append(agreements, agreement)
	}
	return agreements, nil
}

// scaleOf gives labels that have an order their indexes as values.
func scaleOf(item heldout.Target) method.Scale {
	s := method.Scale{Levels: item.Levels, Resolution: stats.Indicator(item.Quantity)}
	if item.Kind == heldout.Labels {
		return s
	}
	s.Values = stats.Convert[float64](stats.Indexes(len(s.Levels)))
	if s.Numeric() {
		s.Values = lists.Map(s.Levels, numberOf)
	}
	return s
}

func agree(scale method.Scale, name Method, cases []heldout.Case) (ItemAgreement, error) {
	coder := &scoreCoder{scale: scale, labels: slices.Clone(scale.Levels)}
	var system, first, second []float64
	for _, c := range cases {
		system = append(system, coder.encode(c.By[name].Level))
		first = append(first, coder.encode(c.Truth.Level))
		second = append(second, coder.encode(c.Second.Level))
	}
	measured, err := metrics.Agree(system, [][]float64{first, second}, metrics.Options{Step: scale.Step()})
	if err == nil && scale.Resolution > 0 {
		measured, err = agreeOnLevels(scale, measured, system, first)
	}
	return ItemAgreement{
		Method:    name,
		Metrics:   definedMetrics(measured, scale.Ordered()),
		Levels:    lists.Map(measured.Confusion.Levels, coder.decode),
		Confusion: measured.Confusion.Counts,
	}, err
}

// scoreCoder turns an item's scores into the numbers that metrics take. A label becomes its index.
type scoreCoder struct {
	scale method.Scale
	// labels has the scale's levels, and then any other labels that have been met, as a test answer's may be.
	labels []string
}

// encode returns NaN for a score that is missing, or that has no place on an ordered scale.
func (c *scoreCoder) encode(score string) float64 {
	if x, ok := method.ParseScore(score); ok && c.scale.Numeric() {
		return x
	}
	if score != "" && !c.scale.Ordered() && !slices.Contains(c.labels, score) {
		c.labels = append(c.labels, score)
	}
	if i := slices.Index(c.labels, score); i >= 0 {
		return float64(i)
	}
	return math.NaN()
}

func (c *scoreCoder) decode(x float64) string {
	if c.scale.Numeric() {
		return fmt.Sprintf("%.6g", x)
	}
	return c.labels[int(x)]
}

func definedMetrics(a metrics.Agreement, ordered bool) map[Metric]float64 {
	all := map[Metric]metrics.Value{
		Count:    metrics.Value(a.N),
		Accuracy: a.Accuracy,
		Exact:    a.Exact,
		Kappa:    a.Kappa,
		MacroF1:  a.MacroF1,
	}
	if ordered {
		all[QWK] = a.QWK
		all[Adjacent] = a.Adjacent
		all[SMD] = a.SMD
		all[HumanQWK] = a.HumanQWK
		all[Degradation] = a.Degradation
		all[PRMSE] = a.PRMSE
	}
	defined := map[Metric]float64{}
	for name, value := range all {
		if value.Defined() {
			defined[name] = float64(value)
		}
	}
	return defined
}

// agreeOnLevels replaces the metrics that count matches. Two scores of a quantity match if they have the same
// nearest level.
func agreeOnLevels(scale method.Scale, a metrics.Agreement, system, human []float64) (metrics.Agreement, error) {
	levelsOf := func(scores []float64) (levels []float64) {
		for _, x := range scores {
			levels = append(levels, float64(scale.Level(method.FormatScore(x))))
		}
		return levels
	}
	matched, err := metrics.Agree(levelsOf(system), [][]float64{levelsOf(human)}, metrics.Options{Step: 1})
	a.Accuracy = matched.Accuracy
	a.Exact = matched.Exact
	a.Adjacent = matched.Adjacent
	a.Kappa = matched.Kappa
	a.MacroF1 = matched.MacroF1
	a.Confusion = matched.Confusion
	for i, level := range a.Confusion.Levels {
		a.Confusion.Levels[i] = scale.Values[int(level)]
	}
	return a, err
}
