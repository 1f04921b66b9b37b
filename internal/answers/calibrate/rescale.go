package calibrate

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/edscore-go/edscore/internal/answers"
	"github.com/edscore-go/edscore/internal/lists"
	"github.com/edscore-go/edscore/internal/method"
	"github.com/edscore-go/edscore/internal/method/linear"
)

const (
	// maxSlope limits how far expected scores are stretched, beyond what makes up for flattening them.
	maxSlope = 4
	// minOdds is how likely a level must be, beside the likeliest, for stretching to give it. It falls as the
	// probabilities are flattened, since those from few scores are too sure of which levels are rare.
	minOdds = 0.25
	// With no scores, probabilities would be flattened by mostFlattening. With halfFlattened scores it is half of that.
	mostFlattening, halfFlattened = 0.85, 500
)

// spread describes an item's human scores.
type spread struct {
	count           int
	mean, deviation float64
}

func spreadOf(s method.Scale, values []float64) spread {
	width := s.Value(len(s.Levels)-1) - s.Value(0)
	return spread{count: len(values), mean: stat.Mean(values, nil), deviation: linear.Deviation(values, width)}
}

// stretch has the decision of each item that has an order spread its expected scores as widely as human scores spread.
// QWK is highest there, whether or not the probabilities are calibrated.
//
// The spread of expected scores needs no human score, so it is measured on unscored answers as well as on the trials.
// An item that has few of either leans on the other items.
func (c calibrator) stretch(decisions decisionsByItem, trials ratedByItem) {
	const (
		priorAnswers = 5
		// Flattened scores run past the ends of the scale, which cut them off. So they are spread this much further.
		pastEnds = 0.15
	)
	items := lists.Filter(c.items, func(it *answers.Item) bool { return it.Ordered() && len(it.Levels) > 1 })
	ratios := map[*answers.Item][]float64{}
	var all []float64
	for _, it := range items {
		d := decisions[it]
		outputs := slices.Clone(c.unscored[it])
		for _, trial := range c.members.Usable(trials[it], d.weights) {
			outputs = append(outputs, trial.Outputs)
		}
		ratios[it] = d.centre(it, c.scores[it], outputs)
		all = append(all, ratios[it]...)
		decisions[it] = d
	}
	if len(all) < priorAnswers {
		return
	}

	common := stat.Mean(all, nil)
	for _, it := range items {
		ratio := (floats.Sum(ratios[it]) + priorAnswers*common) / float64(len(ratios[it])+priorAnswers)
		d := decisions[it]
		d.Slope = min(max(1, (1+pastEnds*d.Flatten)/math.Sqrt(ratio)), maxSlope/(1-d.Flatten))
		d.MinOdds = minOdds * (1 - d.Flatten)
		decisions[it] = d
	}
}

// centre sets all of a stretch that comes before its slope, given what the methods said of some answers. It returns
// the squared distance of each one's expected score from their mean, in deviations of the human scores.
func (d *decision) centre(it *answers.Item, human spread, outputs [][][]float64) (ratios []float64) {
	const leastToMeasure = 15
	blended := lists.Map(outputs, func(own [][]float64) []float64 { return it.Target().Blend(own, d.weights) })
	expected := func() []float64 {
		return lists.Map(blended, func(p []float64) float64 { return d.Expected(p, it.Values) })
	}
	d.Mean = human.mean
	if len(outputs) >= leastToMeasure {
		meanScore := stat.Mean(expected(), nil)
		d.Flatten = mostFlattening * halfFlattened / float64(halfFlattened+human.count)
		d.Mean = stat.Mean(expected(), nil)
		d.Shift = meanScore - d.Mean
	}
	for _, score := range expected() {
		distance := (score - d.Mean) / human.deviation
		ratios = append(ratios, distance*distance)
	}
	return ratios
}
