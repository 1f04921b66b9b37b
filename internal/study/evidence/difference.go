package evidence

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/edscore-go/edscore/internal/eval/stats"
)

// significance is the chance of a false finding that a 95% interval allows, and that a family of comparisons is
// allowed in all.
const significance = 0.05

// Estimate is a figure with its 95% interval from a bootstrap.
type Estimate struct{ Value, Low, High float64 }

// P is the two-sided p-value of the hypothesis that the true figure is zero.
//
// It is read from the interval as if the estimate were normally distributed, since a bootstrap's own tail is too
// coarse for the small values that many comparisons need. The standard error comes from the side of the interval that
// faces zero, so P is below 0.05 just when the interval leaves out zero.
func (e Estimate) P() float64 {
	margin := e.Value - e.Low
	if e.Value < 0 {
		margin = e.High - e.Value
	}
	if e.Value == 0 || math.IsNaN(margin) {
		return 1
	}
	standardError := max(margin, 0) / distuv.UnitNormal.Quantile(1-significance/2)
	return 2 * distuv.UnitNormal.Survival(math.Abs(e.Value)/standardError)
}

// Standing is how one method does beside another, under its name in differences.csv.
type Standing string

// The standings.
const (
	Better Standing = "better"
	Tie    Standing = "tie"
	Worse  Standing = "worse"
)

// Difference is a paired comparison: an arm's model's figure, less that of a baseline or of another arm's model.
type Difference struct {
	Arm string
	// Either Baseline or OtherArm is set.
	Baseline Method
	OtherArm string
	Metric   Metric
	Estimate
	// CorrectedP is the p-value after Holm's correction for the other comparisons of its family.
	CorrectedP float64
}

// newDifference returns a comparison that is alone in its family.
func newDifference(baseline Method, metric Metric, estimate Estimate) Difference {
	return Difference{Baseline: baseline, Metric: metric, Estimate: estimate, CorrectedP: estimate.P()}
}

// Standing is a tie unless the 95% interval is wholly on one side of zero.
func (d Difference) Standing() Standing {
	lower := d.High < 0
	higher := d.Low > 0
	switch {
	case !lower && !higher:
		return Tie
	case lower == d.Metric.LowerIsBetter():
		return Better
	}
	return Worse
}

// CorrectedStanding is also a tie if the difference doesn't survive the correction for the number of comparisons.
func (d Difference) CorrectedStanding() Standing {
	if d.CorrectedP > significance {
		return Tie
	}
	return d.Standing()
}

// cautiousStanding is the one that a verdict goes by. The correction can take a win away, but never a loss.
func (d Difference) cautiousStanding() Standing {
	if d.Standing() == Worse {
		return Worse
	}
	return d.CorrectedStanding()
}

// reversed returns a comparison of two arms as the other arm sees it.
func (d Difference) reversed() Difference {
	d.Arm, d.OtherArm = d.OtherArm, d.Arm
	d.Estimate = Estimate{Value: -d.Value, Low: -d.High, High: -d.Low}
	return d
}

// against finds the comparison with a baseline.
func against(differences []Difference, baseline Method) (Difference, bool) {
	i := slices.IndexFunc(differences, func(d Difference) bool { return d.Baseline == baseline })
	if i < 0 {
		return Difference{}, false
	}
	return differences[i], true
}

// correct sets each CorrectedP. The pairs of arms are one family, and the arms' comparisons with a baseline another.
func correct(differences []Difference) {
	families := groupBy(stats.Indexes(len(differences)), func(i int) Method { return differences[i].Baseline })
	for _, family := range families {
		var pValues []float64
		for _, i := range family {
			pValues = append(pValues, differences[i].P())
		}
		for k, corrected := range holm(pValues) {
			differences[family[k]].CorrectedP = corrected
		}
	}
}

// holm adjusts p-values by Holm's step-down method. Among those that are then at most 0.05, the chance of any false
// finding is at most 5%, however the comparisons depend on each other.
func holm(pValues []float64) []float64 {
	order := stats.Indexes(len(pValues))
	slices.SortFunc(order, func(i, j int) int { return cmp.Compare(pValues[i], pValues[j]) })
	adjusted := make([]float64, len(pValues))
	highest := 0.0
	for rank, i := range order {
		remaining := float64(len(pValues) - rank)
		highest = max(highest, min(1, remaining*pValues[i]))
		adjusted[i] = highest
	}
	return adjusted
}
