package experiment

import (
	"context"
	"slices"
	"strings"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/edscore-go/edscore/training"
)

// trainRepeats trains an arm as often as it asks. The outcome has the first repeat's model, predictions and curves, and the mean figures.
func (a *arm) trainRepeats(ctx context.Context, options training.Options, m *monitor) (*outcome, error) {
	var repeats []*outcome
	var validations []float64
	for repeat := range a.shared().repeats() {
		var curves []curve
		options.Checkpoint, options.Progress = a.shared().Checkpoint, m.watch(a.Name, repeat, &curves)
		o, err := a.train(ctx, options, repeat)
		if err != nil {
			return nil, err
		}
		if repeat > 0 { // its weights are not needed
			o.saveModel, o.savePretrained = nil, nil
		}
		o.arm, o.curves = a, curves
		repeats, validations = append(repeats, o), append(validations, o.validation)
	}
	first := repeats[0]
	first.pooled, first.validation = a.pool(repeats), stat.Mean(validations, nil)
	if len(repeats) > 1 {
		first.rows = meanRows(repeats)
	}
	return first, nil
}

// meanRows averages each figure over the repeats. A headline figure is followed by its standard deviation, as METRIC_sd.
func meanRows(repeats []*outcome) (rows []Row) {
	var order []Row
	values := map[Row][]float64{}
	for _, o := range repeats {
		for _, row := range o.rows {
			key := row
			key.Value = 0
			if values[key] == nil {
				order = append(order, key)
			}
			values[key] = append(values[key], row.Value)
		}
	}
	for _, key := range order {
		row := key
		row.Value = stat.Mean(values[key], nil)
		if strings.HasPrefix(key.Metric, "confusion.") { // a count of zero has no row
			row.Value = floats.Sum(values[key]) / float64(len(repeats))
		}
		rows = append(rows, row)
		if key.Item == "all" && key.Fold == "all" && slices.Contains([]string{"mae", "qwk", "accuracy", "auc", "brier"}, key.Metric) {
			row.Metric, row.Value = key.Metric+"_sd", stat.StdDev(values[key], nil)
			rows = append(rows, row)
		}
	}
	return rows
}
