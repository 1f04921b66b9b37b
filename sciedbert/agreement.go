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
	// Metrics holds those that are defined, by name: n, accuracy, exact, kappa and macro_f1; on a scale that has an
	// order qwk, adjacent and smd; and with a second rater human_qwk, degradation and prmse.
	Metrics map[string]float64
	// Confusion counts answers by the human's level, then the method's.
	Levels    []string
	Confusion [][]int
}

// Mean returns the mean of a method's metric over the items and folds where it is defined, or NaN if there are none.
func (r *Result) Mean(method, metric string) float64 {
	total, n := 0.0, 0.0
	for _, a := range r.Agreements {
		if value, ok := a.Metrics[metric]; ok && a.Method == method {
			total, n = total+value, n+1
		}
	}
	return total / n
}

// measure adds the agreements of a fold's predictions.
func (r *Result) measure(m *model, fold string) error {
	predictions := slices.DeleteFunc(slices.Clone(r.Predictions), func(p Prediction) bool { return p.Fold != fold || p.Methods == nil })
	tested := map[string][]Prediction{}
	for _, p := range predictions {
		tested[p.Model.Item] = append(tested[p.Model.Item], p)
	}
	for _, name := range slices.SortedFunc(maps.Keys(tested), compareNames) {
		it := *m.ItemFor(tested[name][0].Answer.Answer)
		it.Name = name
		agreements, err := agreeAll(&it, fold, tested[name])
		if err != nil {
			return err
		}
		r.Agreements = append(r.Agreements, agreements...)
	}
	return r.measureTotals(m, fold, predictions)
}

// agreeAll returns the agreement of each method that scored all of an item's test answers.
func agreeAll(it *item, fold string, predictions []Prediction) (agreements []Agreement, err error) {
	for _, method := range []string{"model", "network", "tfidf", "majority", previousMethod} {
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

func agree(it *item, method string, predictions []Prediction) (Agreement, error) {
	labels := slices.Clone(it.Levels) // the test answers may have others
	value := func(score string) float64 {
		if x, ok := number(score); ok && it.Numeric() {
			return x
		}
		if score != "" && !it.Ordered() && !slices.Contains(labels, score) {
			labels = append(labels, score)
		}
		if i := slices.Index(labels, score); i >= 0 {
			return float64(i)
		}
		return math.NaN()
	}
	var system, first, second []float64
	for _, p := range predictions {
		system, first, second = append(system, value(p.Methods[method])), append(first, value(p.Answer.Score)), append(second, value(p.Answer.SecondScore))
	}
	got, err := metrics.Agree(system, [][]float64{first, second}, metrics.Options{Step: stepOf(it.Scale)})
	if err != nil {
		return Agreement{}, err
	}
	if it.Resolution > 0 {
		if got, err = agreeOnLevels(it, got, system, first); err != nil {
			return Agreement{}, err
		}
	}
	a := Agreement{Method: method, Item: it.Name, Metrics: map[string]float64{}, Confusion: got.Confusion.Counts}
	for _, level := range got.Confusion.Levels {
		if it.Numeric() {
			a.Levels = append(a.Levels, fmt.Sprintf("%.6g", level))
		} else {
			a.Levels = append(a.Levels, labels[int(level)])
		}
	}
	keep := func(values map[string]metrics.Value) {
		for name, value := range values {
			if value.Defined() {
				a.Metrics[name] = float64(value)
			}
		}
	}
	keep(map[string]metrics.Value{"n": metrics.Value(got.N), "accuracy": got.Accuracy, "exact": got.Exact, "kappa": got.Kappa, "macro_f1": got.MacroF1})
	if it.Ordered() {
		keep(map[string]metrics.Value{
			"qwk": got.QWK, "adjacent": got.Adjacent, "smd": got.SMD,
			"human_qwk": got.HumanQWK, "degradation": got.Degradation, "prmse": got.PRMSE,
		})
	}
	return a, nil
}

// agreeOnLevels replaces the metrics that count matches, since two numbers of a quantity match if they have the same nearest level.
func agreeOnLevels(it *item, a metrics.Agreement, system, human []float64) (metrics.Agreement, error) {
	levels := func(scores []float64) (nearest []float64) {
		for _, x := range scores {
			nearest = append(nearest, float64(it.Level(answers.FormatScore(x))))
		}
		return nearest
	}
	matched, err := metrics.Agree(levels(system), [][]float64{levels(human)}, metrics.Options{Step: 1})
	a.Accuracy, a.Exact, a.Adjacent, a.Kappa, a.MacroF1 = matched.Accuracy, matched.Exact, matched.Adjacent, matched.Kappa, matched.MacroF1
	a.Confusion = matched.Confusion
	for i, level := range a.Confusion.Levels {
		a.Confusion.Levels[i] = it.Values[int(level)]
	}
	return a, err
}
