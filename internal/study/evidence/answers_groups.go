package evidence

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/edscore-go/edscore/evaluate/heldout"
	"github.com/edscore-go/edscore/internal/eval/metrics"
	"github.com/edscore-go/edscore/internal/lists"
)

// DSMBar is the usual limit on the size of a group's DSM.
const DSMBar = 0.1

// AnswerGroup is how the model treats one group's answers.
type AnswerGroup struct {
	Name  string
	Count int
	// Agreement is in the headline metric. DSM is the model's standardised score less the first rater's.
	Agreement, DSM float64

	answers *Answers
	rows    []int
}

// Groups returns the groups in order of their names. An answer is in one group of each column of groups.
// It leaves out any group that is too small.
func (a *Answers) Groups() []AnswerGroup {
	members := map[string][]int{}
	for i, c := range a.cases {
		for _, group := range c.Groups {
			members[group.String()] = append(members[group.String()], i)
		}
	}
	scores := a.scoresOf(Model)
	gaps := a.standardGaps()
	var groups []AnswerGroup
	for _, name := range slices.Sorted(maps.Keys(members)) {
		rows := members[name]
		if a.countPeople(rows) < leastGroup {
			continue
		}
		groups = append(groups, AnswerGroup{
			Name:      name,
			Count:     len(rows) / a.repeats,
			Agreement: a.agreement(rows, scores),
			DSM:       meanAt(gaps, rows),
			answers:   a,
			rows:      rows,
		})
	}
	return groups
}

// countPeople counts the students behind some rows, or where those are unknown the answers.
func (a *Answers) countPeople(rows []int) int {
	return len(lists.GroupBy(rows, func(i int) string {
		c := a.cases[i]
		return cmp.Or(c.Student, fmt.Sprintf("%q %q", c.ID, c.Text))
	}))
}

// biasedGroups returns the groups that have enough answers, a DSM beyond the bar, and one that clearly isn't zero
// when the number of groups is allowed for, by Bonferroni's correction.
func (a *Answers) biasedGroups() []AnswerGroup {
	const level = 0.05
	tested := lists.Filter(a.Groups(), func(g AnswerGroup) bool { return g.Count >= metrics.LeastForBias })
	spread := stat.StdDev(slices.DeleteFunc(a.standardGaps(), math.IsNaN), nil)
	return lists.Filter(tested, func(g AnswerGroup) bool {
		if !g.BeyondBar() {
			return false
		}
		dsm := g.EstimateDSM()
		if dsm.Clusters < 2 {
			return false
		}
		// A small group that happens to have few errors would otherwise seem to be measured exactly.
		leastError := spread / math.Sqrt(float64(g.Count))
		standardError := max(leastError, (dsm.High-dsm.Low)/(2*dsm.Critical()))
		critical := distuv.StudentsT{Sigma: 1, Nu: dsm.Freedom()}.Quantile(1 - level/2/float64(len(tested)))
		return math.Abs(g.DSM) > critical*standardError
	})
}

// BeyondBar reports whether the group's DSM is defined and too large.
func (g AnswerGroup) BeyondBar() bool { return math.Abs(g.DSM) > DSMBar }

// EstimateAgreement gives the group's agreement an interval.
func (g AnswerGroup) EstimateAgreement() Estimate {
	scores := g.answers.scoresOf(Model)
	estimate := g.answers.estimate(g.rows, func(rows []int) float64 { return g.answers.agreement(rows, scores) })
	lowest := 0.0
	if g.answers.Metric == QWK {
		lowest = -1
	}
	estimate.Interval = estimate.Within(lowest, 1)
	return estimate
}

// EstimateDSM gives the group's DSM an interval.
func (g AnswerGroup) EstimateDSM() Estimate {
	gaps := g.answers.standardGaps()
	return g.answers.estimate(g.rows, func(rows []int) float64 { return meanAt(gaps, rows) })
}

// meanAt averages the values in some rows, leaving out NaN.
func meanAt(values []float64, rows []int) float64 {
	defined := lists.Filter(rows, func(i int) bool { return !math.IsNaN(values[i]) })
	return meanOf(defined, func(i int) float64 { return values[i] })
}

// standardGaps returns z(model) − z(human) for each case, standardised within its item. It is NaN where the scores
// have no order or no spread.
func (a *Answers) standardGaps() []float64 {
	gaps := slices.Repeat([]float64{math.NaN()}, len(a.cases))
	rowsByItem := a.rowsByItem()
	for _, item := range a.items {
		if item.Kind == heldout.Labels {
			continue
		}
		rows := rowsByItem[item.Name]
		var human, model []float64
		for _, i := range rows {
			human = append(human, a.cases[i].human)
			model = append(model, a.cases[i].scores[Model])
		}
		humanMean, humanDeviation := stat.MeanStdDev(human, nil)
		modelMean, modelDeviation := stat.MeanStdDev(model, nil)
		for k, i := range rows {
			gaps[i] = (model[k]-modelMean)/modelDeviation - (human[k]-humanMean)/humanDeviation
		}
	}
	return gaps
}
