// Package calibrate turns an item's fitted methods into its decision: their weights, the stretch of its scores, and its
// threshold for review.
package calibrate

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/edscore-go/edscore/internal/answers"
	"github.com/edscore-go/edscore/internal/lists"
	"github.com/edscore-go/edscore/internal/method"
	"github.com/edscore-go/edscore/internal/seed"
)

const (
	// minForOwnFit is the number of trials from which an item gets a decision of its own.
	minForOwnFit = 30
	// crossFitParts is the number of parts of the trials, each of which is predicted from the others.
	crossFitParts = 4
)

// rated is what the methods said of a labelled answer that they hadn't learned from.
type rated = method.Trial[[]float64]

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

// ratedByItem has the trials of each item.
type ratedByItem = map[*answers.Item][]rated

// decisionsByItem has a decision for each item.
type decisionsByItem = map[*answers.Item]decision

// calibrator fits decisions to the trials of each item.
type calibrator struct {
	items []*answers.Item
	rated ratedByItem
	// members describes the methods, which are the same for every item.
	members answers.Members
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
		if len(heldOut[it]) >= minForOwnFit {
			d.threshold = c.review.threshold(heldOut[it])
		}
		decisions[it] = d
	}
	return decisions, floats.Sum(agreements) / float64(max(1, len(agreements)))
}

// crossFit predicts each trial that can test the blend by a decision that was fitted without it.
func (c calibrator) crossFit(prior []float64) map[*answers.Item][]scorePair {
	heldOut := map[*answers.Item][]scorePair{}
	for part := range crossFitParts {
		isOwn := func(a rated) bool { return int(crossFitParts*seed.Uniform(0, a.Unit)) == part }
		others := ratedByItem{}
		for it, all := range c.rated {
			others[it] = slices.DeleteFunc(slices.Clone(all), isOwn)
		}
		for it, d := range c.weigh(others, prior) {
			own := c.members.Usable(lists.Filter(c.rated[it], isOwn), prior)
			heldOut[it] = append(heldOut[it], decideAll(it, d, own)...)
		}
	}
	return heldOut
}

// weigh fits decisions without thresholds. The weights maximise the likelihood of the human scores, which blends and
// calibrates at once. They are fitted to all items together, from a prior, and then from those to each item that has
// enough trials.
func (c calibrator) weigh(trials ratedByItem, prior []float64) decisionsByItem {
	var all []rated
	for _, it := range c.items {
		all = append(all, trials[it]...)
	}
	common := c.members.Likeliest(method.Labels{}, all, prior)

	decisions := decisionsByItem{}
	for _, it := range c.items {
		d := decision{weights: common}
		if len(c.members.Usable(trials[it], prior)) >= minForOwnFit && len(c.items) > 1 {
			d.weights = c.members.Likeliest(method.Labels{}, trials[it], common)
		}
		decisions[it] = d
	}
	if c.ordinal {
		c.stretch(decisions, trials)
	}
	return decisions
}

// scorePair is a predicted score beside the human's.
type scorePair struct {
	predicted, human float64
	confidence       float64
	// right is set if the two are of the same level.
	right bool
}

// decideAll applies a decision to some trials.
func decideAll(it *answers.Item, d decision, trials []rated) (pairs []scorePair) {
	for _, a := range trials {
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
