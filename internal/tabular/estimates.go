package tabular

import (
	"context"
	"encoding/json"
	"io"
	"strings"

	"github.com/edscore-go/edscore/dpa/predict"
	"github.com/edscore-go/edscore/internal/data/history"
)

// Predict returns an estimate for each history, with its factors if explain is set.
func Predict(ctx context.Context, predictor *predict.Predictor, histories []predict.History, explain bool) (
	[]predict.Explanation, error,
) {
	if explain {
		return predictor.Explain(ctx, histories)
	}
	estimates, err := predictor.Predict(ctx, histories)
	results := make([]predict.Explanation, len(estimates))
	for i, e := range estimates {
		results[i].Estimate = e
	}
	return results, err
}

// RoundFactors returns factors as every output has them. The list is never nil.
func RoundFactors(factors []predict.Factor) []predict.Factor {
	rounded := make([]predict.Factor, len(factors))
	for i, f := range factors {
		f.Effect = RoundScore(f.Effect)
		rounded[i] = f
	}
	return rounded
}

// EstimateWriter writes a row for each predicted test.
type EstimateWriter struct {
	options Options
	info    predict.Info
	rows    *rowWriter
}

// NewEstimateWriter returns a writer for the estimates of the model that info describes.
func NewEstimateWriter(out io.Writer, info predict.Info, o Options) *EstimateWriter {
	columns := []string{"student", "taken_at", "prediction", "low", "high", "interactions", "note"}
	if o.Explain {
		columns = append(columns, "explanation")
	}
	if o.Details {
		columns = append(columns, "reasons", "model_version", "level")
	}
	return &EstimateWriter{options: o, info: info, rows: newRowWriter(out, columns, o)}
}

// Write writes the estimate of each history, and flushes. If the options keep columns, kept has each history's cells.
func (w *EstimateWriter) Write(histories []predict.History, estimates []predict.Explanation, kept [][]string) error {
	all := make([][]any, len(histories))
	for i, h := range histories {
		e := estimates[i]
		if h.Interactions == nil {
			e.Note = strings.Replace(e.Note, "no history", "not in the log", 1)
		}
		var low, high any // A probability has no interval, so its cells are empty.
		if !w.info.YesNo {
			low = RoundScore(e.Low)
			high = RoundScore(e.High)
		}
		takenAt := history.Cell(h.TakenAt, w.options.TimeUnit)
		all[i] = []any{h.Student, takenAt, RoundScore(e.Value), low, high, e.Interactions, e.Note}
		if w.options.Explain {
			factors, err := json.Marshal(RoundFactors(e.Factors))
			if err != nil {
				return err
			}
			all[i] = append(all[i], json.RawMessage(factors))
		}
		if w.options.Details {
			all[i] = append(all[i], e.Reasons.String(), w.info.Version, w.info.Level)
		}
		if len(w.options.Keep) > 0 {
			all[i] = append(all[i], cellsOf(kept[i])...)
		}
	}
	return w.rows.write(all)
}
