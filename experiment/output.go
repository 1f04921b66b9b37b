package experiment

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"math"
	"os"
	"path/filepath"

	"github.com/edscore-go/edscore/internal/data/folder"
	"github.com/edscore-go/edscore/internal/data/input"
	"github.com/edscore-go/edscore/internal/data/table"
	"github.com/edscore-go/edscore/internal/eval/report"
)

// finish writes what a finished run leaves, run.json last.
func (e *Experiment) finish(ctx context.Context, out string, r *record, all []*outcome, best *outcome, in *Inspection, warnings []string) (*Result, error) {
	if err := best.ship(ctx, filepath.Join(out, "model")); err != nil {
		return nil, err
	}
	shown := best.arm.present(all, best)
	result := &Result{
		Best: best.arm.Name, Verdict: shown.verdict.Headline + "\n" + shown.verdict.Detail,
		Table: append([][]string{shown.main.Columns}, shown.main.Rows...),
	}
	results, predictions := [][]any{{"arm", "method", "item", "fold", "metric", "value"}}, [][]any{{"arm"}}
	for _, column := range best.columns {
		predictions[0] = append(predictions[0], column)
	}
	for _, o := range all {
		for _, row := range o.rows {
			row.Arm = o.arm.Name
			result.Rows, results = append(result.Rows, row), append(results, []any{row.Arm, row.Method, row.Item, row.Fold, row.Metric, row.Value})
		}
		for _, row := range o.predictions {
			predictions = append(predictions, append([]any{o.arm.Name}, row...))
		}
	}
	page := e.page(shown, all, in, warnings, r)
	if err := errors.Join(
		writeCSV(filepath.Join(out, "results.csv"), results),
		writeCSV(filepath.Join(out, "predictions.csv"), predictions),
		writeCSV(filepath.Join(out, "differences.csv"), differenceRows(shown.differences)),
		writeFile(filepath.Join(out, "report.html"), func(w io.Writer) error { return report.Write(w, page) }),
	); err != nil {
		return nil, err
	}
	return result, writeJSON(filepath.Join(out, recordFile), r)
}

// ship saves the model, with the settings by which it reads files. A run that only pre-trains has none.
func (o *outcome) ship(ctx context.Context, dir string) error {
	if o.saveModel == nil {
		return nil
	}
	if err := o.saveModel(dir); err != nil {
		return err
	}
	if err := writeJSON(filepath.Join(dir, input.MappingFile), o.arm.shared().Data.Mapping()); err != nil || o.examine == nil {
		return err
	}
	return o.examine(ctx, dir)
}

// partial names a file while it is being written. The name is fixed, so a crash leaves at most one.
func partial(name string) string { return "." + name + ".partial" }

// writeFile replaces a file only once the new one is whole.
func writeFile(path string, content folder.Content) error {
	temporary := filepath.Join(filepath.Dir(path), partial(filepath.Base(path)))
	if _, err := folder.WriteFile(temporary, content); err != nil {
		_ = os.Remove(temporary) // it may never have been made
		return err
	}
	return os.Rename(temporary, path)
}

func writeJSON(path string, v any) error {
	data, err := json.MarshalIndent(v, "", "  ")
	if err != nil {
		return err
	}
	return writeFile(path, folder.Bytes(append(data, '\n')))
}

// writeCSV writes numbers to six decimals.
func writeCSV(path string, rows [][]any) error {
	return writeFile(path, func(w io.Writer) error {
		csv := table.NewWriter(w)
		for _, row := range rows {
			for i, cell := range row {
				if x, ok := cell.(float64); ok {
					row[i] = math.Round(x*1e6) / 1e6
				}
			}
			if err := csv.Write(row...); err != nil {
				return err
			}
		}
		return csv.Flush()
	})
}
