package evidence

import (
	"cmp"
	"maps"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/edscore-go/edscore/internal/lists"
)

func (a *Answers) Rows() []Row {
	return slices.Concat(a.agreementRows(), a.modelRows(), a.learner().rows(All), a.confusionRows(), a.probeRows())
}

// agreementRows has every agreement, after its means over folds and items.
func (a *Answers) agreementRows() []Row {
	gathered := newSamples()
	for _, agreement := range a.agreements {
		// The previous model may lack some items, so it has no mean over them.
		gathered.addAgreement(agreement, agreement.Method != a.Previous())
	}
	for _, total := range a.Totals { // which would count its criteria twice in a mean over items
		gathered.addAgreement(total, false)
	}

	var overItems, perItem []Row
	for _, key := range gathered.keys {
		row := Row{Key: key, Value: stat.Mean(gathered.values[key], nil)}
		if key.Metric == string(Count) {
			row.Value = floats.Sum(gathered.values[key])
		}
		if key.Item == All {
			overItems = append(overItems, row)
		} else {
			perItem = append(perItem, row)
		}
	}
	return append(overItems, perItem...)
}

// addAgreement adds each metric under its own item and fold, to the mean over folds, and perhaps to that over items.
func (s *samples) addAgreement(agreement ItemAgreement, overItems bool) {
	items := []string{cmp.Or(agreement.Item, All)}
	if overItems {
		items = lists.AppendNew(items, All)
	}
	folds := lists.AppendNew([]string{FoldName(agreement.Fold)}, All)
	for _, metric := range slices.Sorted(maps.Keys(agreement.Metrics)) {
		for _, item := range items {
			for _, fold := range folds {
				key := Key{Method: agreement.Method, Item: item, Fold: fold, Metric: string(metric)}
				s.add(key, agreement.Metrics[metric])
			}
		}
	}
}

// FoldName calls the one test set of a run without cross-validation "all".
func FoldName(fold string) string { return cmp.Or(fold, All) }

// modelRows has the model's other figures over all items, where they are defined.
func (a *Answers) modelRows() []Row {
	var rows []Row
	add := func(metric string, value float64) {
		if !math.IsNaN(value) {
			rows = append(rows, newRow(Model, All, All, metric, value))
		}
	}
	headline := string(a.Metric)
	for _, name := range slices.Backward(slices.Sorted(maps.Keys(a.Validation))) {
		add(name, a.Validation[name])
	}
	if a.Untested() {
		add(string(Count), 0)
	}
	review := a.Review()
	add("confidence", review.Confidence)
	add("review", review.Flagged)
	add("exact_unflagged", review.ExactUnflagged)
	add(headline+"_with_20_percent_reviewed", a.AfterReview(0.2))
	for _, group := range a.Groups() {
		prefix := "groups." + group.Name + "."
		add(prefix+string(Count), float64(group.Count))
		add(prefix+headline, group.Agreement)
		add(prefix+"dsm", group.DSM)
	}
	return rows
}

// confusionRows has each cell of the model's confusion matrices that isn't zero.
func (a *Answers) confusionRows() []Row {
	var rows []Row
	for _, agreement := range a.agreements {
		if agreement.Method != Model {
			continue
		}
		item := cmp.Or(agreement.Item, All)
		for human, counts := range agreement.Confusion {
			for model, count := range counts {
				if count == 0 {
					continue
				}
				metric := confusionPrefix + agreement.Levels[human] + "." + agreement.Levels[model]
				rows = append(rows, newRow(Model, item, FoldName(agreement.Fold), metric, float64(count)))
			}
		}
	}
	return rows
}

func (a *Answers) probeRows() []Row {
	var rows []Row
	for _, p := range a.Probes {
		if p.Count() > 0 {
			rows = append(rows, newRow(Model, All, All, "probes."+p.Name+".passed", p.Share(p.Passed)))
		}
	}
	return rows
}
