package present

import (
	"io"
	"slices"
	"strings"

	"github.com/edscore-go/edscore/internal/eval/metrics"
	"github.com/edscore-go/edscore/internal/study/evidence"
	"github.com/edscore-go/edscore/sciedbert"
)

// WriteAnswerPredictions writes predictions.csv, from each arm's first repeat.
func WriteAnswerPredictions(w io.Writer, study *evidence.Study[*evidence.Answers]) error {
	others := slices.Clone(evidence.AnswerMethods[1:])
	isUpdate := func(arm *evidence.Trained[*evidence.Answers]) bool { return arm.First.Config.From != "" }
	if slices.ContainsFunc(study.Trained, isUpdate) {
		others = append(others, evidence.Previous)
	}
	s := newSheet(w, slices.Concat(
		[]string{"arm", "fold", "id", "item", "group", "score", "second_score"},
		[]string{"prediction", "confidence", "review", "note"},
		methodColumns(others),
	)...)
	for _, arm := range study.Trained {
		for _, p := range arm.First.Predictions {
			s.add(answerCells(arm.Name, p, others)...)
		}
	}
	return s.flush()
}

func answerCells(arm string, p sciedbert.Prediction, others []evidence.Method) []any {
	a := p.Answer
	groups := strings.Join(metrics.SplitGroups(a.Group), ", ")
	cells := []any{arm, evidence.FoldName(p.Fold), a.ID, a.Item, groups, a.Score, a.SecondScore}
	cells = append(cells, p.Model.Prediction, p.Model.Confidence, p.Model.Review, p.Model.Note)
	for _, method := range others {
		cells = append(cells, p.Methods[string(method)])
	}
	return cells
}
