package sciedbert

import (
	"cmp"
	"slices"
)

// heldOutItems is the share of the questions on which the scoring of new ones is calibrated.
const heldOutItems = 0.2

// planNewItems gives a model a NewItem if it will learn to score questions that it never saw. It returns the fold that calibrates that:
// one whose model has a single item for all questions, and whose validation answers are to questions that its training lacks.
func (r *plan) planNewItems(p foldPlan) *foldPlan {
	m := p.model
	teachers := m.Items
	if !r.pooled() {
		teachers = referenceHead(m, p.labelled())
		if len(teachers) < 2 || r.previous != nil || r.Finetune.Ship == shipBaseline || !*cmp.Or(r.Finetune.NewItems, new(true)) {
			return nil
		}
	}
	first := teachers[0]
	m.NewItem = &item{Scale: first.Scale, Best: first.Best, Worst: first.Worst, Encoder: first.Encoder, Offset: first.Offset}
	m.NewItem.Context = slices.ContainsFunc(teachers, func(it *item) bool { return it.Context })
	m.NeedsReference = !r.pooled()

	only, view := *m.NewItem, *m
	only.Offset = 0
	view.Items, view.NewItem, view.Outputs = []*item{&only}, nil, []int{len(only.Levels)}
	f := fold{splitter: splitter{seed: p.seed, by: splitByItem}, name: p.name}
	f.train, f.validation = withContext(teachers, p.train), withContext(teachers, p.validation)
	if !r.pooled() {
		all := f.labelled()
		f.train, f.validation = f.divide(all, "new items", 0, f.itemQuantile(all, "new items", heldOutItems))
	}
	return &foldPlan{fold: f, model: &view}
}

// referenceHead returns the items that learn from references through one head. Of several such heads it takes the one with most items.
func referenceHead(m *model, labelled []Scored) (most []*item) {
	grouped, heads := byItem(labelled), map[[2]int][]*item{}
	for _, it := range m.Items {
		if it.Encoder == noEncoder || it.Criterion != "" || !slices.ContainsFunc(grouped[it.Name], hasReference) {
			continue
		}
		head := [2]int{it.Encoder, it.Offset}
		heads[head] = append(heads[head], it)
		if len(heads[head]) > len(most) {
			most = heads[head]
		}
	}
	return most
}

// withContext returns the answers to some items, each with the question and reference that its item remembers.
func withContext(items []*item, answers []Scored) (own []Scored) {
	named := map[string]*item{}
	for _, it := range items {
		named[it.Name] = it
	}
	for _, a := range answers {
		if it, ok := named[a.Item]; ok {
			a.Question, a.Reference = cmp.Or(a.Question, it.Question), cmp.Or(a.Reference, it.Reference)
			own = append(own, a)
		}
	}
	return own
}

// itemQuantile returns the position below which a share of some answers' items lie, and at least one.
func (s splitter) itemQuantile(answers []Scored, purpose string, share float64) float64 {
	var firsts []Scored
	for _, scored := range byItem(answers) {
		firsts = append(firsts, scored[0])
	}
	return s.quantile(firsts, purpose, max(share, 1/float64(len(firsts))))
}
