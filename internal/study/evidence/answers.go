package evidence

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"

	"github.com/edscore-go/edscore/internal/answers"
	"github.com/edscore-go/edscore/internal/lists"
	"github.com/edscore-go/edscore/sciedbert"
	"github.com/edscore-go/edscore/sciedbert/score"
)

var (
	answerBaselines = []Method{TFIDF, Majority}
	// AnswerMethods lists the model, its network and the baselines. An update also has [Previous].
	AnswerMethods = slices.Concat([]Method{Model, Network}, answerBaselines)
)

// Answers is the evidence of one training of kind sciedbert. Pooled, its lists have each repeat's entries in turn.
type Answers struct {
	Config   sciedbert.Config
	Overview sciedbert.Overview
	// Metric is the headline: QWK if every scale has an order, and otherwise accuracy.
	Metric Metric
	// Predictions has every test answer, including any that the model couldn't score.
	Predictions []sciedbert.Prediction
	// Totals has the agreements on each rubric's total.
	Totals []sciedbert.Agreement
	// Probes and Mistakes are set only for the model to ship, once it has been examined.
	Probes   []Probed
	Mistakes []Mistake

	repeats int
	// source identifies the data and its split, which is all that tells apart arms that had no test.
	source     string
	agreements []sciedbert.Agreement
	// validation and newItemValidation are in the headline metric.
	validation, newItemValidation float64
	// items lists those that have test answers, and untestedItems counts the others.
	items         []sciedbert.Item
	untestedItems int
	cases         []answerCase
}

// answerCase is a test answer that the model scored.
type answerCase struct {
	sciedbert.Prediction
	// cell numbers its item, fold and repeat. A figure is the mean over cells.
	cell, repeat int
	// unit is equal for the answers that a bootstrap draws together.
	unit string
	// item is the one that the model scored it as.
	item *sciedbert.Item
	// exact is set if the model agrees with the first rater.
	exact bool
	// human is the first rater's score as a number. scores has each method's, or NaN if it gave none.
	human  float64
	scores map[Method]float64
}

// NewAnswers takes the evidence from a result, and holds on to none of its weights. The source is any text that is
// equal for the same data, split in the same way.
func NewAnswers(result *sciedbert.Result, config sciedbert.Config, source string) (*Answers, error) {
	a := &Answers{
		Config:            config,
		Overview:          result.Overview,
		Metric:            headlineMetric(result),
		Predictions:       result.Predictions,
		Totals:            result.Totals,
		repeats:           1,
		source:            source,
		agreements:        result.Agreements,
		validation:        result.Validation,
		newItemValidation: result.NewItemValidation,
	}
	known := slices.Concat(AnswerMethods, []Method{Previous})
	for _, p := range result.Predictions {
		if err := checkMethods(p.Methods, known); err != nil {
			return nil, err
		}
	}
	a.makeCases(a.findItems())
	return a, nil
}

func headlineMetric(result *sciedbert.Result) Metric {
	unordered := slices.ContainsFunc(result.Overview.Items, func(item sciedbert.Item) bool { return !item.Ordered })
	undefined := len(result.Predictions) > 0 && math.IsNaN(result.Mean(string(Model), string(QWK)))
	if unordered || undefined {
		return Accuracy
	}
	return QWK
}

// PretrainedOnly reports whether there were no scored answers, and so there is no model.
func (a *Answers) PretrainedOnly() bool { return len(a.Overview.Items) == 0 }

// Untested reports whether no answer was held out for a test.
func (a *Answers) Untested() bool { return len(a.Predictions) == 0 }

func wasScored(p sciedbert.Prediction) bool { return p.Model.Prediction != "" }

// findItems lists the items that have test answers, and returns every item by its name.
func (a *Answers) findItems() map[string]*sciedbert.Item {
	byName := map[string]*sciedbert.Item{}
	for _, item := range a.Overview.Items {
		byName[item.Name] = &item
	}
	tested := map[string]bool{}
	var unseen []sciedbert.Item
	for _, p := range lists.Filter(a.Predictions, wasScored) {
		name := p.Model.Item
		tested[name] = true
		if _, known := byName[name]; known {
			continue
		}
		// It is a new question, or one that only a later fold learned from.
		item := *cmp.Or(a.Overview.NewItem, &a.Overview.Items[0])
		item.Name = name
		byName[name] = &item
		unseen = append(unseen, item)
	}
	a.items = lists.Filter(a.Overview.Items, func(item sciedbert.Item) bool { return tested[item.Name] })
	a.untestedItems = len(a.Overview.Items) - len(a.items)
	a.items = append(a.items, unseen...)
	return byName
}

func (a *Answers) makeCases(items map[string]*sciedbert.Item) {
	type place struct{ item, fold string }
	cells := map[place]int{}
	numbers := newNumbering(a.Overview.Items)
	for _, p := range a.Predictions {
		if !wasScored(p) {
			continue
		}
		at := place{p.Model.Item, p.Fold}
		if _, known := cells[at]; !known {
			cells[at] = len(cells)
		}
		c := answerCase{
			Prediction: p,
			cell:       cells[at],
			unit:       a.unitOf(p),
			item:       items[p.Model.Item],
			human:      numbers.of(p.Answer.Score),
			scores: map[Method]float64{
				SecondRater: numbers.of(p.Answer.SecondScore),
				Previous:    numbers.of(p.Methods[string(Previous)]),
			},
		}
		for _, method := range AnswerMethods {
			c.scores[method] = numbers.of(p.Methods[string(method)])
		}
		c.exact = c.agrees(Model)
		a.cases = append(a.cases, c)
	}
}

// agrees reports whether a method gave the first rater's score.
func (c answerCase) agrees(method Method) bool {
	if c.scores[method] == c.human {
		return true
	}
	return Level(*c.item, c.Answer.Score) == Level(*c.item, c.Methods[string(method)])
}

// unitOf names what a prediction shares its luck with, so that a bootstrap draws them together. That is whatever the
// split holds out together. An answer's criteria always are.
func (a *Answers) unitOf(p sciedbert.Prediction) string {
	question := answers.QuestionName(p.Answer.Item, p.Answer.Criterion)
	switch by := a.Config.Split.By; {
	case by == sciedbert.SplitByStudent && p.Answer.Student != "" && !p.Model.Reasons.Has(score.ReasonNewItem):
		return strconv.Quote(p.Answer.Student)
	case by == sciedbert.SplitByItem, p.Model.Reasons.Has(score.ReasonNewItem):
		return strconv.Quote(question)
	}
	return fmt.Sprintf("%q %q", question, answers.NormalizeText(p.Answer.Text))
}

// Revise changes the model's score of each test answer, once its questions have been held. It may only flag them.
func (a *Answers) Revise(flag func(*sciedbert.Score)) {
	for i := range a.Predictions {
		flag(&a.Predictions[i].Model)
	}
	for i := range a.cases {
		flag(&a.cases[i].Model)
	}
}

// numbering turns scores into numbers. A label gets its place among the labels that have been met.
type numbering struct{ labels []string }

func newNumbering(items []sciedbert.Item) *numbering {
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
func Level(item sciedbert.Item, score string) string {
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
	for _, p := range a.Predictions {
		fields := []string{p.Fold, p.Answer.ID, p.Answer.Item, p.Answer.Text, p.Answer.Score}
		cases = append(cases, fmt.Sprintf("%q %t", fields, wasScored(p)))
	}
	return hashCases(cases)
}

func (a *Answers) ValidationError() float64 { return -a.validation }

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
