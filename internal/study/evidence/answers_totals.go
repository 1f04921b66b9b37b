package evidence

import (
	"math"
	"slices"

	"github.com/edscore-go/edscore/evaluate/heldout"
	"github.com/edscore-go/edscore/internal/eval/metrics"
	"github.com/edscore-go/edscore/internal/lists"
	"github.com/edscore-go/edscore/internal/method"
)

// measureTotals finds the agreements on each rubric's total, over the answers that have a score for every criterion.
func (a *Answers) measureTotals() error {
	criteria := lists.Filter(a.Targets, func(t heldout.Target) bool { return t.Criterion != "" })
	rubrics := lists.GroupBy(criteria, func(t heldout.Target) string { return t.Question })
	type place struct{ question, fold string }
	var places []place
	totals := map[place][]heldout.Case{}
	for i, c := range a.cases {
		rubric := rubrics[c.item.Question]
		if c.item.Criterion == "" || i+len(rubric) > len(a.cases) || !isWholeAnswer(a.cases[i:i+len(rubric)], rubric) {
			continue
		}
		at := place{c.item.Question, c.Fold}
		if totals[at] == nil {
			places = append(places, at)
		}
		totals[at] = append(totals[at], addUp(a.cases[i:i+len(rubric)]))
	}
	for _, at := range places {
		// The levels serve only to find the step, which is the one that the criteria have in common.
		total := heldout.Target{Name: metrics.CriterionName(at.question, "total"), Kind: heldout.Levels}
		for _, criterion := range rubrics[at.question] {
			total.Levels = append(total.Levels, criterion.Levels...)
		}
		agreements, err := a.agreeAll(total, totals[at])
		if err != nil {
			return err
		}
		a.Totals = append(a.Totals, agreements...)
	}
	return nil
}

// isWholeAnswer reports whether some cases are those of one answer, for each criterion of a rubric in turn.
func isWholeAnswer(cases []answerCase, rubric []heldout.Target) bool {
	return slices.EqualFunc(cases, rubric, func(c answerCase, criterion heldout.Target) bool {
		return c.Target == criterion.Name && c.ID == cases[0].ID && c.Text == cases[0].Text
	})
}

// addUp totals each rater's and each method's scores. A total that lacks a part is empty.
func addUp(criteria []answerCase) heldout.Case {
	sum := func(labelOf func(answerCase) heldout.Label) heldout.Label {
		total := 0.0
		for _, c := range criteria {
			total += numberOf(labelOf(c).Level)
		}
		if math.IsNaN(total) {
			return heldout.Label{}
		}
		return heldout.Label{Level: method.FormatScore(total)}
	}
	total := heldout.Case{
		Fold:   criteria[0].Fold,
		Truth:  sum(func(c answerCase) heldout.Label { return c.Truth }),
		Second: sum(func(c answerCase) heldout.Label { return c.Second }),
		By:     map[string]heldout.Prediction{},
	}
	for name := range criteria[0].By {
		total.By[name] = heldout.Prediction{Label: sum(func(c answerCase) heldout.Label { return c.By[name].Label })}
	}
	return total
}
