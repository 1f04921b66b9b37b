package evidence

import (
	"slices"
	"strings"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"
)

// All stands for the item or the fold of a figure that is the mean over them.
const All = "all"

// confusionPrefix begins the metric of each cell of a confusion matrix.
const confusionPrefix = "confusion."

// Key says what a figure is of.
type Key struct {
	Method     Method
	Item, Fold string
	// Metric is a [Metric], or a name made from one, such as "mae_at_50".
	Metric string
}

// Row is one figure of an arm in results.csv.
type Row struct {
	Key
	Value float64
}

func newRow(method Method, item, fold, metric string, value float64) Row {
	return Row{Key: Key{Method: method, Item: item, Fold: fold, Metric: metric}, Value: value}
}

// samples gathers the values of each key, and remembers the order in which the keys first came.
type samples struct {
	keys   []Key
	values map[Key][]float64
}

func newSamples() *samples { return &samples{values: map[Key][]float64{}} }

func (s *samples) add(key Key, value float64) {
	if s.values[key] == nil {
		s.keys = append(s.keys, key)
	}
	s.values[key] = append(s.values[key], value)
}

// meanRows averages each figure over the repeats. A headline figure is followed by its standard deviation, as
// METRIC_sd.
func meanRows(repeats [][]Row) []Row {
	if len(repeats) == 1 {
		return repeats[0]
	}
	gathered := newSamples()
	for _, row := range slices.Concat(repeats...) {
		gathered.add(row.Key, row.Value)
	}
	var rows []Row
	for _, key := range gathered.keys {
		values := gathered.values[key]
		mean := stat.Mean(values, nil)
		if strings.HasPrefix(key.Metric, confusionPrefix) { // a count of zero has no row
			mean = floats.Sum(values) / float64(len(repeats))
		}
		rows = append(rows, Row{Key: key, Value: mean})
		if key.isHeadline() {
			key.Metric += "_sd"
			rows = append(rows, Row{Key: key, Value: stat.StdDev(values, nil)})
		}
	}
	return rows
}

func (k Key) isHeadline() bool {
	headlines := []Metric{MAE, QWK, Accuracy, AUC, Brier}
	return k.Item == All && k.Fold == All && slices.Contains(headlines, Metric(k.Metric))
}
