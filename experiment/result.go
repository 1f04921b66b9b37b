package experiment

import (
	"fmt"
	"slices"

	"github.com/edscore-go/edscore/internal/study/evidence"
)

// All is the item or the fold of a figure that is the mean over them.
const All = evidence.All

// Result is a finished run. It is empty on a rank other than 0.
type Result struct {
	// Best is the arm that did best on validation data, of those that can be compared with the first. Its model is
	// the one in the folder model.
	Best string
	// Verdict says in plain words whether to use that model and for what, and then gives the statistics. Its first
	// line is the advice.
	Verdict string
	// Table is the table that the report leads with, with the headings first.
	Table [][]string
	// Rows holds results.csv.
	Rows []Row
}

// Row is one figure. Item and Fold are [All] for the mean over them.
type Row struct {
	Arm, Method, Item, Fold, Metric string
	Value                           float64
}

func newResult(found *findings) *Result {
	result := &Result{Best: found.Best.Name, Verdict: found.report.Verdict(), Table: found.report.Table()}
	for _, arm := range found.Arms {
		for _, row := range arm.Rows {
			result.Rows = append(result.Rows, Row{
				Arm:    arm.Name,
				Method: row.Method,
				Item:   row.Item,
				Fold:   row.Fold,
				Metric: row.Metric,
				Value:  row.Value,
			})
		}
	}
	return result
}

// Figure returns a method's metric in an arm, as its mean over the items and folds. The names are those of
// results.csv, such as "model" and "mae". A name that the results lack is an error, which lists those that they have.
func (r *Result) Figure(arm, method, metric string) (float64, error) {
	var arms, methods, metrics []string
	for _, row := range r.Rows {
		arms = append(arms, row.Arm)
		if row.Arm != arm {
			continue
		}
		methods = append(methods, row.Method)
		if row.Method != method || row.Item != All || row.Fold != All {
			continue
		}
		if row.Metric == metric {
			return row.Value, nil
		}
		metrics = append(metrics, row.Metric)
	}
	switch {
	case len(methods) == 0:
		return 0, fmt.Errorf("the results have no arm %q; they have %q", arm, distinct(arms))
	case !slices.Contains(methods, method):
		return 0, fmt.Errorf("arm %s has no method %q; it has %q", arm, method, distinct(methods))
	}
	return 0, fmt.Errorf("method %s has no metric %q over all items; it has %q", method, metric, distinct(metrics))
}

func distinct(names []string) []string { return slices.Compact(slices.Sorted(slices.Values(names))) }
