package sciedbert

import (
	"cmp"
	"slices"

	"github.com/edscore-go/edscore/internal/answers"
	"github.com/edscore-go/edscore/internal/method"
)

// heldOutItems is the share of the questions on which the scoring of new ones is calibrated.
const heldOutItems = 0.2

// planNewItems gives a fold's model a NewItem, if it will learn to score questions that it never saw.
//
// It returns the fold that calibrates the NewItem, or nil. That fold's model has a single item for all
// questions, and its validation answers are to questions that its training answers lack.
func (p *plan) planNewItems(f foldPlan) *foldPlan {
	sharing := p.itemsBehindNewItem(f)
	if sharing == nil {
		return nil
	}
	first := sharing[0]
	f.model.NewItem = &answers.Item{
		Scale:   first.Scale,
		Context: slices.ContainsFunc(sharing, func(it *answers.Item) bool { return it.Context }),
		Best:    first.Best,
		Worst:   first.Worst,
		Encoder: first.Encoder,
		Offset:  first.Offset,
		Markup:  first.Markup,
	}
	f.model.NeedsReference = !p.holdsOutItems()

	only := *f.model.NewItem
	only.Offset = 0
	m := *f.model
	m.Items = []*answers.Item{&only}
	m.NewItem = nil
	m.Outputs = []int{len(only.Levels)}

	held := fold{
		splitter:   splitter{Splitter: f.Splitter, by: SplitByItem},
		name:       f.name,
		train:      withContext(sharing, f.train),
		validation: withContext(sharing, f.validation),
	}
	if !p.holdsOutItems() {
		const purpose = "new items"
		all := held.labelled()
		held.train, held.validation = held.divide(all, purpose, 0, held.itemQuantile(all, purpose, heldOutItems))
	}
	return &foldPlan{fold: held, model: &m}
}

// itemsBehindNewItem returns the items that train the head which scores new questions. It is nil if there is none.
func (p *plan) itemsBehindNewItem(f foldPlan) []*answers.Item {
	if p.holdsOutItems() {
		return f.model.Items
	}
	isOff := p.Finetune.NewItems != nil && !*p.Finetune.NewItems
	if isOff || p.previous != nil || !p.needs(method.Network) {
		return nil
	}
	sharing := largestReferenceHead(f.model, f.labelled())
	if len(sharing) < 2 {
		return nil
	}
	return sharing
}

// largestReferenceHead returns the most items that learn from references through one head.
func largestReferenceHead(m *answers.Model, labelled []Scored) (largest []*answers.Item) {
	ofItem := byItem(labelled)
	heads := map[headPlace][]*answers.Item{}
	for _, it := range m.Items {
		hasReferences := slices.ContainsFunc(ofItem[it.Name], Scored.hasReference)
		if it.Encoder == answers.NoEncoder || it.Criterion != "" || !hasReferences {
			continue
		}
		head := headPlace{encoder: it.Encoder, offset: it.Offset}
		heads[head] = append(heads[head], it)
		if len(heads[head]) > len(largest) {
			largest = heads[head]
		}
	}
	return largest
}

// withContext returns the answers to some items, each with the question and reference that its item remembers.
func withContext(items []*answers.Item, scored []Scored) (own []Scored) {
	named := map[string]*answers.Item{}
	for _, it := range items {
		named[it.Name] = it
	}
	for _, a := range scored {
		if it, ok := named[a.Item]; ok {
			a.Question = cmp.Or(a.Question, it.Question)
			a.Reference = cmp.Or(a.Reference, it.Reference)
			own = append(own, a)
		}
	}
	return own
}

// itemQuantile returns the position below which a share of some answers' items lie, and at least one of them.
func (s splitter) itemQuantile(scored []Scored, purpose string, share float64) float64 {
	var oneOfEach []Scored
	for _, own := range byItem(scored) {
		oneOfEach = append(oneOfEach, own[0])
	}
	return s.quantile(oneOfEach, purpose, max(share, 1/float64(len(oneOfEach))))
}
