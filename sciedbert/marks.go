package sciedbert

import (
	"slices"

	"github.com/edscore-go/edscore/internal/answers"
	"github.com/edscore-go/edscore/internal/lists"
)

// fitMarks has each item of the fold's model remember the answers that every rater marked the same way.
func (f foldPlan) fitMarks() {
	ofItem := byItem(f.labelled())
	for _, it := range f.model.Items {
		it.Marks = answers.Marks{}
		for key, alike := range lists.GroupBy(ofItem[it.Name], func(a Scored) uint64 { return it.MarkKey(a.Answer) }) {
			score := canonical(alike[0].Score)
			disputes := func(a Scored) bool {
				return canonical(a.Score) != score || a.SecondScore != "" && canonical(a.SecondScore) != score
			}
			if !slices.ContainsFunc(alike, disputes) {
				it.Marks[key] = answers.Mark{Score: score, Count: len(alike)}
			}
		}
	}
}
