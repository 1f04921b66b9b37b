package sciedbert

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/edscore-go/edscore/internal/answers"
	"github.com/edscore-go/edscore/internal/eval/metrics"
	"github.com/edscore-go/edscore/internal/method"
)

// newItems returns the items of a fold's labelled answers, each with its scale.
func (p *plan) newItems(f fold) (items []*answers.Item, err error) {
	declared, err := metrics.NewScales(p.Scale, p.Scales)
	if err != nil {
		return nil, err
	}
	labelled := f.labelled()
	ofItem := byItem(labelled)
	ofFamily := f.byFamily(labelled)
	scales := map[string]method.Scale{}
	for _, name := range itemNames(labelled) {
		it := newItem(name, ofItem[name])
		it.Markup = p.Markup
		family := f.family(name)
		if _, ok := scales[family]; !ok {
			scales[family], err = newScale(scoresOf(ofFamily[family]), p.Finetune.Order, declared.Of(name))
			if err != nil {
				return nil, fmt.Errorf("%s: %w", it, err)
			}
		}
		it.Scale = scales[family]
		items = append(items, it)
	}
	return items, nil
}

// newItem makes an item that remembers its question and its reference, if those never vary.
func newItem(name string, scored []Scored) *answers.Item {
	it := &answers.Item{Name: name, Criterion: scored[0].Criterion}
	var questions, references []string
	for _, a := range scored {
		questions = append(questions, a.Question)
		references = append(references, a.Reference)
		if a.Question != "" || a.Reference != "" {
			it.Context = true
		}
	}
	it.Question = onlyText(questions)
	it.Reference = onlyText(references)
	return it
}

// onlyText returns the text that all the texts which aren't empty have. It is empty if they differ.
func onlyText(texts []string) string {
	texts = slices.Compact(without(texts, func(text string) bool { return text == "" }))
	if len(texts) != 1 {
		return ""
	}
	return texts[0]
}

// itemNames lists the items of some answers in order of their questions. A question's criteria are as they first occur.
func itemNames(scored []Scored) (names []string) {
	questions := map[string]string{}
	for _, a := range scored {
		if _, ok := questions[a.Item]; !ok {
			questions[a.Item] = a.question()
			names = append(names, a.Item)
		}
	}
	slices.SortStableFunc(names, func(a, b string) int { return compareNames(questions[a], questions[b]) })
	return names
}

// compareNames puts numbers first, by value, and then other names.
func compareNames(a, b string) int {
	rank := func(name string) float64 {
		if x, ok := method.ParseScore(name); ok {
			return x
		}
		return math.Inf(1)
	}
	return cmp.Or(cmp.Compare(rank(a), rank(b)), cmp.Compare(a, b))
}

func scoresOf(scored []Scored) []string {
	scores := make([]string, len(scored))
	for i, a := range scored {
		scores[i] = a.Score
	}
	return scores
}

// shareLabels gives an item all the labels of another item, if that one has each of the item's own.
// A few dozen answers often miss a rare label. It reorders the list.
func shareLabels(items []*answers.Item) {
	slices.SortStableFunc(items, func(a, b *answers.Item) int { return cmp.Compare(len(b.Levels), len(a.Levels)) })
	var fullest []method.Scale
	for _, it := range items {
		i := slices.IndexFunc(fullest, func(fuller method.Scale) bool { return fuller.Includes(it.Scale) })
		if i < 0 {
			fullest = append(fullest, it.Scale)
		} else {
			it.Levels = fullest[i].Levels
		}
	}
}

// findExtremeLabels sets Best and Worst for the items whose labels have no order.
// Items that have the same labels decide together.
func findExtremeLabels(items []*answers.Item, ofItem map[string][]Scored) {
	byLabels := map[string][]*answers.Item{}
	for _, it := range items {
		if !it.Ordered() {
			labels := fmt.Sprintf("%q", it.Levels)
			byLabels[labels] = append(byLabels[labels], it)
		}
	}
	for _, alike := range byLabels {
		var scored []answers.Scored
		for _, it := range alike {
			for _, a := range ofItem[it.Name] {
				scored = append(scored, answers.Scored{Answer: a.Answer, Level: it.Level(a.Score)})
			}
		}
		best, worst := answers.ExtremeLabels(alike[0].Levels, scored)
		for _, it := range alike {
			it.Best, it.Worst = best, worst
		}
	}
}
