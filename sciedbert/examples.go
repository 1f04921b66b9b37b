package sciedbert

import (
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/edscore-go/edscore/internal/answers"
	"github.com/edscore-go/edscore/internal/lists"
)

// example is an answer with what the network should say of it.
type example struct {
	answers.Sequence
	// target is each level's share of the raters.
	target []float64
	// values has the levels' values, in standard deviations of the item's scores. It is nil if no order is learned.
	values []float64
	// criteria has the answer's examples for the other criteria of its rubric, which are learned in the same pass.
	criteria []example
}

// examples encodes some answers. deviations has the standard deviation of each ordered item's scores.
func (p *plan) examples(m *answers.Model, scored []Scored, deviations map[*answers.Item]float64) []example {
	var examples []example
	for _, a := range scored {
		it := m.Find(a.Item)
		e := example{Sequence: m.Encode(it, a.Answer), target: p.targetOf(it, a)}
		if deviation := deviations[it]; deviation > 0 && p.preset().readsOrder {
			for _, value := range it.Values {
				e.values = append(e.values, (value-it.Values[0])/deviation)
			}
		}
		if last := len(examples) - 1; last >= 0 && examples[last].lacksCriterion(e) {
			examples[last].criteria = append(examples[last].criteria, e)
		} else {
			examples = append(examples, e)
		}
	}
	return examples
}

// lacksCriterion reports whether another example has the same input, for a criterion that e doesn't have yet.
func (e example) lacksCriterion(other example) bool {
	if other.Item.Criterion == "" || !slices.Equal(e.IDs, other.IDs) {
		return false
	}
	isSame := func(own example) bool { return own.Item.Criterion == other.Item.Criterion }
	return !isSame(e) && !slices.ContainsFunc(e.criteria, isSame)
}

// flatten returns an example for each criterion.
func flatten(examples []example) (all []example) {
	for _, e := range examples {
		all = append(all, e)
		all = append(all, e.criteria...)
	}
	return all
}

// targetOf returns each level's share of an answer's raters.
func (p *plan) targetOf(it *answers.Item, a Scored) []float64 {
	first := it.Level(a.Score)
	second := it.Level(a.SecondScore)
	if second < 0 {
		second = first
	}
	target := make([]float64, len(it.Levels))
	target[first] += 1 - p.preset().secondRater
	target[second] += p.preset().secondRater
	return target
}

func sequencesOf(examples []example) []answers.Sequence {
	sequences := make([]answers.Sequence, len(examples))
	for i, e := range examples {
		sequences[i] = e.Sequence
	}
	return sequences
}

// scoreDeviations returns the standard deviation of the scores of each item that has an order.
func scoreDeviations(m *answers.Model, scored []Scored) map[*answers.Item]float64 {
	deviations := map[*answers.Item]float64{}
	for it, own := range lists.GroupBy(scored, func(a Scored) *answers.Item { return m.Find(a.Item) }) {
		if it.Ordered() {
			deviations[it] = stat.PopStdDev(valuesOf(it.Scale, own), nil)
		}
	}
	return deviations
}
