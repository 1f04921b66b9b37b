package experiment

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"

	"gonum.org/v1/gonum/stat"

	"github.com/edscore-go/edscore/internal/eval/metrics"
	"github.com/edscore-go/edscore/sciedbert"
	"github.com/edscore-go/edscore/sciedbert/score"
)

var (
	answerBaselines = []string{"tfidf", "majority"}
	answerMethods   = append([]string{"model", "network"}, answerBaselines...)
)

// The second human, and the model that an update began with, are each taken as one more method.
const secondRater, previousModel = "second rater", "previous"

// answerDetail is a sciedbert.Result without its weights.
type answerDetail struct {
	config sciedbert.Config
	// items lists those that have test answers, and untested counts the others.
	items    []sciedbert.Item
	untested int
	repeats  int
	// agreements has each method's on each item, by the item's name.
	agreements map[string][]sciedbert.Agreement
	// metric is the headline: qwk if every scale has an order, and otherwise accuracy.
	metric string
	tested []tested
	// totals has the agreements on each rubric's total.
	totals []sciedbert.Agreement
	// probes and mistakes come from trying the saved model.
	probes   []probed
	mistakes []mistake
}

// tested is a test answer that was scored, with its scores as numbers.
type tested struct {
	sciedbert.Prediction
	// cell numbers its item and fold. A figure is the mean over cells.
	cell, repeat int
	// unit is equal for the answers that a bootstrap draws together.
	unit string
	// exact is set if the model agrees with the human.
	exact bool
	human float64
	// by has each method's score, and NaN for a second rater that there isn't.
	by map[string]float64
}

// foldName calls the one test set of a run without cross-validation "all".
func foldName(fold string) string { return cmp.Or(fold, "all") }

func newAnswerDetail(r *sciedbert.Result, config sciedbert.Config) answerDetail {
	d := answerDetail{config: config, agreements: map[string][]sciedbert.Agreement{}, totals: r.Totals, metric: "qwk", repeats: 1}
	d.config.Split.Untested = len(r.Predictions) == 0
	for _, a := range r.Agreements {
		d.agreements[a.Item] = append(d.agreements[a.Item], a)
	}
	labels, items := []string{}, map[string]sciedbert.Item{}
	for _, item := range r.Overview.Items {
		items[item.Name] = item
		if labels = appendNew(labels, item.Levels...); !item.Ordered {
			d.metric = "accuracy"
		}
	}
	if !d.config.Split.Untested && math.IsNaN(r.Mean("model", d.metric)) {
		d.metric = "accuracy"
	}
	value := func(score string) float64 {
		if x, err := strconv.ParseFloat(cmp.Or(score, "NaN"), 64); err == nil {
			return x
		}
		labels = appendNew(labels, score)
		return float64(slices.Index(labels, score))
	}
	cells := map[[2]string]int{}
	var unseen []sciedbert.Item
	hasTest := map[string]bool{}
	for i, p := range r.Predictions {
		if p.Model.Prediction == "" {
			continue
		}
		key := [2]string{p.Model.Item, p.Fold}
		if _, ok := cells[key]; !ok {
			cells[key] = len(cells)
		}
		t := tested{
			Prediction: p,
			cell:       cells[key],
			unit:       cmp.Or(map[string]string{"student": p.Answer.Student, "item": p.Answer.Item}[config.Split.By], fmt.Sprint("\x00", i)),
			human:      value(p.Answer.Score),
			by:         map[string]float64{secondRater: value(p.Answer.SecondScore), previousModel: value(p.Methods[previousModel])},
		}
		for _, method := range answerMethods {
			t.by[method] = value(p.Methods[method])
		}
		item, known := items[p.Model.Item]
		if !known { // a new question, or one that only a later fold learned from
			item = *cmp.Or(r.Overview.NewItem, &r.Overview.Items[0])
			item.Name = p.Model.Item
			items[item.Name], unseen = item, append(unseen, item)
		}
		if p.Answer.Criterion != "" && config.Split.By != "student" { // an answer's criteria are drawn together
			t.unit = jsonKey(p.Answer.ID, p.Answer.Text)
		}
		if p.Model.Reasons.Has(score.ReasonNewItem) { // its answers share its luck
			t.unit = p.Answer.Item
		}
		t.exact = levelOf(item, p.Answer.Score) == levelOf(item, p.Model.Prediction) || t.by["model"] == t.human
		d.tested, hasTest[item.Name] = append(d.tested, t), true
	}
	d.items = slices.DeleteFunc(slices.Clone(r.Overview.Items), func(item sciedbert.Item) bool { return !hasTest[item.Name] })
	d.untested = len(r.Overview.Items) - len(d.items)
	d.items = append(d.items, unseen...)
	return d
}

// levelOf returns a score as it is, or for a quantity its nearest level.
func levelOf(item sciedbert.Item, score string) string {
	if !item.Quantity {
		return score
	}
	x, _ := strconv.ParseFloat(score, 64)
	distance := func(level string) float64 {
		value, _ := strconv.ParseFloat(level, 64)
		return math.Abs(value - x)
	}
	return slices.MinFunc(item.Levels, func(a, b string) int { return cmp.Compare(distance(a), distance(b)) })
}

// headline returns the metric of some scores on some rows of d.tested: its mean over the cells where it is defined.
func (d answerDetail) headline(rows []int, scores []float64) float64 {
	var human, machine [][]float64
	for _, i := range rows {
		t := &d.tested[i]
		for len(human) <= t.cell {
			human, machine = append(human, nil), append(machine, nil)
		}
		human[t.cell], machine[t.cell] = append(human[t.cell], t.human), append(machine[t.cell], scores[i])
	}
	agreement := accuracy
	if d.metric == "qwk" {
		agreement = metrics.QWK
	}
	total, n := 0.0, 0.0
	for cell := range human {
		if x := agreement(human[cell], machine[cell]); !math.IsNaN(x) {
			total, n = total+x, n+1
		}
	}
	return total / n
}

func accuracy(human, machine []float64) (share float64) {
	for i := range human {
		if human[i] == machine[i] {
			share++
		}
	}
	return share / float64(len(human))
}

func (d answerDetail) scores(method string) []float64 {
	scores := make([]float64, len(d.tested))
	for i, t := range d.tested {
		scores[i] = t.by[method]
	}
	return scores
}

// where lists the rows of d.tested that are wanted, or all if wanted is nil.
func (d answerDetail) where(wanted func(i int) bool) (rows []int) {
	for i := range d.tested {
		if wanted == nil || wanted(i) {
			rows = append(rows, i)
		}
	}
	return rows
}

func (d answerDetail) rowsByItem() map[string][]int {
	rows := map[string][]int{}
	for i, t := range d.tested {
		rows[t.Model.Item] = append(rows[t.Model.Item], i)
	}
	return rows
}

func (d answerDetail) overall(method string) float64 {
	return d.headline(d.where(nil), d.scores(method))
}

// interval bootstraps a statistic of some rows of d.tested.
func (d answerDetail) interval(rows []int, statistic func(rows []int) float64) (low, high float64) {
	drawn, units := make([]int, 0, len(rows)), make([]string, len(rows))
	for k, i := range rows {
		units[k] = d.tested[i].unit
	}
	return metrics.Bootstrap(units, d.config.Seed, func(picks []int) float64 {
		drawn = drawn[:0]
		for _, pick := range picks {
			drawn = append(drawn, rows[pick])
		}
		return statistic(drawn)
	})
}

// cells lists the rows of d.tested that are in each cell.
func (d answerDetail) cells() (cells [][]int) {
	for i, t := range d.tested {
		if t.cell == len(cells) {
			cells = append(cells, nil)
		}
		cells[t.cell] = append(cells[t.cell], i)
	}
	return cells
}

// afterReview is the headline once people have scored the least confident share of each item's answers.
func (d answerDetail) afterReview(share float64) float64 {
	scores := d.scores("model")
	for _, rows := range d.cells() {
		slices.SortStableFunc(rows, func(i, j int) int { return cmp.Compare(d.tested[i].Model.Confidence, d.tested[j].Model.Confidence) })
		for _, i := range rows[:int(math.Round(share*float64(len(rows))))] {
			scores[i] = d.tested[i].human
		}
	}
	return d.headline(d.where(nil), scores)
}

// mean averages something over some rows of d.tested.
func (d answerDetail) mean(rows []int, of func(tested) float64) (total float64) {
	for _, i := range rows {
		total += of(d.tested[i])
	}
	return total / float64(len(rows))
}

// cellMean averages something within each cell and then over the cells, as every figure in results.csv is.
func (d answerDetail) cellMean(of func(tested) float64) (total float64) {
	cells := d.cells()
	for _, rows := range cells {
		total += d.mean(rows, of)
	}
	return total / float64(len(cells))
}

func confidence(t tested) float64  { return t.Model.Confidence }
func correctness(t tested) float64 { return indicator(t.exact) }
func reviewed(t tested) float64    { return indicator(t.Model.Review) }

func indicator(yes bool) float64 {
	if yes {
		return 1
	}
	return 0
}

// rows returns the arm's part of results.csv: every agreement, and its means over folds and items.
func (d answerDetail) rows(r *sciedbert.Result) (rows []Row) {
	var order []Row
	values := map[Row][]float64{}
	for i, a := range slices.Concat(r.Agreements, r.Totals) {
		items, fold := []string{cmp.Or(a.Item, "all")}, foldName(a.Fold)
		// A total would count its criteria twice, and the previous model may lack some items.
		if i < len(r.Agreements) && a.Method != previousModel {
			items = appendNew(items, "all")
		}
		for _, metric := range slices.Sorted(maps.Keys(a.Metrics)) {
			for _, item := range items {
				for _, fold := range appendNew([]string{fold}, "all") {
					key := Row{Method: a.Method, Item: item, Fold: fold, Metric: metric}
					if values[key] = append(values[key], a.Metrics[metric]); len(values[key]) == 1 {
						order = append(order, key)
					}
				}
			}
		}
	}
	slices.SortStableFunc(order, func(a, b Row) int { return cmp.Compare(indicator(a.Item != "all"), indicator(b.Item != "all")) })
	for _, key := range order {
		row := key
		if row.Value = stat.Mean(values[key], nil); row.Metric == "n" {
			row.Value = math.Round(row.Value * float64(len(values[key]))) // counts add up
		}
		rows = append(rows, row)
	}

	add := func(item, fold, metric string, value float64) {
		if !math.IsNaN(value) {
			rows = append(rows, Row{Method: "model", Item: item, Fold: fold, Metric: metric, Value: value})
		}
	}
	if len(r.Overview.Items) > 0 {
		add("all", "all", "validation_"+d.metric, r.Validation)
	}
	if r.Overview.NewItem != nil {
		add("all", "all", "new_item_validation_"+d.metric, r.NewItemValidation)
	}
	if d.config.Split.Untested {
		add("all", "all", "n", 0)
	}
	add("all", "all", "confidence", d.cellMean(confidence))
	add("all", "all", "review", d.cellMean(reviewed))
	add("all", "all", d.metric+"_with_20_percent_reviewed", d.afterReview(0.2))
	for _, g := range d.groups() {
		add("all", "all", "groups."+g.name+".n", float64(g.n))
		add("all", "all", "groups."+g.name+"."+d.metric, g.agreement[0])
		add("all", "all", "groups."+g.name+".dsm", g.dsm[0])
	}
	for _, a := range r.Agreements {
		for i, counts := range a.Confusion {
			for j, count := range counts {
				if a.Method == "model" && count > 0 {
					add(cmp.Or(a.Item, "all"), foldName(a.Fold), fmt.Sprintf("confusion.%s.%s", a.Levels[i], a.Levels[j]), float64(count))
				}
			}
		}
	}
	return rows
}

// itemMean returns the mean over folds of a method's metric on an item, or NaN.
func (d answerDetail) itemMean(item, method, metric string) float64 {
	total, n := 0.0, 0.0
	for _, a := range d.agreements[item] {
		if value, ok := a.Metrics[metric]; ok && a.Method == method {
			total, n = total+value, n+1
		}
	}
	return total / n
}
