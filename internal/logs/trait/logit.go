package trait

import (
	"math"

	"gonum.org/v1/gonum/integrate/quad"

	"github.com/edscore-go/edscore/internal/method/linear"
)

// logit is the normal distribution of an answer's log odds.
type logit struct {
	mean, variance float64
	// share is the weight in it of each of its traits.
	share float64
}

func logitOf(item Item, beliefs []Belief) logit {
	z := logit{mean: -float64(item.Difficulty), share: float64(item.Slope) / float64(len(beliefs))}
	for _, b := range beliefs {
		z.mean += z.share * (b.Mean - b.faded)
		z.variance += z.share * z.share * b.Variance
	}
	return z
}

// gainOf returns how far one of its traits moves for each unit that it does.
func (z logit) gainOf(b Belief) float64 { return z.share * b.Variance / z.variance }

// node is a point of Gauss-Hermite quadrature over the standard normal distribution.
type node struct{ at, weight float64 }

var fine, coarse = newNodes(12), newNodes(3)

func newNodes(count int) (nodes []node) {
	points := make([]float64, count)
	weights := make([]float64, count)
	quad.Hermite{}.FixedLocations(points, weights, math.Inf(-1), math.Inf(1))
	for i, point := range points {
		nodes = append(nodes, node{at: math.Sqrt2 * point, weight: weights[i] / math.SqrtPi})
	}
	return nodes
}

// given returns the distribution once the answer is known to have earned a credit, and the likelihood of that.
func (z logit) given(credit float64) (posterior logit, likelihood float64) {
	const slip = 1e-6 // It keeps a likelihood from being zero.
	deviation := math.Sqrt(z.variance)
	var first, second float64
	for _, n := range fine {
		p := slip + (1-2*slip)*linear.Sigmoid(z.mean+deviation*n.at)
		weight := n.weight * likelihoodOf(credit, p)
		likelihood += weight
		first += weight * n.at
		second += weight * n.at * n.at
	}
	first /= likelihood
	second /= likelihood
	return logit{mean: z.mean + deviation*first, variance: z.variance * min(1, second-first*first)}, likelihood
}

func likelihoodOf(credit, p float64) float64 {
	switch credit {
	case 0:
		return 1 - p
	case 1:
		return p
	}
	return math.Pow(p, credit) * math.Pow(1-p, 1-credit)
}

// narrowing returns the variance that an answer is expected to remove.
func (z logit) narrowing() float64 {
	right, chance := z.given(1)
	shift := right.mean - z.mean
	return shift * shift * chance / (1 - chance)
}
