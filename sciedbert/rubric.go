package sciedbert

import (
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/edscore-go/edscore/internal/answers"
)

// checkRubrics refuses criteria that have no total.
func (d Data) checkRubrics(c Config) error {
	hasCriteria := map[string]bool{}
	for _, a := range slices.Concat(d.Train, d.Test) {
		isRubric := a.Criterion != ""
		earlier, seen := hasCriteria[question(a)]
		hasCriteria[question(a)] = isRubric
		_, isNumber := number(a.Score)
		switch {
		case seen && earlier != isRubric:
			return fmt.Errorf("%s has scores with a criterion and without one; give it one or the other", &item{Name: question(a)})
		case isRubric && !isNumber:
			return fmt.Errorf("%s has the score %q; the criteria of a rubric are added up, so they need numbers", &item{Name: a.Item}, a.Score)
		case isRubric && c.pooled():
			return errors.New("split.by: items that have several criteria can't be held out whole; split by answer or by student")
		}
	}
	return nil
}

// perCriterion divides the share of reviews among the criteria of a rubric, since any of them sends the whole answer.
func (r Review) perCriterion(m *model) Review {
	questions := map[string]bool{}
	for _, it := range m.Items {
		questions[it.QuestionName()] = true
	}
	r.Share = 1 - math.Pow(1-r.Share, float64(len(questions))/float64(len(m.Items)))
	return r
}

// measureTotals adds the agreements on each rubric's total, over the answers that have a score for every criterion.
func (r *Result) measureTotals(m *model, fold string, predictions []Prediction) error {
	totals := map[string][]Prediction{}
	for i, p := range predictions {
		name := question(p.Answer)
		rubric := m.Rubric(name)
		if p.Answer.Criterion == "" || len(rubric) == 0 || i+len(rubric) > len(predictions) {
			continue
		}
		if row := predictions[i : i+len(rubric)]; isWholeRow(row, rubric) {
			totals[name] = append(totals[name], addUp(row))
		}
	}
	for _, name := range slices.SortedFunc(maps.Keys(totals), compareNames) {
		it := &item{Name: criterionName(name, "total"), Scale: answers.TotalScale(m.Rubric(name))}
		agreements, err := agreeAll(it, fold, totals[name])
		if err != nil {
			return err
		}
		r.Totals = append(r.Totals, agreements...)
	}
	return nil
}

func isWholeRow(row []Prediction, rubric []*item) bool {
	return slices.EqualFunc(row, rubric, func(p Prediction, it *item) bool {
		return p.Answer.Item == it.Name && p.Answer.ID == row[0].Answer.ID && p.Answer.Text == row[0].Answer.Text
	})
}

// addUp totals each rater's and each method's scores. A total that lacks a part is empty.
func addUp(row []Prediction) Prediction {
	sum := func(of func(Prediction) string) string {
		total := 0.0
		for _, p := range row {
			x, ok := number(of(p))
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
	for method := range row[0].Methods {
		total.Methods[method] = sum(func(p Prediction) string { return p.Methods[method] })
	}
	return total
}
