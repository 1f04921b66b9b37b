package sciedbert

import (
	"slices"

	"github.com/edscore-go/edscore/internal/answers"
	"github.com/edscore-go/edscore/internal/lists"
)

// marksOf returns, for each item of the fold's model, those of some answers that every rater marked the same way.
func (f foldPlan) marksOf(labelled []Scored) map[*answers.Item]answers.Marks {
	marks := map[*answers.Item]answers.Marks{}
	ofItem := byItem(labelled)
	for _, it := range f.model.Items {
		marks[it] = answers.Marks{}
		for key, alike := range lists.GroupBy(ofItem[it.Name], func(a Scored) uint64 { return it.MarkKey(a.Answer) }) {
			score := canonical(alike[0].Score)
			disputes := func(a Scored) bool {
				return canonical(a.Score) != score || a.SecondScore != "" && canonical(a.SecondScore) != score
			}
			if !slices.ContainsFunc(alike, disputes) {
				marks[it][key] = answers.Mark{Score: score, Count: len(alike)}
			}
		}
	}
	return marks
}
