package sciedbert

import (
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/edscore-go/edscore/internal/answers"
	"github.com/edscore-go/edscore/internal/ml/schedule"
)

const (
	// A classifier of entailment has less to learn than a new head.
	usualEpochs, entailmentEpochs = 4, 2
	// minValidation is the number of answers below which early stopping or calibration would follow noise.
	minValidation = 20
)

// example is an answer with what the network should say of it.
type example struct {
	answers.Sequence
	// target is each level's share of the raters.
	target []float64
	// steps holds the levels' values in standard deviations of the item's scores. It is nil if no order is learned.
	steps []float64
	// criteria has the answer's examples for the other criteria of its rubric, which are learned in the same pass.
	criteria []example
}

// task is what one encoder learns from.
type task struct {
	// name labels it for people, and decides its random draws.
	name    string
	model   *model
	encoder int
	items   []*item
	// watched is the validation answers whose error is logged, and which stop training if stopsEarly is set.
	train, watched []example
	stopsEarly     bool
}

// tasks returns one for each encoder of a fold's model.
func (r *plan) tasks(p foldPlan, name string) []task {
	m, tasks := p.model, make([]task, len(p.model.Outputs))
	for _, it := range m.Items {
		if it.Encoder != noEncoder {
			tasks[it.Encoder].items = append(tasks[it.Encoder].items, it)
		}
	}
	deviations := scoreDeviations(m, p.labelled())
	train, validation := byEncoder(m, p.train), byEncoder(m, p.validation)
	for encoder := range tasks {
		t := &tasks[encoder]
		t.name, t.model, t.encoder = name, m, encoder
		if item := t.items[0].QuestionName(); r.Finetune.Encoder == perItem && item != "" {
			t.name += "-" + item
		}
		t.train = r.examples(m, slices.Concat(train[encoder], r.contrasts(p, train[encoder])), deviations)
		watched := validation[encoder]
		stopping := slices.DeleteFunc(slices.Clone(watched), func(a Scored) bool { return !p.mayStop(a) })
		if t.stopsEarly = r.stopsEarly(len(t.train), len(stopping), len(watched)-len(stopping)); t.stopsEarly {
			watched = stopping
		}
		t.watched = r.examples(m, watched, deviations)
	}
	return tasks
}

func byEncoder(m *model, answers []Scored) map[int][]Scored {
	grouped := map[int][]Scored{}
	for _, a := range answers {
		encoder := m.Find(a.Item).Encoder
		grouped[encoder] = append(grouped[encoder], a)
	}
	return grouped
}

func (r *plan) examples(m *model, answers []Scored, deviations map[*item]float64) []example {
	var examples []example
	for _, a := range answers {
		it := m.Find(a.Item)
		e := example{Sequence: m.Encode(it, a.Answer), target: r.shares(it, a)}
		if deviation := deviations[it]; deviation > 0 && !r.paper() {
			for _, value := range it.Values {
				e.steps = append(e.steps, (value-it.Values[0])/deviation)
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
	return other.Item.Criterion != "" && slices.Equal(e.IDs, other.IDs) &&
		!slices.ContainsFunc(flatten([]example{e}), func(own example) bool { return own.Item.Criterion == other.Item.Criterion })
}

// flatten returns an example for each criterion.
func flatten(examples []example) (all []example) {
	for _, e := range examples {
		all = append(append(all, e), e.criteria...)
	}
	return all
}

// shares returns each level's share of an answer's raters.
func (r *plan) shares(it *item, a Scored) []float64 {
	first, second := it.Level(a.Score), it.Level(a.SecondScore)
	if second < 0 || r.paper() {
		second = first
	}
	shares := make([]float64, len(it.Levels))
	shares[first] += 0.5
	shares[second] += 0.5
	return shares
}

func sequences(examples []example) []answers.Sequence {
	sequences := make([]answers.Sequence, len(examples))
	for i, e := range examples {
		sequences[i] = e.Sequence
	}
	return sequences
}

// scoreDeviations returns the standard deviation of the scores of each item that has an order.
func scoreDeviations(m *model, answers []Scored) map[*item]float64 {
	grouped, deviations := map[*item][]Scored{}, map[*item]float64{}
	for _, a := range answers {
		it := m.Find(a.Item)
		grouped[it] = append(grouped[it], a)
	}
	for it, answers := range grouped {
		if it.Ordered() {
			deviations[it] = stat.PopStdDev(valuesOf(it.Scale, answers), nil)
		}
	}
	return deviations
}

// steps returns the length of an encoder's training.
func (r *plan) steps(order *schedule.Order) int {
	switch f := r.Finetune; {
	case f.Steps > 0 && f.Epochs > 0:
		return min(f.Steps, order.Steps(f.Epochs))
	case f.Steps > 0:
		return f.Steps
	case f.Epochs > 0:
		return order.Steps(f.Epochs)
	case r.entails:
		return order.Steps(defaultEpochs(entailmentEpochs, order))
	}
	return order.Steps(defaultEpochs(usualEpochs, order))
}

// stopsEarly reports whether validation data chooses an encoder's weights. That spends half of it,
// so it is done only if there is enough, and if training is long enough for patience to end it.
func (r *plan) stopsEarly(train, stopping, calibrating int) bool {
	order := schedule.NewOrder(train, r.Finetune.Batch, 0)
	return r.Finetune.Encoder != frozen && min(stopping, calibrating) >= minValidation &&
		r.steps(order) > r.Finetune.Patience*order.Steps(1)
}
