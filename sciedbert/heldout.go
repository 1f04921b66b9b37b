package sciedbert

import (
	"fmt"

	"github.com/edscore-go/edscore/evaluate/heldout"
	"github.com/edscore-go/edscore/internal/answers"
	"github.com/edscore-go/edscore/internal/lists"
	"github.com/edscore-go/edscore/internal/study/evidence"
)

// testAll scores a fold's test answers by the model and by some contenders. It keeps in each item a summary of them,
// for new answers to be compared with. Other answers would not do, since the n-grams and the guards have learned their
// words.
func (l lesson) testAll(contenders []contender) []heldout.Case {
	summaries := answers.Summaries{}
	cases := make([]heldout.Case, len(l.test))
	for i, a := range l.test {
		s := l.model.Decide(a.Answer, l.tested[i])
		l.model.Summarise(summaries, a.Answer, s)
		cases[i] = l.newCase(a, s)
		for _, c := range contenders {
			if score, ok := c.score(c.tested[i]); ok {
				cases[i].By[c.Name] = heldout.Prediction{Label: heldout.Label{Level: score}}
			}
		}
	}
	for it, summary := range summaries {
		it.Tested = summary
	}
	return cases
}

// score reports false if the contender has no decision for the answer's item.
func (c contender) score(e answers.Encoded) (string, bool) {
	it := e.Item
	d, ok := c.decisions[it]
	if !ok {
		return "", false
	}
	choice := d.Choose(it.Scale, e.Evidence)
	if c.Role == heldout.Constant { // It knows nothing of the answer, not even if it is empty.
		return it.Levels[choice.Level], true
	}
	return it.Spell(it.Settle(choice, c.marks[it], e)), true
}

func (f foldPlan) newCase(a Scored, s answers.Score) heldout.Case {
	c := heldout.Case{
		ID:        a.ID,
		Student:   a.Student,
		Target:    s.Item,
		Fold:      f.name,
		Groups:    a.Groups,
		Truth:     heldout.Label{Level: a.Score},
		Second:    heldout.Label{Level: a.SecondScore},
		Text:      a.Text,
		Question:  a.Question,
		Reference: a.Reference,
		By: map[string]heldout.Prediction{heldout.Model: {
			Label:      heldout.Label{Level: s.Prediction},
			Confidence: s.Confidence,
			Review:     s.Review,
			Note:       s.Note,
		}},
	}
	// Answers share their luck if the split holds them out together, or if their question is new.
	by := f.splitter
	if s.Reasons.Has(answers.ReasonNewItem) {
		by.by = SplitByItem
	} else if by.by == SplitByStudent && a.Student == "" {
		by.by = SplitByAnswer
	}
	c.Unit = fmt.Sprintf("%q", by.unitOf(a))
	return c
}

// addTo adds a fold's cases to a table, with any target that the table lacks.
func (f foldPlan) addTo(table *heldout.Table, cases []heldout.Case) {
	listed := map[string]bool{}
	for _, t := range table.Targets {
		listed[t.Name] = true
	}
	labelled := byItem(f.labelled())
	add := func(name string, it *answers.Item) {
		if !listed[name] {
			target := describe(name, it, it == f.model.NewItem)
			target.Labels = len(labelled[name])
			table.Targets = append(table.Targets, target)
		}
		listed[name] = true
	}
	if f.by != SplitByItem { // There the items that train are never tested, by design.
		for _, it := range f.model.Items {
			add(it.Name, it)
		}
	}
	for i, c := range cases {
		if it := f.model.ItemFor(f.test[i].Answer); it != nil {
			add(c.Target, it)
		}
	}
	table.Cases = append(table.Cases, cases...)
}

func describe(name string, it *answers.Item, isNew bool) heldout.Target {
	t := heldout.Target{Name: name, Kind: heldout.Labels, Levels: it.Levels, Quantity: it.Resolution > 0, New: isNew}
	if it.Ordered() {
		t.Kind = heldout.Levels
	}
	if it.Criterion != "" {
		t.Question = it.QuestionName()
		t.Criterion = it.Criterion
	}
	return t
}

// newTable returns one with no cases.
func (p *plan) newTable() heldout.Table {
	first := p.foldPlans[0]
	table := heldout.Table{Seed: first.Seed, Validation: map[string]float64{}, ShipsBaseline: p.shipsBaseline()}
	if len(first.model.Items) > 0 {
		parts := methods(p.blends).partsFor(answers.Subject{Item: first.model.Items[0]})
		table.Methods = lists.Map(parts, part.Describe)
		table.Unlabelled = p.unlabelled()
	}
	if p.previous != nil {
		table.Methods = append(table.Methods, heldout.Method{Name: methodPrevious, Role: heldout.Previous})
	}
	return table
}

// unlabelled counts the different unscored answers that the first fold reads. With none, it counts the windows of text
// in its stages.
func (p *plan) unlabelled() (count int) {
	first := p.foldPlans[0]
	if len(first.unscored) > 0 {
		return len(lists.GroupBy(first.unscored, func(a Answer) string { return a.Text }))
	}
	for _, s := range first.stages {
		count += s.corpus.Len()
	}
	return count
}

// holdUnready holds each item of the first fold's model that misses the usual bars in its test, so that people score
// its answers. If the answers were too few for any test, it holds every item.
func (r *Result) holdUnready(m *answers.Model, wantedTest bool) error {
	tested, err := evidence.NewAnswers(r.HeldOut, "")
	if err != nil {
		return err
	}
	if wantedTest && tested.Untested() {
		m.HoldAll()
	}
	for _, item := range tested.Unready() {
		m.HoldItem(item.Name)
	}
	m.FlagHeld(r.HeldOut.Cases)
	return nil
}
