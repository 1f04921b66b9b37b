package answers

import (
	"github.com/edscore-go/edscore/internal/eval/drift"
)

// lengthBins has the starts of the bins of an answer's length, in words.
var lengthBins = []float64{0, 1, 3, 5, 10, 20, 40, 80, 160, 320}

// Summaries describes the answers that each item scored.
type Summaries map[*Item]*drift.Summary

// Summarise counts a scored answer under its item, or under each criterion of its rubric.
// It passes over an answer that the model could not score.
func (m *Model) Summarise(into Summaries, a Answer, s Score) {
	if s.Prediction == "" {
		return
	}
	a = m.Read(a)
	if s.Criteria == nil {
		into.add(m.ItemFor(a), a, s)
		return
	}
	for i, criterion := range m.Rubric(a.Item) {
		into.add(criterion, a, s.Criteria[i])
	}
}

func (all Summaries) add(it *Item, a Answer, s Score) {
	if all[it] == nil {
		all[it] = &drift.Summary{}
	}
	summary := all[it]
	summary.Cases++
	summary.AddLevel("score", it.Levels, it.Ordered(), it.Level(s.Prediction))
	summary.AddNumber("length", lengthBins, float64(countWords(a.Text)))
	summary.AddNumber("confidence", drift.Tenths, s.Confidence)
	summary.AddFlag("review", s.Reasons&^ReasonsOfItem != 0)
	if it.Guard != nil {
		summary.AddNumber("unknown_words", drift.Tenths, it.Guard.UnknownShare(a.Text, it.ContextOf(a)))
	} else if known, pairs := it.familiarity(a.Text); pairs > 0 {
		summary.AddNumber("unknown_pairs", drift.Tenths, 1-known)
	}
}
