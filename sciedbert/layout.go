package sciedbert

import (
	"fmt"
	"maps"
	"slices"
)

// newModel gives each item of some answers its scale and its place in an encoder's outputs.
func (r *plan) newModel(answers []Scored) (*model, error) {
	m := &model{
		BERT: r.base.config, Pooling: r.Model.Pooling, MaxLength: r.Model.MaxLength,
		QuestionLength: r.Model.QuestionLength, Tokenizer: r.base.tokenizer,
	}
	grouped := byItem(answers)
	for _, name := range slices.SortedFunc(maps.Keys(grouped), compareNames) {
		it, err := newItem(name, grouped[name], r.Finetune.Order)
		if err != nil {
			return nil, err
		}
		m.Items = append(m.Items, it)
	}
	m.Index()
	sharing := func(it *item) bool {
		return r.Finetune.Encoder == shared && (r.Finetune.Head == shared || r.Finetune.Head == "" && it.Context)
	}
	shareLabels(slices.DeleteFunc(slices.Clone(m.Items), func(it *item) bool { return it.Ordered() || !sharing(it) }))

	heads := map[string]int{} // the offset of each shared head, by its levels
	for _, it := range m.Items {
		if len(it.Levels) == 1 {
			it.Encoder = noEncoder
			continue
		}
		if len(m.Outputs) == 0 || r.Finetune.Encoder == perItem {
			m.Outputs = append(m.Outputs, 0)
		}
		it.Encoder = len(m.Outputs) - 1
		levels := fmt.Sprintf("%q", it.Levels)
		if offset, ok := heads[levels]; ok && sharing(it) {
			it.Offset = offset
			continue
		}
		if it.Offset = m.Outputs[it.Encoder]; sharing(it) {
			heads[levels] = it.Offset
		}
		m.Outputs[it.Encoder] += len(it.Levels)
	}
	return m, nil
}

func newItem(name string, answers []Scored, order []string) (it *item, err error) {
	it = &item{Name: name}
	var scores, questions, references []string
	for _, a := range answers {
		scores, questions, references = append(scores, a.Score), append(questions, a.Question), append(references, a.Reference)
		it.Context = it.Context || a.Question != "" || a.Reference != ""
	}
	it.Question, it.Reference = constant(questions), constant(references)
	if it.Scale, err = newScale(scores, order); err != nil {
		return nil, fmt.Errorf("%s: %w", it, err)
	}
	return it, nil
}

// constant returns the one text that is not empty, or nothing if there are several.
func constant(texts []string) string {
	texts = slices.Compact(slices.DeleteFunc(texts, func(text string) bool { return text == "" }))
	if len(texts) != 1 {
		return ""
	}
	return texts[0]
}

// shareLabels gives an item the labels of another that has all of its own, since a few dozen answers often miss a rare one.
func shareLabels(items []*item) {
	slices.SortStableFunc(items, func(a, b *item) int { return len(b.Levels) - len(a.Levels) })
	for i, it := range items {
		for _, fuller := range items[:i] {
			if !slices.ContainsFunc(it.Levels, func(label string) bool { return fuller.Level(label) < 0 }) {
				it.Levels = fuller.Levels
				break
			}
		}
	}
}
