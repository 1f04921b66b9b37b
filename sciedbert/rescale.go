package sciedbert

import (
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/edscore-go/edscore/internal/eval/metrics"
)

// A stretch from κ is at most maxStretch. One that matches spreads is surer, and can be maxMatched.
const maxStretch, maxMatched = 1.4, 2.5

type spread struct{ mean, deviation float64 }

func spreadOf(values []float64) (s spread) {
	s.mean, s.deviation = stat.PopMeanStdDev(values, nil)
	return s
}

// fitStretches sets each stretch to 1/κ. With calibrated probabilities, the rule that reaches the highest QWK, κ, moves
// each expected score that many times as far from the mean. So one number is fitted, not a cut for each level.
// An item with few answers takes the κ of all items, each measured from its own mean.
func (c calibrator) fitStretches(decisions map[*item]decision, answers map[*item][]rated) {
	var human, machine []float64
	kappas := map[*item]float64{}
	for _, it := range c.items {
		d := decisions[it]
		if d.Slope == 0 || len(it.Levels) == 1 {
			continue
		}
		list, span := outcomes(it, d, answers[it]), it.Value(len(it.Levels)-1)-it.Value(0)
		for _, o := range list {
			human, machine = append(human, (o.human-d.Mean)/span), append(machine, (o.predicted-d.Mean)/span)
		}
		kappas[it] = agreementOf(it, list)
	}
	common, unsure := metrics.QWK(human, machine), c.pooledStretch(decisions, answers)
	for it, kappa := range kappas {
		if len(answers[it]) < ownFit {
			kappa = common
		}
		d := decisions[it]
		switch {
		case len(human) < ownFit:
			d.Slope = unsure
		case kappa > 0:
			d.Slope = min(1/kappa, maxStretch)
		default:
			continue
		}
		decisions[it] = c.matchSpread(it, d)
	}
}

// pooledStretch is for too few validation answers to measure κ on. It makes their expected scores, of all
// items together, vary as much as human scores do. That needs none of their own scores, so a few answers are enough.
func (c calibrator) pooledStretch(decisions map[*item]decision, answers map[*item][]rated) float64 {
	const minAnswers = 5
	var count, squares float64
	for _, it := range c.items {
		d, deviation := decisions[it], c.scores[it].deviation
		if d.Slope == 0 || deviation == 0 {
			continue
		}
		for _, a := range answers[it] {
			z := (floats.Dot(a.Probabilities(d.Weights), it.Values) - d.Mean) / deviation
			count++
			squares += z * z
		}
	}
	if count < minAnswers {
		return 1
	}
	return min(max(1, math.Sqrt(count/squares)), maxMatched)
}

// matchSpread stretches the expected scores of an item's unscored answers, if it has any, until they vary as much as
// its human scores do. That is the stretch at which QWK is highest, and it holds whether or not probabilities are calibrated.
func (c calibrator) matchSpread(it *item, d decision) decision {
	if len(c.unscored[it]) == 0 {
		return d
	}
	var expected []float64
	for _, e := range c.unscored[it] {
		expected = append(expected, floats.Dot(e.Probabilities(d.Weights), it.Values))
	}
	if predicted := spreadOf(expected); predicted.deviation > 0 {
		d.Mean, d.Slope = predicted.mean, min(max(1, c.scores[it].deviation/predicted.deviation), maxMatched)
	}
	return d
}
