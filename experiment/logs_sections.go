package experiment

import (
	"fmt"

	"github.com/edscore-go/edscore/dpa"
	"github.com/edscore-go/edscore/internal/eval/metrics"
	"github.com/edscore-go/edscore/internal/eval/report"
)

// flaggedShares are the shares of students for which precision and recall are reported.
var flaggedShares = []float64{0.05, 0.1, 0.2, 0.3, 0.4, 0.5}

func (d logDetail) chanceSections() []report.Section {
	model := report.Series{Name: "model"}
	for _, band := range d.bands(10, predicted) {
		model.X, model.Y = append(model.X, predicted.mean(band)), append(model.Y, trueScore.mean(band))
	}
	ideal := report.Series{Name: "ideal", X: []float64{0, 1}, Y: []float64{0, 1}, Dashed: true}
	sections := []report.Section{{
		Heading: "Do the probabilities hold?",
		Text:    "Each point is a tenth of the held-out predictions. On the dashed line, a probability of 30% comes true 30% of the time.",
		Plots:   []report.Plot{report.Lines{XLabel: "Predicted probability", YLabel: "True rate", Series: []report.Series{model, ideal}}},
	}}
	if d.kind == dpa.KindYesNo {
		sections = append(sections, d.flaggingSection())
	}
	return sections
}

func (d logDetail) flaggingSection() report.Section {
	ranking := rankBy("model", d.predictions)
	precisions, recalls := report.Series{Name: "precision"}, report.Series{Name: "recall"}
	for step := 1; step <= 50; step++ {
		share := float64(step) / 50
		precision, recall := ranking.Flagging(share)
		precisions.X, precisions.Y = append(precisions.X, share), append(precisions.Y, precision)
		recalls.X, recalls.Y = append(recalls.X, share), append(recalls.Y, recall)
	}
	ranked := d.sortedBy(predicted)
	table := report.Table{Columns: []string{"Flagged", "Probability from", "Precision", "Recall"}}
	for _, share := range flaggedShares {
		precision, recall := ranking.Flagging(share)
		lowest := ranked[int((1-share)*float64(len(ranked)))]
		table.Rows = append(table.Rows, []string{percent(share), report.Number(lowest.Value, 2), percent(precision), percent(recall)})
	}
	return report.Section{
		Heading: "If you flag the students with the highest probabilities",
		Text:    "Precision is the share of the flagged who are a yes. Recall is the share of all who are a yes that get flagged.",
		Tables:  []report.Table{table},
		Plots:   []report.Plot{report.Lines{XLabel: "Share of students flagged", YLabel: "Share", Series: []report.Series{precisions, recalls}}},
	}
}

func (d logDetail) earlinessSection() report.Section {
	at, shares := d.moments()
	plot := report.Lines{XLabel: "Share of the way to the test", YLabel: d.metricTitle()}
	for _, method := range appendNew([]string{"model", "mean"}, d.bestBaseline()) {
		series := report.Series{Name: method, X: shares, Dashed: method != "model"}
		for _, share := range shares {
			series.Y = append(series.Y, d.missBy(method).mean(at[share]))
		}
		plot.Series = append(plot.Series, series)
	}
	table := report.Table{Columns: append([]string{"Asked at", "Scores"}, d.breakdownColumns()...)}
	for _, share := range shares {
		table.Rows = append(table.Rows, append([]string{percent(share), fmt.Sprint(len(at[share]))}, d.breakdown(at[share])...))
	}
	return report.Section{
		Heading: "How early can you ask?", Tables: []report.Table{table}, Plots: []report.Plot{plot},
		Text: "Each held-out history was cut after a share of its interactions, or of its days if times count from the start of " +
			"the course. The baselines were fitted to cut histories too, and were told which kind each was; the model was not.",
	}
}

func (d logDetail) breakdownColumns() []string {
	if d.isChance() {
		return []string{"AUC", "Brier", "mean's Brier", "True rate", "Bias"}
	}
	return []string{"MAE", "mean's MAE", "Coverage", "Width", "Bias"}
}

// breakdown returns the model's figures on some of the predictions.
func (d logDetail) breakdown(some []dpa.Prediction) []string {
	model, mean := d.points(d.missBy("model").mean(some)), d.points(d.missBy("mean").mean(some))
	if d.isChance() {
		return []string{d.points(aucBy("model")(some)), model, mean, percent(trueScore.mean(some)), d.points(bias.mean(some))}
	}
	return []string{model, mean, percent(covered.mean(some)), d.points(width.mean(some)), d.points(bias.mean(some))}
}

func (d logDetail) groupSection(groups []studentGroup) report.Section {
	table := report.Table{Columns: append([]string{"Group", "Scores"}, d.breakdownColumns()...)}
	table.Columns = append(table.Columns, "95% interval")
	for _, g := range groups {
		var students []string
		for _, p := range g.predictions {
			students = append(students, p.Score.Student)
		}
		low, high := metrics.Bootstrap(students, d.config.Seed, func(rows []int) (mean float64) {
			for _, i := range rows {
				mean += bias(g.predictions[i]) / float64(len(rows))
			}
			return mean
		})
		row := append([]string{g.column + ": " + g.value, fmt.Sprint(len(g.predictions))}, d.breakdown(g.predictions)...)
		table.Rows = append(table.Rows, append(row, d.points(low)+" to "+d.points(high)))
	}
	return report.Section{
		Heading: "Are groups treated alike?", Tables: []report.Table{table},
		Text: "The model never reads a student's group. Bias is the prediction less the truth, and the interval is the bias's. " +
			"A group of fewer than five students is left out.",
	}
}
