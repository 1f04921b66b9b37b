package tabular

import (
	"cmp"
	"encoding/json"
	"io"
	"slices"

	"github.com/edscore-go/edscore/internal/data/input"
	"github.com/edscore-go/edscore/internal/lists"
	"github.com/edscore-go/edscore/sciedbert/score"
)

// ScoreWriter writes a row for each scored answer.
type ScoreWriter struct {
	options Options
	version string
	// criteria names those of all the model's rubrics, and levels those of all its items.
	criteria, levels []string
	rows             *rowWriter
}

// NewScoreWriter returns a writer for the scores of the model that info describes.
func NewScoreWriter(out io.Writer, info score.Info, o Options) *ScoreWriter {
	w := &ScoreWriter{options: o, version: info.Version}
	items := slices.Clone(info.Items)
	if info.NewItem != nil {
		items = append(items, *info.NewItem)
	}
	for _, it := range items {
		for _, criterion := range it.Criteria {
			w.criteria = lists.AppendNew(w.criteria, criterion.Name)
		}
		for _, level := range it.Levels {
			w.levels = lists.AppendNew(w.levels, level)
		}
	}
	w.rows = newRowWriter(out, w.columns(), o)
	return w
}

func (w *ScoreWriter) columns() []string {
	columns := []string{"id", "item", "prediction", "confidence", "review", "note"}
	for _, name := range w.criteria {
		columns = append(columns, "prediction_"+name, "confidence_"+name)
	}
	if w.options.Details {
		columns = append(columns, "reasons", "model_version")
		for _, level := range w.levels {
			columns = append(columns, "probability_"+level)
		}
	}
	if w.options.Explain {
		columns = append(columns, "explanation")
	}
	return columns
}

// Write writes the result of each row, and flushes.
func (w *ScoreWriter) Write(rows []input.Answer, results []score.Explanation) error {
	all := make([][]any, len(rows))
	for i, row := range rows {
		cells := w.scoreCells(row, results[i].Score)
		if w.options.Explain {
			spans, err := json.Marshal(SpansOf(results[i]))
			if err != nil {
				return err
			}
			cells = append(cells, json.RawMessage(spans))
		}
		all[i] = append(cells, cellsOf(row.Kept.Texts)...)
	}
	return w.rows.write(all)
}

func (w *ScoreWriter) scoreCells(row input.Answer, s score.Score) []any {
	prediction, confidence := predictionCells(s)
	cells := []any{row.ID, cmp.Or(row.Item, s.Item), prediction, confidence, s.Review, s.Note}
	for _, name := range w.criteria {
		prediction, confidence := predictionCells(criterionOf(s, name))
		cells = append(cells, prediction, confidence)
	}
	if w.options.Details {
		cells = append(cells, s.Reasons.String(), w.version)
		for _, level := range w.levels {
			cells = append(cells, probabilityCell(s, level))
		}
	}
	return cells
}

// criterionOf returns the zero score if the answer has no such criterion.
func criterionOf(s score.Score, name string) score.Score {
	for _, criterion := range s.Criteria {
		if criterion.Criterion == name {
			return criterion
		}
	}
	return score.Score{}
}

func predictionCells(s score.Score) (prediction, confidence any) {
	if s.Prediction == "" {
		return nil, nil
	}
	return s.Prediction, RoundProbability(s.Confidence)
}

func probabilityCell(s score.Score, level string) any {
	for _, p := range s.Probabilities {
		if p.Level == level {
			return RoundProbability(p.P)
		}
	}
	return nil
}
