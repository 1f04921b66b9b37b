package sciedbert

import (
	"gonum.org/v1/gonum/stat"

	"github.com/edscore-go/edscore/internal/answers"
	"github.com/edscore-go/edscore/internal/ml/schedule"
)

const (
	usualEpochs = 4
	// leastValidation is the number of answers below which early stopping or calibration would follow noise.
	leastValidation = 20
)

// example is an answer with what the network should say of it.
type example struct {
	answers.Sequence
	// target is each level's share of the raters.
	target []float64
	// steps holds the levels' values in standard deviations of the item's scores. It is nil if no order is learned.
	steps []float64
}

// examples encodes those of the answers that belong to an encoder.
func (r *plan) examples(m *model, encoder int, answers []Scored, deviations map[*item]float64) []example {
	var examples []example
	for _, a := range answers {
		it := m.Find(a.Item)
		if it.Encoder != encoder {
			continue
		}
		e := example{Sequence: m.Encode(it, a.Answer), target: make([]float64, len(it.Levels))}
		first, second := it.Level(a.Score), it.Level(a.SecondScore)
		if second < 0 || r.paper() {
			second = first
		}
		e.target[first] += 0.5
		e.target[second] += 0.5
		if deviation := deviations[it]; deviation > 0 && !r.paper() {
			for _, value := range it.Values {
				e.steps = append(e.steps, (value-it.Values[0])/deviation)
			}
		}
		examples = append(examples, e)
	}
	return examples
}

// scoreDeviations returns the standard deviation of the scores of each item that has an order.
func scoreDeviations(m *model, answers []Scored) map[*item]float64 {
	deviations := map[*item]float64{}
	for name, answers := range byItem(answers) {
		if it := m.Find(name); it.Ordered() {
			deviations[it] = stat.PopStdDev(valuesOf(it.Scale, answers), nil)
		}
	}
	return deviations
}

func (f Finetune) steps(order *schedule.Order) int {
	switch {
	case f.Steps > 0 && f.Epochs > 0:
		return min(f.Steps, order.Steps(f.Epochs))
	case f.Steps > 0:
		return f.Steps
	case f.Epochs > 0:
		return order.Steps(f.Epochs)
	}
	return order.Steps(defaultEpochs(usualEpochs, order))
}

// stopsEarly reports whether validation data chooses an encoder's weights. That spends half of it,
// so it is done only if there is enough, and if training is long enough for patience to end it.
func (r *plan) stopsEarly(p foldPlan, encoder int) bool {
	count := func(answers []Scored) (n int) {
		for _, a := range answers {
			if p.model.Find(a.Item).Encoder == encoder {
				n++
			}
		}
		return n
	}
	order := schedule.NewOrder(count(p.train), r.Finetune.Batch, 0)
	stopping := count(p.stopping())
	return min(stopping, count(p.validation)-stopping) >= leastValidation &&
		r.Finetune.steps(order) > r.Finetune.Patience*order.Steps(1)
}
