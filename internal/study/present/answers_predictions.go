package present

import (
	"io"
	"slices"
	"strings"

	"github.com/edscore-go/edscore/evaluate/heldout"
	"github.com/edscore-go/edscore/internal/lists"
	"github.com/edscore-go/edscore/internal/study/evidence"
)

// WriteAnswerPredictions writes predictions.csv, from each arm's first repeat.
func WriteAnswerPredictions(w io.Writer, study *evidence.Study[*evidence.Answers]) error {
	var others []evidence.Method
	for _, arm := range study.Trained {
		others = lists.AppendNew(others, arm.First.Compared()[1:]...)
		if previous := arm.First.Previous(); previous != "" {
			others = lists.AppendNew(others, previous)
		}
	}
	s := newSheet(w, slices.Concat(
		[]string{"arm", "fold", "id", "item", "group", "score", "second_score"},
		[]string{"prediction", "confidence", "review", "note"},
		others,
	)...)
	for _, arm := range study.Trained {
		for _, p := range arm.First.Cases {
			s.add(answerCells(arm.Name, p, others)...)
		}
	}
	return s.flush()
}

func answerCells(arm string, c heldout.Case, others []evidence.Method) []any {
	groups := strings.Join(lists.Map(c.Groups, heldout.Group.String), ", ")
	p := c.Model()
	cells := []any{arm, evidence.FoldName(c.Fold), c.ID, c.Target, groups, c.Truth.Level, c.Second.Level}
	cells = append(cells, p.Level, p.Confidence, p.Review, p.Note)
	for _, method := range others {
		cells = append(cells, c.By[method].Level)
	}
	return cells
}
