package sciedbert

import (
	"github.com/edscore-go/edscore/internal/answers"
	"github.com/edscore-go/edscore/internal/lists"
	"github.com/edscore-go/edscore/internal/text/meaning"
)

// fitGuards gives each item of the fold's model its guard against junk. If checksMeaning is set, each also learns what
// its answers with credit say.
func (f foldPlan) fitGuards(checksMeaning bool) {
	m := f.model
	ofItem := map[*answers.Item][]answers.Scored{}
	for _, a := range f.labelled() {
		it := m.Find(a.Item)
		ofItem[it] = append(ofItem[it], answers.Scored{Answer: a.Answer, Level: it.Level(a.Score)})
	}
	if checksMeaning {
		for it, own := range ofItem {
			it.LearnMeaning(lists.Map(own, func(a answers.Scored) meaning.Credited {
				return meaning.Credited{Statement: meaning.Parse(a.Text), Credit: it.Credit(a.Level)}
			}))
		}
		if m.NewItem != nil {
			m.NewItem.LearnMeaning(nil)
		}
	}
	m.FitGuards(ofItem)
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
