package sciedbert

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/edscore-go/edscore/internal/eval/metrics"
)

// newModel gives each item of a fold its scale and its place in an encoder's outputs.
func (r *plan) newModel(f fold) (*model, error) {
	m := &model{
		BERT: r.base.config, Pooling: r.Model.Pooling, MaxLength: r.Model.MaxLength,
		QuestionLength: r.Model.QuestionLength, Tokenizer: r.base.tokenizer,
	}
	if r.entails {
		m.Entailment = r.base.weights.Classifier.Activation
	}
	scales, err := metrics.NewScales(r.Scale, r.Scales)
	if err != nil {
		return nil, err
	}
	grouped, families := byItem(f.labelled()), f.byFamily(f.labelled())
	scaleOf := map[string]scale{}
	for _, name := range itemNames(f.labelled()) {
		it := newItem(name, grouped[name])
		family := f.family(name)
		if _, ok := scaleOf[family]; !ok {
			if scaleOf[family], err = newScale(scoresOf(families[family]), r.Finetune.Order, scales.Of(name)); err != nil {
				return nil, fmt.Errorf("%s: %w", it, err)
			}
		}
		it.Scale = scaleOf[family]
		m.Items = append(m.Items, it)
	}
	m.Index()
	r.previous.lend(m)
	sharing := func(it *item) bool {
		// A frozen encoder compares an answer with its context only if it was made to.
		compares := r.Finetune.Encoder == shared || r.Finetune.Encoder == frozen && r.entails
		return r.Finetune.Head == shared || r.Finetune.Head == "" && compares && it.Context
	}
	shareLabels(slices.DeleteFunc(slices.Clone(m.Items), func(it *item) bool { return it.Ordered() || !sharing(it) }))
	findBestLabels(m.Items, grouped)

	heads := map[string]int{} // the offset of each shared head, by its criterion and levels
	var previous *item
	for _, it := range m.Items {
		if len(it.Levels) == 1 {
			it.Encoder = noEncoder
			continue
		}
		if previous == nil || r.Finetune.Encoder == perItem && it.QuestionName() != previous.QuestionName() {
			m.Outputs = append(m.Outputs, 0)
		}
		it.Encoder, previous = len(m.Outputs)-1, it
		levels := fmt.Sprintf("%q %q", it.Criterion, it.Levels)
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

// itemNames lists the items of some answers: by question, and then the criteria as they first occur.
func itemNames(scored []Scored) (names []string) {
	questions := map[string]string{}
	for _, a := range scored {
		if _, ok := questions[a.Item]; !ok {
			questions[a.Item], names = question(a), append(names, a.Item)
		}
	}
	slices.SortStableFunc(names, func(a, b string) int { return compareNames(questions[a], questions[b]) })
	return names
}

func scoresOf(answers []Scored) []string {
	scores := make([]string, len(answers))
	for i, a := range answers {
		scores[i] = a.Score
	}
	return scores
}

// findBestLabels sets Best and Worst for the items whose labels have no order. Those with the same labels decide together.
func findBestLabels(items []*item, grouped map[string][]Scored) {
	alike := map[string][]*item{}
	for _, it := range items {
		if levels := fmt.Sprintf("%q", it.Levels); !it.Ordered() {
			alike[levels] = append(alike[levels], it)
		}
	}
	for _, items := range alike {
		var scored []Scored
		for _, it := range items {
			scored = append(scored, grouped[it.Name]...)
		}
		best, worst := extremeLabels(items[0].Levels, scored)
		for _, it := range items {
			it.Best, it.Worst = best, worst
		}
	}
}

func newItem(name string, answers []Scored) *item {
	it := &item{Name: name, Criterion: answers[0].Criterion}
	var questions, references []string
	for _, a := range answers {
		questions, references = append(questions, a.Question), append(references, a.Reference)
		it.Context = it.Context || a.Question != "" || a.Reference != ""
	}
	it.Question, it.Reference = constant(questions), constant(references)
	return it
}

// compareNames puts numbers first, by value, and then other names.
func compareNames(a, b string) int {
	rank := func(name string) float64 {
		if x, ok := number(name); ok {
			return x
		}
		return math.Inf(1)
	}
	return cmp.Or(cmp.Compare(rank(a), rank(b)), cmp.Compare(a, b))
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
	var fullest []scale
	for _, it := range items {
		i := slices.IndexFunc(fullest, func(fuller scale) bool {
			return !slices.ContainsFunc(it.Levels, func(label string) bool { return fuller.Level(label) < 0 })
		})
		if i < 0 {
			fullest = append(fullest, it.Scale)
		} else {
			it.Levels = fullest[i].Levels
		}
	}
}
