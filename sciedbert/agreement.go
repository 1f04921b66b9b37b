package sciedbert

import (
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/edscore-go/edscore/internal/answers"
	"github.com/edscore-go/edscore/internal/eval/metrics"
)

// Agreement compares one method's scores with the first human's, on one item's test answers.
type Agreement struct {
	Method, Item, Fold string
	// Metrics has those that are defined, under names such as [MetricQWK].
	Metrics map[string]float64
	// Confusion counts answers by the human's level, and then by the method's. Levels names its rows and columns.
	Levels    []string
	Confusion [][]int
}

// The metrics of an [Agreement].
const (
	// MetricN is the number of answers.
	MetricN = "n"
	// MetricAccuracy is the share of answers that get the human's score. MetricExact is the same.
	MetricAccuracy = "accuracy"
	MetricExact    = "exact"
	// MetricKappa is Cohen's kappa.
	MetricKappa = "kappa"
	// MetricMacroF1 is the mean F1 over the levels.
	MetricMacroF1 = "macro_f1"

	// MetricQWK is quadratic weighted kappa. This and all the rest need a scale that has an order.
	MetricQWK = "qwk"
	// MetricAdjacent is the share of answers that are at most one step from the human's score.
	MetricAdjacent = "adjacent"
	// MetricSMD is the difference between the mean scores, in the human's standard deviations.
	MetricSMD = "smd"

	// MetricHumanQWK is the QWK between the two raters. This and the rest need a second rater too.
	MetricHumanQWK = "human_qwk"
	// MetricDegradation is the QWK less that between the raters.
	MetricDegradation = "degradation"
	// MetricPRMSE is the proportional reduction in mean squared error for the true score.
	MetricPRMSE = "prmse"
)

// measure adds the agreements of a fold's predictions.
func (r *Result) measure(m *answers.Model, fold string, predictions []Prediction) error {
	predictions = without(predictions, func(p Prediction) bool { return p.Methods == nil })
	tested := map[string][]Prediction{}
	for _, p := range predictions {
		tested[p.Model.Item] = append(tested[p.Model.Item], p)
	}
	for _, name := range slices.SortedFunc(maps.Keys(tested), compareNames) {
		it := *m.ItemFor(tested[name][0].Answer.Answer)
		it.Name = name // A new question has no name in the model.
		agreements, err := agreeAll(&it, fold, tested[name])
		if err != nil {
			return err
		}
		r.Agreements = append(r.Agreements, agreements...)
	}
	return r.measureTotals(m, fold, predictions)
}

// agreeAll returns the agreement of each method that scored all of an item's test answers.
func agreeAll(it *answers.Item, fold string, predictions []Prediction) (agreements []Agreement, err error) {
	for _, method := range []string{MethodModel, MethodNetwork, MethodTFIDF, MethodMajority, MethodPrevious} {
		if slices.ContainsFunc(predictions, func(p Prediction) bool { return p.Methods[method] == "" }) {
			continue
		}
		a, err := agree(it, method, predictions)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", it, err)
		}
		a.Fold = fold
		agreements = append(agreements, a)
	}
	return agreements, nil
}

func agree(it *answers.Item, method string, predictions []Prediction) (Agreement, error) {
	coder := &scoreCoder{scale: it.Scale, labels: slices.Clone(it.Levels)}
	var system, first, second []float64
	for _, p := range predictions {
		system = append(system, coder.encode(p.Methods[method]))
		first = append(first, coder.encode(p.Answer.Score))
		second = append(second, coder.encode(p.Answer.SecondScore))
	}
	measured, err := metrics.Agree(system, [][]float64{first, second}, metrics.Options{Step: stepOf(it.Scale)})
	if err == nil && it.Resolution > 0 {
		measured, err = agreeOnLevels(it.Scale, measured, system, first)
	}
	if err != nil {
		return Agreement{}, err
	}
	a := Agreement{
		Method:    method,
		Item:      it.Name,
		Metrics:   definedMetrics(measured, it.Ordered()),
		Confusion: measured.Confusion.Counts,
	}
	for _, level := range measured.Confusion.Levels {
		a.Levels = append(a.Levels, coder.decode(level))
	}
	return a, nil
}

// scoreCoder turns an item's scores into the numbers that metrics take. A label becomes its index.
type scoreCoder struct {
	scale answers.Scale
	// labels has the scale's levels, and then any other labels that have been met, as a test answer's may be.
	labels []string
}

// encode returns NaN for a score that is missing, or that has no place on an ordered scale.
func (c *scoreCoder) encode(score string) float64 {
	if x, ok := answers.ParseScore(score); ok && c.scale.Numeric() {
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

func definedMetrics(a metrics.Agreement, ordered bool) map[string]float64 {
	all := map[string]metrics.Value{
		MetricN:        metrics.Value(a.N),
		MetricAccuracy: a.Accuracy,
		MetricExact:    a.Exact,
		MetricKappa:    a.Kappa,
		MetricMacroF1:  a.MacroF1,
	}
	if ordered {
		all[MetricQWK] = a.QWK
		all[MetricAdjacent] = a.Adjacent
		all[MetricSMD] = a.SMD
		all[MetricHumanQWK] = a.HumanQWK
		all[MetricDegradation] = a.Degradation
		all[MetricPRMSE] = a.PRMSE
	}
	defined := map[string]float64{}
	for name, value := range all {
		if value.Defined() {
			defined[name] = float64(value)
		}
	}
	return defined
}

// agreeOnLevels replaces the metrics that count matches. Two scores of a quantity match if they have the same
// nearest level.
func agreeOnLevels(scale answers.Scale, a metrics.Agreement, system, human []float64) (metrics.Agreement, error) {
	levelsOf := func(scores []float64) (levels []float64) {
		for _, x := range scores {
			levels = append(levels, float64(scale.Level(answers.FormatScore(x))))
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
