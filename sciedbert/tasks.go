package sciedbert

import (
	"github.com/edscore-go/edscore/internal/answers"
	"github.com/edscore-go/edscore/internal/lists"
	"github.com/edscore-go/edscore/internal/ml/schedule"
)

const (
	// A classifier of entailment has less to learn than a new head, so it trains for fewer epochs.
	usualEpochs      = 4
	entailmentEpochs = 2
	// minValidation is the number of answers below which early stopping or calibration would follow noise.
	minValidation = 20
)

// encoderTask is what one encoder learns from.
type encoderTask struct {
	// name labels it for people, and decides its random draws.
	name    string
	model   *answers.Model
	encoder int
	items   []*answers.Item
	train   []example
	// watched has the validation answers whose error is logged. If stopsEarly is set, that error also ends training.
	watched    []example
	stopsEarly bool
}

// tasks returns one for each encoder of a fold's model.
func (p *plan) tasks(f foldPlan, name string) []encoderTask {
	m := f.model
	encoderOf := func(a Scored) int { return m.Find(a.Item).Encoder }
	train := lists.GroupBy(f.train, encoderOf)
	validation := lists.GroupBy(f.validation, encoderOf)
	deviations := scoreDeviations(m, f.labelled())
	tasks := make([]encoderTask, len(m.Outputs))
	for encoder := range tasks {
		task := encoderTask{name: name, model: m, encoder: encoder}
		task.items = without(m.Items, func(it *answers.Item) bool { return it.Encoder != encoder })
		if question := task.items[0].QuestionName(); p.Finetune.Encoder == EncoderPerItem && question != "" {
			task.name += "-" + question
		}
		task.train = p.examples(m, train[encoder], deviations)

		watched := validation[encoder]
		stopping := without(watched, func(a Scored) bool { return !f.mayStop(a) })
		task.stopsEarly = p.stopsEarly(len(task.train), len(stopping), len(watched)-len(stopping))
		if task.stopsEarly {
			watched = stopping
		}
		task.watched = p.examples(m, watched, deviations)
		tasks[encoder] = task
	}
	return tasks
}

// steps returns the length of an encoder's training.
func (p *plan) steps(order *schedule.Order) int {
	switch f := p.Finetune; {
	case f.Steps > 0 && f.Epochs > 0:
		return min(f.Steps, order.Steps(f.Epochs))
	case f.Steps > 0:
		return f.Steps
	case f.Epochs > 0:
		return order.Steps(f.Epochs)
	case p.entails:
		return order.Steps(defaultEpochs(entailmentEpochs, order))
	}
	return order.Steps(defaultEpochs(usualEpochs, order))
}

// stopsEarly reports whether validation data chooses an encoder's weights. That spends half of it,
// so it is done only if there is enough, and if training is long enough for patience to end it.
func (p *plan) stopsEarly(train, stopping, calibrating int) bool {
	if p.Finetune.Encoder == EncoderFrozen || min(stopping, calibrating) < minValidation {
		return false
	}
	order := schedule.NewOrder(train, p.Finetune.Batch, 0)
	return p.steps(order) > p.Finetune.Patience*order.Steps(1)
}
