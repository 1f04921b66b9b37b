package sciedbert

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/optimize"

	"github.com/edscore-go/edscore/internal/answers"
	"github.com/edscore-go/edscore/internal/eval/metrics"
)

const (
	// priorStrength pulls fitted weights towards their prior, about as hard as 50 answers would.
	priorStrength = 15
	// ownFit is the number of validation answers from which an item gets weights, a rule and thresholds of its own.
	ownFit = 30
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

// calibrator fits decisions to the validation answers of each item.
type calibrator struct {
	items []*item
	rated map[*item][]rated
	// scores describes each item's human scores, and unscored has the evidence on answers that have none.
	scores   map[*item]spread
	unscored map[*item][]answers.Evidence
	review   Review
	// ordinal is set to predict for QWK on the scales that have an order.
	ordinal bool
}

// fit returns each item's decision, and the mean over items of its agreement with the humans. The thresholds
// and the agreement come from cross-fitting: each answer is predicted by weights that were fitted without it.
func (c calibrator) fit(prior blend) (decisions map[*item]decision, agreement float64) {
	held := map[*item][]outcome{}
	for part := range crossFitParts {
		others := map[*item][]rated{}
		for it, answers := range c.rated {
			others[it] = slices.DeleteFunc(slices.Clone(answers), func(a rated) bool { return a.part == part })
		}
		for it, d := range c.weigh(others, prior) {
			own := slices.DeleteFunc(slices.Clone(c.rated[it]), func(a rated) bool { return a.part != part })
			held[it] = append(held[it], outcomes(it, d, own)...)
		}
	}
	var pooled []outcome
	var agreements []float64
	for _, it := range c.items {
		pooled = append(pooled, held[it]...)
		if x := agreementOf(it, held[it]); !math.IsNaN(x) {
			agreements = append(agreements, x)
		}
	}
	decisions = c.weigh(c.rated, prior)
	threshold := c.review.threshold(pooled)
	for it, d := range decisions {
		d.Threshold = threshold
		if len(c.rated[it]) >= ownFit {
			d.Threshold = c.review.threshold(held[it])
		}
		decisions[it] = d
	}
	return decisions, floats.Sum(agreements) / float64(max(1, len(agreements)))
}

// weigh fits decisions without thresholds. Weights are fitted to all items together, from a prior,
// and then from those to each item that has enough answers. A prior of zero leaves that model out.
func (c calibrator) weigh(answers map[*item][]rated, prior blend) map[*item]decision {
	var all []rated
	for _, it := range c.items {
		all = append(all, answers[it]...)
	}
	common, decisions := fitWeights(all, prior), map[*item]decision{}
	for _, it := range c.items {
		d, hasOwn := decision{Weights: common}, len(answers[it]) >= ownFit
		if hasOwn {
			d.Weights = fitWeights(answers[it], common)
		}
		if c.ordinal && it.Ordered() {
			d.Mean, d.Slope = c.scores[it].mean, 1
		}
		decisions[it] = d
	}
	c.fitStretches(decisions, answers)
	return decisions
}

// fitWeights maximises the likelihood of the human scores, which blends and calibrates at once.
func fitWeights(answers []rated, prior blend) blend {
	at := func(x []float64) (w blend) {
		for i := range w {
			if prior[i] > 0 {
				w[i] = math.Abs(x[i])
			}
		}
		return w
	}
	cost := func(x []float64) float64 {
		w := at(x)
		distance := floats.Distance(w[:], prior[:], 2)
		total := priorStrength * distance * distance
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
	return at(result.X)
}

// agreementOf returns the QWK of some outcomes on a scale that has an order, and else their accuracy.
func agreementOf(it *item, list []outcome) float64 {
	var human, machine []float64
	right := 0.0
	for _, o := range list {
		human, machine = append(human, o.human), append(machine, o.predicted)
		if o.right {
			right++
		}
	}
	if it.Ordered() {
		return metrics.QWK(human, machine)
	}
	return right / float64(len(list))
}

// outcome says whether a prediction was right.
type outcome struct {
	confidence float64
	right      bool
	// predicted and human are the two scores.
	predicted, human float64
}

func outcomes(it *item, d decision, answers []rated) (list []outcome) {
	for _, a := range answers {
		c := d.Choose(it.Scale, a.Evidence)
		list = append(list, outcome{confidence: c.P[c.Level], right: c.Level == a.human, predicted: c.Value, human: it.Value(a.human)})
	}
	return list
}

// threshold returns the lowest confidence that is not reviewed. Without outcomes, everything is.
func (r Review) threshold(list []outcome) float64 {
	slices.SortStableFunc(list, func(a, b outcome) int { return cmp.Compare(b.confidence, a.confidence) })
	if r.Agreement == 0 && len(list) > 0 {
		// Of new answers, k / (n + 1) are expected below the kth lowest of n.
		k := int(math.Round(r.Share * float64(len(list)+1)))
		if k == 0 {
			return 0
		}
		if k <= len(list) {
			return list[len(list)-k].confidence
		}
	}
	right, kept := 0.0, 0
	for i, o := range list {
		if o.right {
			right++
		}
		if r.Agreement > 0 && right >= r.Agreement*float64(i+1) {
			kept = i + 1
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
