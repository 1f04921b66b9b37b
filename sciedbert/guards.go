package sciedbert

import (
	"github.com/edscore-go/edscore/internal/answers"
	"github.com/edscore-go/edscore/internal/text/guard"
)

// fitGuards gives each item of the fold's model its guard against junk.
func (f foldPlan) fitGuards() {
	m := f.model
	ofItem := byItem(f.labelled())
	var all []guard.Answer
	for i, it := range m.Items {
		for _, a := range ofItem[it.Name] {
			credited := !it.EarnsNothing(it.Level(a.Score))
			all = append(all, guard.Answer{Item: i, Text: a.Text, Context: it.ContextOf(a.Answer), Credited: credited})
		}
	}
	lexicon, topics := guard.Fit(all, len(m.Items))
	m.Lexicons = []*guard.Lexicon{lexicon}
	for i, it := range m.Items {
		var learned []string
		for _, a := range ofItem[it.Name] {
			learned = append(learned, answers.NormalizeText(a.Text))
		}
		it.Guard = &answers.Guard{Topic: topics[i], Learned: guard.NewSet(learned)}
	}
	if m.NewItem != nil {
		m.NewItem.Guard = &answers.Guard{Topic: guard.FitNewTopic(all)}
	}
}

// warnAboutGuards names the guards that are off.
func (p *plan) warnAboutGuards(m *answers.Model) {
	lexicon := m.Lexicons[0]
	if !lexicon.English {
		p.Warn("the guard against lists of keywords is off, since the answers don't read as English prose")
	}
	if lexicon.MinKnownWords == 0 {
		p.Warn("the guard against other languages is off, since the training answers share too few words; " +
			"score more of them")
	}
	if m.NewItem != nil && m.NewItem.Guard.MinOnTopic == 0 {
		p.Warn("the guard against off-topic answers is off for new questions, " +
			"since good answers often share no word with their question or reference")
	}
}
