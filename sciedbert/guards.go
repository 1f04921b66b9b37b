package sciedbert

import (
	"cmp"
	"slices"

	"github.com/edscore-go/edscore/internal/answers"
	"github.com/edscore-go/edscore/internal/text/guard"
	"github.com/edscore-go/edscore/internal/text/probe"
)

// fitGuards gives each item of a fold's model its guard.
func fitGuards(p foldPlan) {
	m, grouped := p.model, byItem(p.labelled())
	var all []guard.Answer
	for i, it := range m.Items {
		for _, a := range grouped[it.Name] {
			credited := !it.EarnsNothing(it.Level(a.Score))
			all = append(all, guard.Answer{Item: i, Text: a.Text, Context: it.ContextOf(a.Answer), Credited: credited})
		}
	}
	usage, topics := guard.Fit(all, len(m.Items))
	m.Lexicons = []*guard.Lexicon{usage}
	for i, it := range m.Items {
		var learned []string
		for _, a := range grouped[it.Name] {
			learned = append(learned, sameWords(a.Text))
		}
		it.Guard = &answers.Guard{Topic: topics[i], Learned: guard.NewSet(learned)}
	}
	if m.NewItem != nil {
		m.NewItem.Guard = &answers.Guard{Topic: guard.FitNewTopic(all)}
	}
}

// warnAboutGuards names the guards that are off.
func (r *plan) warnAboutGuards(m *model) {
	usage := m.Lexicons[0]
	if !usage.English {
		r.Warn("the guard against lists of keywords is off, since the answers don't read as English prose")
	}
	if usage.MinKnownWords == 0 {
		r.Warn("the guard against other languages is off, since the training answers share too few words; score more of them")
	}
	if m.NewItem != nil && m.NewItem.Guard.MinOnTopic == 0 {
		r.Warn("the guard against off-topic answers is off for new questions, since good answers often share no word with their question or reference")
	}
}

// contrastShare of the answers that earned full credit are also learned negated.
const contrastShare = 0.25

// contrasts returns negations of some answers that earned full credit, with the score of a contradiction or else the lowest.
func (r *plan) contrasts(p foldPlan, train []Scored) (negated []Scored) {
	if !r.Finetune.Contrasts {
		return nil
	}
	for _, a := range train {
		it, position := p.model.Find(a.Item), splitter{seed: p.seed}.position(a, "contrast")
		lowest := cmp.Or(it.Worst, it.Levels[0])
		if i := slices.IndexFunc(it.Levels, namesContradiction); i >= 0 {
			lowest = it.Levels[i]
		}
		if it.Credit(it.Level(a.Score)) == 1 && position < contrastShare {
			a.Text, a.Score, a.SecondScore = probe.Negate(a.Text), lowest, ""
			negated = append(negated, a)
		}
	}
	return negated
}
