package evidence

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/edscore-go/edscore/evaluate/heldout"
	"github.com/edscore-go/edscore/internal/lists"
)

// Answers is the evidence on a model of written answers. Pooled, its lists have each repeat's entries in turn.
type Answers struct {
	// Table has every test answer, including any that the model couldn't score.
	heldout.Table
	// Metric is the headline: QWK if every scale has an order, and otherwise accuracy.
	Metric Metric
	// Totals has the agreements on each rubric's total.
	Totals []ItemAgreement
	// Probes and Mistakes are set only for the model to ship, once it has been examined.
	Probes   []Probed
	Mistakes []Mistake

	repeats int
	// source identifies the data and its split, which is all that tells apart arms that had no test.
	source     string
	agreements []ItemAgreement
	// items lists the targets that have test answers.
	items []heldout.Target
	cases []answerCase
}

// answerCase is a test answer that the model scored.
type answerCase struct {
	heldout.Case
	// cell numbers its item, fold and repeat. A figure is the mean over cells.
	cell, repeat int
	item         *heldout.Target
	// exact is set if the model agrees with the first rater.
	exact bool
	// human is the first rater's score as a number. scores has each method's, or NaN if it gave none.
	human  float64
	scores map[Method]float64
}

// NewAnswers takes the evidence from a table. The source is any text that is equal for the same data, split in the
// same way.
func NewAnswers(table heldout.Table, source string) (a *Answers, err error) {
	a = &Answers{repeats: 1, source: source}
	if a.Table, err = complete(table, true); err != nil {
		return nil, err
	}
	a.makeCases()
	if err := a.measure(); err != nil {
		return nil, err
	}
	a.Metric = QWK
	unordered := slices.ContainsFunc(a.Targets, func(t heldout.Target) bool { return t.Kind == heldout.Labels })
	if unordered || !a.Untested() && math.IsNaN(a.Mean(Model, QWK)) {
		a.Metric = Accuracy
	}
	return a, nil
}

// PretrainedOnly reports whether there were no scored answers, and so there is no model.
func (a *Answers) PretrainedOnly() bool { return len(a.Methods) == 0 }

// KeptOnly reports whether the model has only questions of an earlier one, so that nothing was learned.
func (a *Answers) KeptOnly() bool {
	return len(a.Methods) == 1 && a.Methods[0].Role == heldout.Previous
}

// Untested reports whether no answer was held out for a test.
func (a *Answers) Untested() bool { return len(a.cases) == 0 }

// Compared lists the model, its parts and the baselines.
func (a *Answers) Compared() []Method {
	return append([]Method{Model}, withRole(a.Methods, heldout.Part, heldout.Baseline, heldout.Constant)...)
}

func (a *Answers) baselines() []Method {
	return withRole(a.Methods, heldout.Baseline, heldout.Constant)
}

// Previous names the model that an update began with. It is empty unless this is an update.
func (a *Answers) Previous() Method { return cmp.Or(withRole(a.Methods, heldout.Previous)...) }

// Folds counts those of cross-validation. It is 1 for a single test.
func (a *Answers) Folds() int { return len(lists.GroupBy(a.Cases, foldOf)) }

func (a *Answers) makeCases() {
	type place struct{ item, fold string }
	cells := map[place]int{}
	items := map[string]*heldout.Target{}
	for _, t := range a.Targets {
		items[t.Name] = &t
	}
	numbers := newNumbering(a.Targets)
	for _, tested := range lists.Filter(a.Cases, wasScored) {
		at := place{tested.Target, tested.Fold}
		if _, known := cells[at]; !known {
			cells[at] = len(cells)
		}
		c := answerCase{
			Case:  tested,
			cell:  cells[at],
			item:  items[tested.Target],
			human: numbers.of(tested.Truth.Level),
		}
		c.scores = map[Method]float64{Model: numbers.of(c.Model().Level), SecondRater: numbers.of(c.Second.Level)}
		for _, m := range a.Methods {
			c.scores[m.Name] = numbers.of(c.By[m.Name].Level)
		}
		c.exact = c.agrees(Model)
		a.cases = append(a.cases, c)
	}
	tested := a.rowsByItem()
	a.items = lists.Filter(a.Targets, func(t heldout.Target) bool { return len(tested[t.Name]) > 0 })
}

// agrees reports whether a method gave the first rater's score.
func (c answerCase) agrees(method Method) bool {
	if c.scores[method] == c.human {
		return true
	}
	return Level(*c.item, c.Truth.Level) == Level(*c.item, c.By[method].Level)
}

// numbering turns scores into numbers. A label gets its place among the labels that have been met.
type numbering struct{ labels []string }

func newNumbering(items []heldout.Target) *numbering {
	n := &numbering{}
	for _, item := range items {
		for _, level := range item.Levels {
			n.labels = lists.AppendNew(n.labels, level)
		}
	}
	return n
}

// of returns NaN for an empty score.
func (n *numbering) of(score string) float64 {
	if score == "" {
		return math.NaN()
	}
	if number, err := strconv.ParseFloat(score, 64); err == nil {
		return number
	}
	n.labels = lists.AppendNew(n.labels, score)
	return float64(slices.Index(n.labels, score))
}

// Level returns a score as it is, or for an item that is scored as a quantity its nearest level.
func Level(item heldout.Target, score string) string {
	if !item.Quantity {
		return score
	}
	number, _ := strconv.ParseFloat(score, 64) // a quantity's scores and levels are all numbers
	distance := func(level string) float64 {
		value, _ := strconv.ParseFloat(level, 64)
		return math.Abs(value - number)
	}
	return slices.MinFunc(item.Levels, func(a, b string) int { return cmp.Compare(distance(a), distance(b)) })
}

func (a *Answers) Pool(later []*Answers) *Answers {
	pooled := *a
	pooled.cases = slices.Clone(a.cases)
	cellsPerRepeat := len(a.cells())
	for _, repeat := range later {
		for _, c := range repeat.cases {
			c.repeat = pooled.repeats
			c.cell += c.repeat * cellsPerRepeat
			pooled.cases = append(pooled.cases, c)
		}
		pooled.Cases = slices.Concat(pooled.Cases, repeat.Cases)
		pooled.agreements = slices.Concat(pooled.agreements, repeat.agreements)
		pooled.repeats++
	}
	return &pooled
}

func (a *Answers) TestKey() string {
	cases := []string{string(a.Metric)}
	if a.Untested() {
		cases = append(cases, a.source)
	}
	for _, p := range a.Cases {
		fields := []string{p.Fold, p.ID, p.Target, p.Text, p.Truth.Level}
		cases = append(cases, fmt.Sprintf("%q %t", fields, wasScored(p)))
	}
	return hashCases(cases)
}

func (a *Answers) ValidationError() float64 {
	for name, agreement := range a.Validation {
		if strings.HasPrefix(name, "validation_") {
			return -agreement
		}
	}
	return 0
}

func (a *Answers) Headline() Headline {
	if a.Untested() {
		return noHeadline(a.Metric)
	}
	baseline := a.BestBaseline()
	return Headline{
		Metric:        a.Metric,
		Value:         a.Overall(Model),
		Baseline:      baseline,
		BaselineValue: a.Overall(baseline),
	}
}
