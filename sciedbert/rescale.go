package sciedbert

import (
	"math"

	"gonum.org/v1/gonum/stat"

	"github.com/edscore-go/edscore/internal/answers"
	"github.com/edscore-go/edscore/internal/eval/metrics"
)

const (
	// maxSlope limits a slope that comes from a QWK.
	maxSlope = 1.4
	// maxMatchedSlope limits one that comes from matching two spreads, which is surer.
	maxMatchedSlope = 2.5
	// minOdds is how likely a level must be, beside the likeliest, for rescaling to give it.
	minOdds = 0.25
)

// spread is the mean and the standard deviation of some scores.
type spread struct{ mean, deviation float64 }

func spreadOf(values []float64) (s spread) {
	s.mean, s.deviation = stat.PopMeanStdDev(values, nil)
	return s
}

// fitSlopes sets the slope by which each decision rescales expected scores, which vary less than human scores do.
//
// With calibrated probabilities, the rule that reaches the highest QWK, κ, has the slope 1/κ. So one number is
// fitted, and not a cut for each level. An item with few answers takes the κ of all items, each measured from its
// own mean.
func (c calibrator) fitSlopes(decisions decisionsByItem, validation ratedByItem) {
	var human, predicted []float64
	kappas := map[*answers.Item]float64{}
	for _, it := range c.items {
		d := decisions[it]
		if d.Slope == 0 || len(it.Levels) == 1 {
			continue
		}
		pairs := decideAll(it, d, validation[it])
		span := it.Value(len(it.Levels)-1) - it.Value(0)
		for _, pair := range pairs {
			human = append(human, (pair.human-d.Mean)/span)
			predicted = append(predicted, (pair.predicted-d.Mean)/span)
		}
		kappas[it] = agreementOf(it, pairs)
	}
	commonKappa := metrics.QWK(human, predicted)
	fallback := c.slopeFromFew(decisions, validation)
	for it, kappa := range kappas {
		if len(validation[it]) < minForOwnFit {
			kappa = commonKappa
		}
		d := decisions[it]
		switch {
		case len(human) < minForOwnFit:
			d.Slope = fallback
		case kappa > 0:
			d.Slope = min(1/kappa, maxSlope)
		default:
			continue // Predictions that don't agree with the humans aren't worth rescaling.
		}
		decisions[it] = c.matchSpread(it, d)
	}
}

// slopeFromFew is for too few validation answers to measure κ on. It makes their expected scores, over all items, vary
// as much as human scores do. That needs none of their own scores, so a few answers are enough.
func (c calibrator) slopeFromFew(decisions decisionsByItem, validation ratedByItem) float64 {
	const minAnswers = 5
	var count, squares float64
	for _, it := range c.items {
		d := decisions[it]
		deviation := c.scores[it].deviation
		if d.Slope == 0 || deviation == 0 {
			continue
		}
		for _, a := range validation[it] {
			z := (d.expected(it, a.Outputs) - d.Mean) / deviation
			count++
			squares += z * z
		}
	}
	if count < minAnswers {
		return 1
	}
	return min(max(1, math.Sqrt(count/squares)), maxMatchedSlope)
}

// matchSpread rescales the expected scores of an item's unscored answers, if it has any, to vary as much as its human
// scores do. QWK is highest at that slope, whether or not the probabilities are calibrated.
func (c calibrator) matchSpread(it *answers.Item, d decision) decision {
	if len(c.unscored[it]) == 0 {
		return d
	}
	var expected []float64
	for _, e := range c.unscored[it] {
		expected = append(expected, d.expected(it, e))
	}
	if predicted := spreadOf(expected); predicted.deviation > 0 {
		d.Mean = predicted.mean
		d.Slope = min(max(1, c.scores[it].deviation/predicted.deviation), maxMatchedSlope)
	}
	return d
}
