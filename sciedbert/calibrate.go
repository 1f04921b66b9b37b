package sciedbert

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/optimize"
	"gonum.org/v1/gonum/stat"

	"github.com/edscore-go/edscore/internal/answers"
	"github.com/edscore-go/edscore/internal/eval/metrics"
)

const (
	// priorStrength pulls fitted weights towards their prior, about as hard as 50 answers would.
	priorStrength = 15
	// ownFit is the number of validation answers from which an item gets a rule and thresholds of its own.
	ownFit      = 30
	mostStretch = 1.4
	// unfamiliarShare of the validation answers that earned credit fall below an item's bar for wording.
	unfamiliarShare = 0.02
)

// rated is a validation answer's evidence, with the level that a human gave it.
type rated struct {
	answers.Evidence
	human int
}

// calibrator fits decisions to the validation answers of each item.
type calibrator struct {
	items  []*item
	rated  map[*item][]rated
	means  map[*item]float64
	review Review
	// ordinal is set to predict for QWK on the scales that have an order.
	ordinal bool
}

// fit returns each item's decision. Weights are fitted to all items together, from
// a prior, and then to each item, from those. A prior of zero for the n-grams leaves them out.
func (c calibrator) fit(prior [2]float64) map[*item]decision {
	var all []rated
	for _, it := range c.items {
		all = append(all, c.rated[it]...)
	}
	common, decisions := fitWeights(all, prior), map[*item]decision{}
	var pooled []outcome
	for _, it := range c.items {
		d := decision{Weights: fitWeights(c.rated[it], common)}
		if c.ordinal && it.Ordered() {
			d.Mean, d.Stretch = c.means[it], 1
			d.Stretch = fitStretch(it, d, c.rated[it])
		}
		decisions[it], pooled = d, append(pooled, outcomes(it, d, c.rated[it])...)
	}
	threshold := c.review.threshold(pooled)
	for it, d := range decisions {
		if d.Threshold = threshold; len(c.rated[it]) >= ownFit {
			d.Threshold, d.Familiar = c.review.threshold(outcomes(it, d, c.rated[it])), fitFamiliar(it, c.rated[it])
		}
		decisions[it] = d
	}
	return decisions
}

// fitWeights maximises the likelihood of the human scores, which blends and calibrates at once.
func fitWeights(answers []rated, prior [2]float64) [2]float64 {
	weights := func(x []float64) [2]float64 {
		if prior[1] == 0 {
			return [2]float64{math.Abs(x[0]), 0}
		}
		return [2]float64{math.Abs(x[0]), math.Abs(x[1])}
	}
	cost := func(x []float64) float64 {
		w := weights(x)
		network, ngrams := w[0]-prior[0], w[1]-prior[1]
		total := priorStrength * (network*network + ngrams*ngrams)
		for _, a := range answers {
			total -= math.Log(max(a.Probabilities(w)[a.human], 1e-12))
		}
		return total
	}
	settings := &optimize.Settings{Converger: &optimize.FunctionConverge{Absolute: 1e-6, Iterations: 15}}
	result, err := optimize.Minimize(optimize.Problem{Func: cost}, slices.Clone(prior[:]), settings, &optimize.NelderMead{})
	if err != nil {
		return prior
	}
	return weights(result.X)
}

// fitStretch returns 1/κ. With calibrated probabilities, the rule that reaches the highest QWK, κ, moves
// each expected score that many times as far from the mean. So one number is fitted, not a cut for each level.
func fitStretch(it *item, d decision, answers []rated) float64 {
	if kappa := agreementOf(it, d, answers); len(answers) >= ownFit && kappa > 0 {
		return min(1/kappa, mostStretch)
	}
	return 1
}

// agreementOf returns a decision's QWK on a scale that has an order, and else its accuracy.
func agreementOf(it *item, d decision, answers []rated) float64 {
	var human, machine []float64
	right := 0.0
	for _, a := range answers {
		level, _ := d.Choose(it.Scale, a.Evidence)
		if human, machine = append(human, it.Value(a.human)), append(machine, it.Value(level)); level == a.human {
			right++
		}
	}
	if it.Ordered() {
		return metrics.QWK(human, machine)
	}
	return right / float64(len(answers))
}

func fitFamiliar(it *item, answers []rated) float64 {
	var shares []float64
	for _, a := range answers {
		if !it.Ordered() || a.human > 0 {
			shares = append(shares, a.Familiarity)
		}
	}
	if slices.Sort(shares); len(shares) < leastValidation {
		return 0
	}
	return stat.Quantile(unfamiliarShare, stat.Empirical, shares, nil)
}

// outcome says whether a prediction was right.
type outcome struct {
	confidence float64
	right      bool
}

func outcomes(it *item, d decision, answers []rated) (list []outcome) {
	for _, a := range answers {
		level, p := d.Choose(it.Scale, a.Evidence)
		list = append(list, outcome{p[level], level == a.human})
	}
	return list
}

// threshold returns the lowest confidence that is not reviewed. Without outcomes, everything is.
func (r Review) threshold(list []outcome) float64 {
	slices.SortStableFunc(list, func(a, b outcome) int { return cmp.Compare(b.confidence, a.confidence) })
	kept := int(math.Round((1 - r.Share) * float64(len(list))))
	if r.Agreement > 0 {
		right := 0.0
		kept = 0
		for i, o := range list {
			if o.right {
				right++
			}
			if right >= r.Agreement*float64(i+1) {
				kept = i + 1
			}
		}
	}
	switch kept {
	case 0:
		return math.Nextafter(1, 2)
	case len(list):
		return 0
	}
	return list[kept-1].confidence
}
