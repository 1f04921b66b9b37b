package sciedbert

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/optimize"

	"github.com/edscore-go/edscore/internal/answers"
	"github.com/edscore-go/edscore/internal/eval/metrics"
	"github.com/edscore-go/edscore/internal/eval/stats"
)

const (
	// priorStrength pulls fitted weights towards their prior, about as hard as 50 answers would.
	priorStrength = 15
	// minForOwnFit is the number of validation answers from which an item gets a decision of its own.
	minForOwnFit = 30
	// crossFitParts is the number of parts of the validation answers, each of which is predicted from the others.
	crossFitParts = 4
)

// rated is a validation answer's evidence, with the level that a human gave it.
type rated struct {
	answers.Evidence
	human int
	// part is its part in cross-fitting.
	part int
}

// ratedByItem has the validation answers to each item.
type ratedByItem = map[*answers.Item][]rated

// decisionsByItem has a decision for each item.
type decisionsByItem = map[*answers.Item]answers.Decision

// calibrator fits decisions to the validation answers of each item.
type calibrator struct {
	items []*answers.Item
	rated ratedByItem
	// scores describes each item's human scores.
	scores map[*answers.Item]spread
	// unscored has the evidence on answers that have no human score.
	unscored map[*answers.Item][]answers.Evidence
	review   Review
	// ordinal is set to predict for the highest QWK on the scales that have an order.
	ordinal bool
}

// fit returns each item's decision, and the mean over items of its agreement with the humans.
// The thresholds for review and the agreement come from cross-fitting.
func (c calibrator) fit(prior answers.Weights) (decisions decisionsByItem, agreement float64) {
	heldOut := c.crossFit(prior)
	var all []scorePair
	var agreements []float64
	for _, it := range c.items {
		all = append(all, heldOut[it]...)
		if x := agreementOf(it, heldOut[it]); !math.IsNaN(x) {
			agreements = append(agreements, x)
		}
	}
	decisions = c.weigh(c.rated, prior)
	commonThreshold := c.review.threshold(all)
	for it, d := range decisions {
		d.Threshold = commonThreshold
		if len(c.rated[it]) >= minForOwnFit {
			d.Threshold = c.review.threshold(heldOut[it])
		}
		decisions[it] = d
	}
	return decisions, floats.Sum(agreements) / float64(max(1, len(agreements)))
}

// crossFit predicts each validation answer by a decision that was fitted without it.
func (c calibrator) crossFit(prior answers.Weights) map[*answers.Item][]scorePair {
	heldOut := map[*answers.Item][]scorePair{}
	for part := range crossFitParts {
		others := ratedByItem{}
		for it, all := range c.rated {
			others[it] = without(all, func(a rated) bool { return a.part == part })
		}
		for it, d := range c.weigh(others, prior) {
			own := without(c.rated[it], func(a rated) bool { return a.part != part })
			heldOut[it] = append(heldOut[it], decideAll(it, d, own)...)
		}
	}
	return heldOut
}

// weigh fits decisions without thresholds. Weights are fitted to all items together, from a prior,
// and then from those to each item that has enough answers.
func (c calibrator) weigh(validation ratedByItem, prior answers.Weights) decisionsByItem {
	var all []rated
	for _, it := range c.items {
		all = append(all, validation[it]...)
	}
	common := fitWeights(all, prior)
	decisions := decisionsByItem{}
	for _, it := range c.items {
		d := answers.Decision{Weights: common}
		if len(validation[it]) >= minForOwnFit {
			d.Weights = fitWeights(validation[it], common)
		}
		if c.ordinal && it.Ordered() {
			d.Mean = c.scores[it].mean
			d.Slope = 1
			d.MinOdds = minOdds
		}
		decisions[it] = d
	}
	c.fitSlopes(decisions, validation)
	return decisions
}

// fitWeights maximises the likelihood of the human scores, which blends and calibrates at once.
// No weight is negative, and a part whose prior is zero is left out.
func fitWeights(validation []rated, prior answers.Weights) answers.Weights {
	weightsAt := func(x []float64) (w answers.Weights) {
		for i := range w {
			if prior[i] > 0 {
				w[i] = math.Abs(x[i])
			}
		}
		return w
	}
	loss := func(x []float64) float64 {
		w := weightsAt(x)
		distance := floats.Distance(w[:], prior[:], 2)
		total := priorStrength * distance * distance
		for _, a := range validation {
			total -= math.Log(max(a.Probabilities(w)[a.human], 1e-12))
		}
		return total
	}
	loss(prior[:]) // Whatever panics does so here, and not on one of the optimiser's goroutines.
	settings := &optimize.Settings{Converger: &optimize.FunctionConverge{Absolute: 1e-6, Iterations: 15}}
	start := slices.Clone(prior[:])
	result, err := optimize.Minimize(optimize.Problem{Func: loss}, start, settings, &optimize.NelderMead{})
	if err != nil {
		return prior
	}
	return weightsAt(result.X)
}

// scorePair is a predicted score beside the human's.
type scorePair struct {
	predicted, human float64
	confidence       float64
	// right is set if the two are of the same level.
	right bool
}

// decideAll applies a decision to some validation answers.
func decideAll(it *answers.Item, d answers.Decision, validation []rated) (pairs []scorePair) {
	for _, a := range validation {
		choice := d.Choose(it.Scale, a.Evidence)
		pairs = append(pairs, scorePair{
			predicted:  choice.Value,
			human:      it.Value(a.human),
			confidence: choice.P[choice.Level],
			right:      choice.Level == a.human,
		})
	}
	return pairs
}

// agreementOf returns the QWK of some predictions on a scale that has an order, and otherwise their accuracy.
func agreementOf(it *answers.Item, pairs []scorePair) float64 {
	var human, predicted []float64
	right := 0.0
	for _, pair := range pairs {
		human = append(human, pair.human)
		predicted = append(predicted, pair.predicted)
		right += stats.Indicator(pair.right)
	}
	if it.Ordered() {
		return metrics.QWK(human, predicted)
	}
	return right / float64(len(pairs))
}
