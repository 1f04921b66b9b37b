package sciedbert

import (
	"slices"

	"github.com/edscore-go/edscore/internal/answers"
	"github.com/edscore-go/edscore/internal/lists"
	"github.com/edscore-go/edscore/internal/method"
)

// part is a method in an item's stack.
type part = method.Part[answers.Evidence, []float64]

// blends reports whether the model blends a method.
func (p *plan) blends(m method.Info) bool {
	isNetwork := m.Needs&method.Network != 0
	switch {
	case p.shipsBaseline():
		return m.Baseline
	case !*p.Finetune.Blend:
		return isNetwork
	case isNetwork && p.Finetune.Encoder == EncoderFrozen:
		// A head on the mean state adds nothing to the ideas, unless it can carry over from one item to another.
		return p.entails || p.Finetune.Head == HeadShared
	}
	return true
}

// methods is a choice among the methods for answers.
type methods func(method.Info) bool

// partsFor returns the baselines, and the other methods that are chosen. Only those that are chosen have a prior, and
// the priors add up to 1.
func (chosen methods) partsFor(s answers.Subject) []part {
	parts := answers.Methods.Parts(s, func(m method.Info) bool { return m.Baseline || chosen(m) })
	total := 0.0
	for i, part := range parts {
		if !chosen(part.Info) {
			parts[i].Prior = 0
		}
		total += parts[i].Prior
	}
	for i := range parts {
		if total > 0 {
			parts[i].Prior /= total
		}
	}
	return parts
}

// without leaves out the methods that need an input.
func (chosen methods) without(input method.Needs) methods {
	return func(m method.Info) bool { return chosen(m) && m.Needs&input == 0 }
}

// needs reports whether one of the methods that the model blends needs an input.
func (p *plan) needs(input method.Needs) bool {
	for _, entry := range answers.Methods {
		if entry.Needs&input != 0 && p.blends(entry.Info) {
			return true
		}
	}
	return false
}

// chooseEncoder returns the default of [Finetune.Encoder].
func (p *plan) chooseEncoder(labelled []Scored) string {
	switch {
	case !p.finetuningPays(labelled):
		return EncoderFrozen
	case p.entails || p.Finetune.Head == HeadShared || areScarce(labelled) && p.preset().adapts:
		return EncoderShared
	}
	return EncoderPerItem
}

// finetuningPays reports whether the settings ask for a fine-tuned network, or one would earn its time. That takes many
// answers to each question, or something that ideas can't do, such as comparing an answer with any reference.
func (p *plan) finetuningPays(labelled []Scored) bool {
	const enoughAnswers = 500
	f := p.Finetune
	hasSchedule := f.Steps > 0 || f.Epochs > 0 || f.LearningRate > 0
	if !p.preset().adapts || !*f.Blend || hasSchedule || f.Head != "" || p.entails {
		return true
	}

	ofItem := byItem(labelled)
	for name, own := range ofItem {
		if it := newItem(name, own); it.LacksContext(Answer{}) { // Each answer brings its own.
			return true
		}
	}
	wantsNewItems := f.NewItems == nil || *f.NewItems
	learnsNewItems := wantsNewItems && areScarce(labelled) && slices.ContainsFunc(labelled, Scored.hasReference)
	inheritsHead := p.previous != nil && p.previous.start != fromBase && p.previous.model.NewItem != nil
	return learnsNewItems || inheritsHead || len(labelled) >= enoughAnswers*len(ofItem)
}

// areScarce reports whether there are many questions, with too few answers to each for an encoder of its own.
func areScarce(labelled []Scored) bool {
	const (
		fewQuestions  = 5
		enoughAnswers = 300
	)
	questions := len(lists.GroupBy(labelled, Scored.question))
	return questions > fewQuestions && len(labelled) < enoughAnswers*len(byItem(labelled))
}
