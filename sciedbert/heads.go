package sciedbert

import (
	"fmt"

	"github.com/edscore-go/edscore/internal/answers"
	"github.com/edscore-go/edscore/internal/method"
)

// newModel gives each item of a fold its scale, and its place in an encoder's outputs.
func (p *plan) newModel(f fold) (m *answers.Model, err error) {
	m = &answers.Model{
		BERT:           p.base.Config,
		Pooling:        p.Model.Pooling,
		MaxLength:      p.Model.MaxLength,
		QuestionLength: p.Model.QuestionLength,
		Tokenizer:      p.base.Tokenizer,
	}
	if p.entails {
		m.Entailment = p.base.Weights.Classifier.Activation
	}
	if m.Items, err = p.newItems(f); err != nil {
		return nil, err
	}
	m.Index()
	if p.previous != nil {
		p.previous.align(m)
	}
	shareLabels(without(m.Items, func(it *answers.Item) bool { return it.Ordered() || !p.sharesHead(it) }))
	findExtremeLabels(m.Items, byItem(f.labelled()))
	p.placeHeads(m)
	return m, nil
}

// sharesHead reports whether an item shares its head with the others that have the same levels.
func (p *plan) sharesHead(it *answers.Item) bool {
	if p.Finetune.Head != "" {
		return p.Finetune.Head == HeadShared
	}
	// A frozen encoder compares an answer with its context only if it was made to classify entailment.
	compares := p.Finetune.Encoder == EncoderShared || p.Finetune.Encoder == EncoderFrozen && p.entails
	return compares && it.Context
}

// placeHeads gives each item an encoder, and the offset of its head among that encoder's outputs.
func (p *plan) placeHeads(m *answers.Model) {
	sharedOffsets := map[string]int{}
	var last *answers.Item
	for _, it := range m.Items {
		if len(it.Levels) == 1 || !p.needs(method.Network) {
			it.Encoder = answers.NoEncoder
			continue
		}
		needsEncoder := last == nil || p.Finetune.Encoder == EncoderPerItem && it.QuestionName() != last.QuestionName()
		if needsEncoder {
			m.Outputs = append(m.Outputs, 0)
		}
		it.Encoder = len(m.Outputs) - 1
		last = it

		kind := fmt.Sprintf("%q %q", it.Criterion, it.Levels)
		if offset, exists := sharedOffsets[kind]; exists && p.sharesHead(it) {
			it.Offset = offset
			continue
		}
		it.Offset = m.Outputs[it.Encoder]
		m.Outputs[it.Encoder] += len(it.Levels)
		if p.sharesHead(it) {
			sharedOffsets[kind] = it.Offset
		}
	}
}
