package sciedbert

import (
	"cmp"
	"fmt"
	"math"
)

// More than fewItems with, on average, under manyAnswers each share an encoder.
const fewItems, manyAnswers = 5, 300

// fitDefaults fills in the settings that depend on the base and on the answers that are learned from.
func (r *plan) fitDefaults(labelled []Scored) error {
	m, f, base := &r.Model, &r.Finetune, r.base.config
	if m.MaxLength > base.Positions {
		return fmt.Errorf("model.max_length: %d is more than the base's %d positions", m.MaxLength, base.Positions)
	}
	m.MaxLength = cmp.Or(m.MaxLength, base.Positions)
	m.Window = min(m.Window, m.MaxLength-2)
	f.LearningRate = cmp.Or(f.LearningRate, learningRate(base.Hidden))

	items, questions := byItem(labelled), map[string]bool{}
	for _, a := range labelled {
		questions[question(a)] = true
	}
	r.entails = r.keepsEntailment(items) && (r.previous == nil || r.previous.model.Entailment != "")
	if r.entails {
		m.Pooling = poolCLS
	}
	m.Pooling = cmp.Or(m.Pooling, poolMean)
	scarce := len(questions) > fewItems && len(labelled) < manyAnswers*len(items) && !r.paper()
	if r.entails || scarce || f.Head == shared {
		f.Encoder = cmp.Or(f.Encoder, shared)
	}
	f.Encoder = cmp.Or(f.Encoder, perItem)
	return nil
}

// learningRate suits an encoder of the given width: a narrow one needs larger steps.
func learningRate(width int) float64 { return min(1e-4*math.Pow(384/float64(width), 1.5), 2e-3) }
