package tabular

import (
	"io"
	"strings"

	"github.com/edscore-go/edscore/internal/data/history"
	"github.com/edscore-go/edscore/internal/logs"
)

// EstimateWriter writes a row for each predicted test.
type EstimateWriter struct {
	options Options
	level   float64
	rows    *rowWriter
}

// NewEstimateWriter returns a writer for the estimates of the model that info describes.
func NewEstimateWriter(out io.Writer, info logs.Info, o Options) *EstimateWriter {
	columns := []string{"student", "taken_at", "prediction", "low", "high", "interactions", "note"}
	if o.Details {
		columns = append(columns, "reasons", "model_version", "level")
	}
	return &EstimateWriter{options: o, level: info.Level, rows: newRowWriter(out, columns, o)}
}

// Write writes the estimate of each history, and flushes. If the options keep columns, kept has each history's cells.
func (w *EstimateWriter) Write(histories []history.History, estimates []logs.Estimate, kept [][]string) error {
	all := make([][]any, len(histories))
	for i, h := range histories {
		e := estimates[i]
		if h.Interactions == nil {
			e.Note = strings.Replace(e.Note, "no history", "not in the log", 1)
		}
		all[i] = []any{
			h.Student, timeCell(h.TakenAt), RoundScore(e.Value), RoundScore(e.Low), RoundScore(e.High),
			e.Interactions, e.Note,
		}
		if w.options.Details {
			all[i] = append(all[i], e.Reasons.String(), w.options.Version, w.level)
		}
		if len(w.options.Keep) > 0 {
			all[i] = append(all[i], cellsOf(kept[i])...)
		}
	}
	return w.rows.write(all)
}
