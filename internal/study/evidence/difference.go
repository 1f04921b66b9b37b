package evidence

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/edscore-go/edscore/internal/eval/metrics"
	"github.com/edscore-go/edscore/internal/eval/stats"
	"github.com/edscore-go/edscore/internal/lists"
)

// significance is the chance of a false finding that a family of comparisons is allowed in all.
const significance = 0.05

// Estimate is a figure with its 95% interval from a bootstrap.
type Estimate struct {
	Value float64
	metrics.Interval
}

// standardError is read from the side of the interval that faces zero.
func (e Estimate) standardError() float64 {
	margin := e.Value - e.Low
	if e.Value < 0 {
		margin = e.High - e.Value
	}
	return max(margin, 0) / e.Critical()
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
	// seeds is how much of the difference may be the luck of training, which the interval doesn't see.
	seeds seedNoise
}

// seedNoise is the variance that the choice of seeds adds to a figure. The zero value is none.
type seedNoise struct {
	variance float64
	// roughness is the denominator of the Welch–Satterthwaite equation: the fewer the repeats, the larger it is.
	roughness float64
}

// seedNoiseOf is that of a sum or a difference of arms' headline figures. It can't be measured with one repeat.
func seedNoiseOf(arms ...*Arm) seedNoise {
	var noise seedNoise
	for _, a := range arms {
		if a.Repeats > 1 {
			variance := a.Deviation * a.Deviation / float64(a.Repeats)
			noise.variance += variance
			noise.roughness += variance * variance / float64(a.Repeats-1)
		}
	}
	return noise
}

// P is the two-sided p-value of the hypothesis that the true difference is zero.
//
// It is from Welch's t-test, in which the variance is the bootstrap's and the seeds' together. A bootstrap's own tail
// is too coarse for the small values that many comparisons need. Without repeats, P is below 0.05 just when the
// interval leaves out zero.
func (d Difference) P() float64 {
	standardError := d.standardError()
	ofCases := standardError * standardError
	variance := ofCases + d.seeds.variance
	if d.Value == 0 || math.IsNaN(variance) {
		return 1
	}
	t := math.Abs(d.Value) / math.Sqrt(variance)
	const asGoodAsNormal = 1e5
	roughness := ofCases*ofCases/d.Freedom() + d.seeds.roughness
	if freedom := variance * variance / roughness; freedom < asGoodAsNormal {
		return 2 * distuv.StudentsT{Sigma: 1, Nu: freedom}.Survival(t)
	}
	return 2 * distuv.UnitNormal.Survival(t)
}

// newDifference returns a comparison that is alone in its family.
func newDifference(baseline Method, metric Metric, estimate Estimate) Difference {
	d := Difference{Baseline: baseline, Metric: metric, Estimate: estimate}
	d.CorrectedP = d.P()
	return d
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

// CautiousStanding is the one that the report goes by. The correction can take away a win over a baseline, but never a
// loss to one.
func (d Difference) CautiousStanding() Standing {
	if d.OtherArm == "" && d.Standing() == Worse {
		return Worse
	}
	return d.CorrectedStanding()
}

// reversed returns a comparison of two arms as the other arm sees it.
func (d Difference) reversed() Difference {
	d.Arm, d.OtherArm = d.OtherArm, d.Arm
	d.Value = -d.Value
	d.Low, d.High = -d.High, -d.Low
	return d
}

// against returns the comparison with a baseline from among a study's differences, so that its correction counts. If
// they lack it, compare makes it.
func against(differences []Difference, baseline Method, compare func(baseline Method) Difference) Difference {
	i := slices.IndexFunc(differences, func(d Difference) bool { return d.Baseline == baseline })
	if i < 0 {
		return compare(baseline)
	}
	return differences[i]
}

// correct sets each CorrectedP. The pairs of arms are one family, and the arms' comparisons with a baseline another.
func correct(differences []Difference) {
	families := lists.GroupBy(stats.Indexes(len(differences)), func(i int) Method { return differences[i].Baseline })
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
