package evidence

import (
	"github.com/edscore-go/edscore/evaluate/heldout"
	"github.com/edscore-go/edscore/internal/eval/metrics"
	"github.com/edscore-go/edscore/internal/eval/stats"
	"github.com/edscore-go/edscore/internal/lists"
)

func (l *Logs) AgainstBaselines() []Difference {
	if len(l.Outcomes) == 0 {
		return nil
	}
	o := l.Outcomes[0]
	var differences []Difference
	for _, baseline := range o.baselines() {
		differences = append(differences, o.against(Model, baseline))
	}
	return differences
}

func (l *Logs) AgainstModel(other *Logs) Difference {
	o := l.Outcomes[0]
	return newDifference("", o.Metric(), o.errorGap(Model, other.Outcomes[0], Model))
}

// against compares one of the outcome's methods with one of its baselines.
func (o *Outcome) against(method, baseline Method) Difference {
	return newDifference(baseline, o.Metric(), o.errorGap(method, o, baseline))
}

// errorGap is a method's error less that of a method of another outcome, on the cases that both predicted. Students
// are the unit of the bootstrap. Each fold weighs the same, as in the error itself.
func (o *Outcome) errorGap(method Method, other *Outcome, otherMethod Method) Estimate {
	ourError := o.errorOf(method)
	theirError := other.errorOf(otherMethod)
	theirs := lists.GroupBy(other.Cases, o.caseOf) // which has a prediction from each repeat
	foldWeights := o.foldWeights()

	var students []string
	var gaps, weights []float64
	for i, p := range o.Cases {
		same := theirs[o.caseOf(p)]
		if len(same) == 0 {
			continue
		}
		students = append(students, p.Unit)
		gaps = append(gaps, ourError(p)-theirError.mean(same))
		weights = append(weights, foldWeights[i])
	}
	mean := weightedMean(gaps, weights)
	return Estimate{Value: mean(stats.Indexes(len(gaps))), Interval: metrics.Bootstrap(students, o.Seed, mean)}
}

// foldWeights returns a weight for each case, by which each fold weighs the same.
func (o *Outcome) foldWeights() []float64 {
	folds := lists.GroupBy(o.Cases, foldOf)
	return lists.Map(o.Cases, func(c heldout.Case) float64 { return 1 / float64(len(folds[c.Fold])) })
}
