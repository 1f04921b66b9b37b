package sciedbert

import (
	"maps"
	"slices"

	"github.com/edscore-go/edscore/internal/answers"
	"github.com/edscore-go/edscore/internal/eval/metrics"
)

// measureTotals adds the agreements on each rubric's total, over the answers that have a score for every criterion.
func (r *Result) measureTotals(m *answers.Model, fold string, predictions []Prediction) error {
	totals := map[string][]Prediction{}
	for i, p := range predictions {
		question := p.Answer.question()
		rubric := m.Rubric(question)
		if p.Answer.Criterion == "" || len(rubric) == 0 || i+len(rubric) > len(predictions) {
			continue
		}
		if criteria := predictions[i : i+len(rubric)]; isWholeAnswer(criteria, rubric) {
			totals[question] = append(totals[question], addUp(criteria))
		}
	}
	for _, question := range slices.SortedFunc(maps.Keys(totals), compareNames) {
		it := &answers.Item{
			Name:  metrics.CriterionName(question, "total"),
			Scale: answers.TotalScale(m.Rubric(question)),
		}
		agreements, err := agreeAll(it, fold, totals[question])
		if err != nil {
			return err
		}
		r.Totals = append(r.Totals, agreements...)
	}
	return nil
}

// isWholeAnswer reports whether some predictions are those of one answer, for each criterion of a rubric in turn.
func isWholeAnswer(criteria []Prediction, rubric []*answers.Item) bool {
	first := criteria[0].Answer
	return slices.EqualFunc(criteria, rubric, func(p Prediction, it *answers.Item) bool {
		return p.Answer.Item == it.Name && p.Answer.ID == first.ID && p.Answer.Text == first.Text
	})
}

// addUp totals each rater's and each method's scores. A total that lacks a part is empty.
func addUp(criteria []Prediction) Prediction {
	sum := func(scoreOf func(Prediction) string) string {
		total := 0.0
		for _, p := range criteria {
			x, ok := answers.ParseScore(scoreOf(p))
			if !ok {
				return ""
			}
			total += x
		}
		return answers.FormatScore(total)
	}
	total := Prediction{Methods: map[string]string{}}
	total.Answer.Score = sum(func(p Prediction) string { return p.Answer.Score })
	total.Answer.SecondScore = sum(func(p Prediction) string { return p.Answer.SecondScore })
	for method := range criteria[0].Methods {
		total.Methods[method] = sum(func(p Prediction) string { return p.Methods[method] })
	}
	return total
}
