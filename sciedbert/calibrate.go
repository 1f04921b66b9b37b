package sciedbert

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/edscore-go/edscore/internal/answers"
	"github.com/edscore-go/edscore/internal/lists"
	"github.com/edscore-go/edscore/internal/method"
)

const (
	// minForOwnFit is the number of validation answers from which an item gets a decision of its own.
	minForOwnFit = 30
	// crossFitParts is the number of parts of the validation answers, each of which is predicted from the others.
	crossFitParts = 4
)

// rated is what the methods said of a validation answer.
type rated struct {
	method.Trial[[]float64]
	// part is its part in cross-fitting, from 1.
	part int
}

// decision is an [answers.Decision] before its weights are given to methods.
type decision struct {
	weights []float64
	method.Stretch
	threshold float64
}

func (d decision) of(members answers.Members) answers.Decision {
	return answers.Decision{
		Blend:     answers.Blend(members.Weighed(d.weights)),
		Stretch:   d.Stretch,
		Threshold: d.threshold,
	}
}

// expected returns the expected score on an ordered scale, before it is stretched.
func (d decision) expected(it *answers.Item, outputs [][]float64) float64 {
	return floats.Dot(it.Target().Blend(outputs, d.weights), it.Values)
}

// ratedByItem has the validation answers to each item.
type ratedByItem = map[*answers.Item][]rated

// decisionsByItem has a decision for each item.
type decisionsByItem = map[*answers.Item]decision

// calibrator fits decisions to the validation answers of each item.
type calibrator struct {
	items []*answers.Item
	rated ratedByItem
	// scores describes each item's human scores.
	scores map[*answers.Item]spread
	// unscored has what the methods said of answers that have no human score.
	unscored map[*answers.Item][][][]float64
	review   Review
	// ordinal is set to predict for the highest QWK on the scales that have an order.
	ordinal bool
}

// fit returns each item's decision, and the mean over items of its agreement with the humans.
// The thresholds for review and the agreement come from cross-fitting.
func (c calibrator) fit(prior []float64) (decisions decisionsByItem, agreement float64) {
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
		d.threshold = commonThreshold
		if len(c.rated[it]) >= minForOwnFit {
			d.threshold = c.review.threshold(heldOut[it])
		}
		decisions[it] = d
	}
	return decisions, floats.Sum(agreements) / float64(max(1, len(agreements)))
}

// crossFit predicts each validation answer by a decision that was fitted without it.
func (c calibrator) crossFit(prior []float64) map[*answers.Item][]scorePair {
	heldOut := map[*answers.Item][]scorePair{}
	for part := 1; part <= crossFitParts; part++ {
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
func (c calibrator) weigh(validation ratedByItem, prior []float64) decisionsByItem {
	var all []rated
	for _, it := range c.items {
		all = append(all, validation[it]...)
	}
	common := fitWeights(all, prior)
	decisions := decisionsByItem{}
	for _, it := range c.items {
		d := decision{weights: common}
		if len(validation[it]) >= minForOwnFit {
			d.weights = fitWeights(validation[it], common)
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
func fitWeights(validation []rated, prior []float64) []float64 {
	trials := lists.Map(validation, func(a rated) method.Trial[[]float64] { return a.Trial })
	return method.Weigh(method.Labels{}, trials, prior)
}

// scorePair is a predicted score beside the human's.
type scorePair struct {
	predicted, human float64
	confidence       float64
	// right is set if the two are of the same level.
	right bool
}

// decideAll applies a decision to some validation answers.
func decideAll(it *answers.Item, d decision, validation []rated) (pairs []scorePair) {
	for _, a := range validation {
		choice := it.Target().Choose(it.Target().Blend(a.Outputs, d.weights), d.Stretch)
		pairs = append(pairs, scorePair{
			predicted:  choice.Value,
			human:      it.Value(int(a.Label)),
			confidence: choice.P[choice.Level],
			right:      choice.Level == int(a.Label),
		})
	}
	return pairs
}

// agreementOf returns that of some predictions, as the item's target measures it.
func agreementOf(it *answers.Item, pairs []scorePair) float64 {
	human := lists.Map(pairs, func(pair scorePair) float64 { return pair.human })
	predicted := lists.Map(pairs, func(pair scorePair) float64 { return pair.predicted })
	return it.Target().Agreement(human, predicted)
}
