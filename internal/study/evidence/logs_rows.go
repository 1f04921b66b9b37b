package evidence

import (
	"cmp"
	"fmt"

	"github.com/edscore-go/edscore/evaluate/heldout"
)

// namedStatistic is a figure that results.csv has.
type namedStatistic struct {
	metric Metric
	of     statistic
}

func (l *Logs) Rows() []Row {
	var rows []Row
	for _, o := range l.Outcomes {
		item := All
		if len(l.Outcomes) > 1 {
			item = cmp.Or(o.Name, All)
		}
		rows = append(rows, o.methodRows(item)...)
		rows = append(rows, o.learner().rows(item)...)
		rows = append(rows, o.forwardRows(item)...)
		rows = append(rows, o.groupRows(item)...)
		rows = append(rows, o.flaggingRows(item)...)
		rows = append(rows, o.masteryRows(item)...)
	}
	return rows
}

// statisticsOf lists the figures that are reported of a method.
func (o *Outcome) statisticsOf(method Method) []namedStatistic {
	meanError := o.errorOf(method).mean
	switch {
	case o.IsProbability():
		return []namedStatistic{{AUC, aucOf(method)}, {Brier, meanError}, {LogLoss, logLossOf(method).mean}}
	case method == Model && o.HasIntervals():
		return []namedStatistic{{MAE, meanError}, {Coverage, coverage}, {Width, meanWidth}}
	}
	return []namedStatistic{{MAE, meanError}}
}

// methodRows has each method's figures in each fold, at each earlier moment, and on validation data.
func (o *Outcome) methodRows(item string) []Row {
	moments := o.Moments()
	earlier := moments[:len(moments)-1]
	var rows []Row
	for _, method := range o.Compared() {
		for _, s := range o.statisticsOf(method) {
			rows = append(rows, foldRows(method, item, string(s.metric), o.testFolds(), o.byFold(s.of))...)
			for _, moment := range earlier {
				metric := fmt.Sprintf("%s_at_%.0f", s.metric, 100*moment.Progress)
				rows = append(rows, newRow(method, item, All, metric, s.of(moment.predictions)))
			}
		}
		if len(o.Folds) == 0 {
			continue
		}
		var folds []string
		var validation []float64
		for _, fold := range o.Folds {
			folds = append(folds, fold.Name)
			validation = append(validation, fold.Validation[method])
		}
		rows = append(rows, foldRows(method, item, "validation_"+string(o.Metric()), folds, validation)...)
	}
	return rows
}

// forwardRows has each method's figures on the latest term, if that was tested by itself.
func (o *Outcome) forwardRows(item string) (rows []Row) {
	if o.Latest == nil {
		return nil
	}
	for _, method := range o.Compared() {
		for _, s := range o.Latest.statisticsOf(method) {
			rows = append(rows, newRow(method, item, All, "forward_"+string(s.metric), o.Latest.overall(s.of)))
		}
	}
	return rows
}

// foldRows has a figure's value in each fold, and then their mean.
func foldRows(method Method, item, metric string, folds []string, values []float64) []Row {
	var rows []Row
	for i, value := range values {
		if folds[i] != "" {
			rows = append(rows, newRow(method, item, folds[i], metric, value))
		}
	}
	return append(rows, newRow(method, item, All, metric, meanOfDefined(values)))
}

func (o *Outcome) groupRows(item string) []Row {
	statistics := append(o.statisticsOf(Model), namedStatistic{Bias, measure(bias).mean})
	var rows []Row
	for _, group := range o.Groups() {
		for _, s := range statistics {
			metric := fmt.Sprintf("groups.%s.%s.%s", group.Column, group.Value, s.metric)
			rows = append(rows, newRow(Model, item, All, metric, s.of(group.predictions)))
		}
		if o.Kind == heldout.YesNo {
			flags := group.Flags(o.GroupThreshold())
			prefix := fmt.Sprintf("groups.%s.%s.", group.Column, group.Value)
			rows = append(rows,
				newRow(Model, item, All, prefix+"flagged", flags.Flagged),
				newRow(Model, item, All, prefix+"false_alarms", flags.FalseAlarms),
				newRow(Model, item, All, prefix+"missed", flags.Missed),
			)
		}
	}
	return rows
}

func (o *Outcome) flaggingRows(item string) []Row {
	if o.Kind != heldout.YesNo {
		return nil
	}
	var rows []Row
	for _, f := range o.Flag(FlaggedShares) {
		top := fmt.Sprintf("_top_%.0f", 100*f.Share)
		rows = append(rows, newRow(Model, item, All, "precision"+top, f.Precision))
		rows = append(rows, newRow(Model, item, All, "recall"+top, f.Recall))
	}
	return rows
}
