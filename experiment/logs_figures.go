package experiment

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"time"

	"gonum.org/v1/gonum/stat"

	"github.com/edscore-go/edscore/dpa"
	"github.com/edscore-go/edscore/internal/eval/metrics"
)

// logDetail is the evidence on one outcome of an arm.
type logDetail struct {
	config     dpa.Config
	name, kind string
	folds      []dpa.Fold
	// predictions and earlier have each repeat's after the last one's.
	predictions, earlier []dpa.Prediction
	repeats              int
	// groups has, for each column of groups, each student's.
	groups map[string]map[string]string
	// drivers is set only for the model to ship.
	drivers []driver
}

func newLogDetail(config dpa.Config, o dpa.Outcome, groups map[string]map[string]string) logDetail {
	return logDetail{
		config: config, name: o.Name, kind: o.Kind, folds: o.Folds,
		predictions: o.Predictions, earlier: o.Earlier, repeats: 1, groups: groups,
	}
}

// isChance reports whether the predictions are probabilities.
func (d logDetail) isChance() bool { return d.kind != dpa.KindScore }

// metric names the error by which methods are compared.
func (d logDetail) metric() string {
	if d.isChance() {
		return "brier"
	}
	return "mae"
}

func (d logDetail) has(method string) bool {
	_, ok := d.folds[0].Validation[method]
	return ok
}

// among returns those of some methods that the outcome has.
func (d logDetail) among(methods []string) []string {
	return slices.DeleteFunc(slices.Clone(methods), func(method string) bool { return !d.has(method) })
}

// testCase identifies what a prediction is of, in any arm.
type testCase struct {
	Student string
	TakenAt time.Time
	Value   float64
	// Place is that of an answer in its student's history.
	Place int
}

func (d logDetail) caseOf(p dpa.Prediction) testCase {
	c := testCase{Student: p.Score.Student, TakenAt: p.Score.TakenAt.UTC(), Value: p.Score.Value}
	if d.kind == dpa.KindNextAnswer {
		c.Place = p.Interactions
	}
	return c
}

// measure is something to average over predictions.
type measure func(dpa.Prediction) float64

func (m measure) mean(predictions []dpa.Prediction) (sum float64) {
	for _, p := range predictions {
		sum += m(p)
	}
	return sum / float64(len(predictions))
}

// missBy measures a method's error in the outcome's metric.
func (d logDetail) missBy(method string) measure {
	if d.isChance() {
		return func(p dpa.Prediction) float64 { return metrics.Brier(p.Score.Value, p.Methods[method]) }
	}
	return func(p dpa.Prediction) float64 { return math.Abs(p.Methods[method] - p.Score.Value) }
}

func logLossBy(method string) measure {
	return func(p dpa.Prediction) float64 { return metrics.LogLoss(p.Score.Value, p.Methods[method]) }
}

var (
	width     measure = func(p dpa.Prediction) float64 { return p.High - p.Low }
	bias      measure = func(p dpa.Prediction) float64 { return p.Value - p.Score.Value }
	trueScore measure = func(p dpa.Prediction) float64 { return p.Score.Value }
	predicted measure = func(p dpa.Prediction) float64 { return p.Value }
	covered   measure = func(p dpa.Prediction) float64 {
		if p.Low <= p.Score.Value && p.Score.Value <= p.High {
			return 1
		}
		return 0
	}
)

// statistic is a figure of some predictions.
type statistic func([]dpa.Prediction) float64

func rankBy(method string, predictions []dpa.Prediction) metrics.Ranking {
	outcomes, chances := make([]float64, len(predictions)), make([]float64, len(predictions))
	for i, p := range predictions {
		outcomes[i], chances[i] = p.Score.Value, p.Methods[method]
	}
	return metrics.Rank(outcomes, chances)
}

func aucBy(method string) statistic {
	return func(predictions []dpa.Prediction) float64 { return rankBy(method, predictions).AUC() }
}

func (d logDetail) validation(method string) (errors []float64) {
	for _, f := range d.folds {
		errors = append(errors, f.Validation[method])
	}
	return errors
}

// testFolds names the folds that the predictions are in. The repeats have the same.
func (d logDetail) testFolds() (names []string) {
	tested := groupBy(d.predictions, func(p dpa.Prediction) string { return p.Score.Fold })
	if len(tested) == 1 {
		return slices.Collect(maps.Keys(tested))
	}
	for _, f := range d.folds[:len(tested)] {
		names = append(names, f.Name)
	}
	return names
}

// byFold returns a statistic in each test fold.
func (d logDetail) byFold(s statistic) (values []float64) {
	members := groupBy(d.predictions, func(p dpa.Prediction) string { return p.Score.Fold })
	for _, name := range d.testFolds() {
		values = append(values, d.overRepeats(s, members[name]))
	}
	return values
}

// overRepeats returns a statistic's mean, given the same cases from each repeat in turn.
func (d logDetail) overRepeats(s statistic, predictions []dpa.Prediction) (mean float64) {
	if len(predictions) == 0 {
		return math.NaN()
	}
	for own := range slices.Chunk(predictions, max(1, len(predictions)/d.repeats)) {
		mean += s(own) * float64(len(own)) / float64(len(predictions))
	}
	return mean
}

// overall is the mean over the folds, as the paper reports it. It passes over a fold in which the statistic is undefined.
func (d logDetail) overall(s statistic) float64 { return meanOfDefined(d.byFold(s)) }

func meanOfDefined(values []float64) float64 {
	return stat.Mean(slices.DeleteFunc(slices.Clone(values), math.IsNaN), nil)
}

func groupBy[Key comparable](predictions []dpa.Prediction, key func(dpa.Prediction) Key) map[Key][]dpa.Prediction {
	members := map[Key][]dpa.Prediction{}
	for _, p := range predictions {
		members[key(p)] = append(members[key(p)], p)
	}
	return members
}

// figure is a named statistic.
type figure struct {
	name string
	of   statistic
}

// figures lists those that are reported of a method.
func (d logDetail) figures(method string) []figure {
	if d.isChance() {
		return []figure{{"auc", aucBy(method)}, {"brier", d.missBy(method).mean}, {"log_loss", logLossBy(method).mean}}
	}
	if method != "model" {
		return []figure{{"mae", d.missBy(method).mean}}
	}
	return []figure{{"mae", d.missBy(method).mean}, {"coverage", covered.mean}, {"width", width.mean}}
}

// moments returns the predictions at each share of the way to the test, and those shares in order.
func (d logDetail) moments() (map[float64][]dpa.Prediction, []float64) {
	at := groupBy(slices.Concat(d.earlier, d.predictions), func(p dpa.Prediction) float64 { return p.Progress })
	return at, slices.Sorted(maps.Keys(at))
}

// studentGroup is the predictions for one value of a column of groups.
type studentGroup struct {
	column, value string
	predictions   []dpa.Prediction
}

// studentGroups leaves out any group so small that it would point to its students.
func (d logDetail) studentGroups() (groups []studentGroup) {
	const leastStudents = 5
	for _, column := range slices.Sorted(maps.Keys(d.groups)) {
		members := groupBy(d.predictions, func(p dpa.Prediction) string { return d.groups[column][p.Score.Student] })
		for _, value := range slices.Sorted(maps.Keys(members)) {
			students := groupBy(members[value], func(p dpa.Prediction) string { return p.Score.Student })
			if value != "" && len(students) >= leastStudents {
				groups = append(groups, studentGroup{column, value, members[value]})
			}
		}
	}
	return groups
}

// rows returns the outcome's part of results.csv.
func (d logDetail) rows(item string) (rows []Row) {
	add := func(method, fold, metric string, value float64) {
		rows = append(rows, Row{Method: method, Item: item, Fold: fold, Metric: metric, Value: value})
	}
	addFolds := func(method, metric string, folds []string, values []float64) {
		for k, value := range values {
			add(method, folds[k], metric, value)
		}
		add(method, "all", metric, meanOfDefined(values))
	}
	var validationFolds []string
	for _, f := range d.folds {
		validationFolds = append(validationFolds, f.Name)
	}
	at, shares := d.moments()
	for _, method := range d.among(logMethods) {
		for _, f := range d.figures(method) {
			addFolds(method, f.name, d.testFolds(), d.byFold(f.of))
			for _, share := range shares[:len(shares)-1] {
				add(method, "all", fmt.Sprintf("%s_at_%.0f", f.name, 100*share), f.of(at[share]))
			}
		}
		addFolds(method, "validation_"+d.metric(), validationFolds, d.validation(method))
	}
	for _, g := range d.studentGroups() {
		for _, f := range append(d.figures("model"), figure{"bias", bias.mean}) {
			add("model", "all", fmt.Sprintf("groups.%s.%s.%s", g.column, g.value, f.name), f.of(g.predictions))
		}
	}
	if d.kind == dpa.KindYesNo {
		for _, share := range flaggedShares {
			precision, recall := rankBy("model", d.predictions).Flagging(share)
			add("model", "all", fmt.Sprintf("precision_top_%.0f", 100*share), precision)
			add("model", "all", fmt.Sprintf("recall_top_%.0f", 100*share), recall)
		}
	}
	return rows
}

// predictionRow returns a row of predictions.csv.
func (d logDetail) predictionRow(p dpa.Prediction) []any {
	if d.isChance() {
		p.Low, p.High = math.NaN(), math.NaN()
	}
	row := []any{p.Score.Fold, p.Score.Student, p.Score.TakenAt, p.Score.Value, p.Value, p.Low, p.High, p.Interactions}
	for _, method := range logMethods[1:] {
		value, ok := p.Methods[method]
		if !ok {
			value = math.NaN()
		}
		row = append(row, value)
	}
	return append(row, d.name)
}

// bands cuts the predictions into up to so many bands of like size, and never parts equal values.
func (d logDetail) bands(count int, by measure) (bands [][]dpa.Prediction) {
	rest := d.sortedBy(by)
	for left := count; len(rest) > 0; left-- {
		n := (len(rest) + left - 1) / left
		for n < len(rest) && by(rest[n]) == by(rest[n-1]) {
			n++
		}
		bands, rest = append(bands, rest[:n]), rest[n:]
	}
	return bands
}

func (d logDetail) sortedBy(by measure) []dpa.Prediction {
	return slices.SortedStableFunc(slices.Values(d.predictions), func(a, b dpa.Prediction) int { return cmp.Compare(by(a), by(b)) })
}
