package present

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/edscore-go/edscore/evaluate/heldout"
	"github.com/edscore-go/edscore/internal/eval/report"
	"github.com/edscore-go/edscore/internal/study/evidence"
)

// describeWhen completes "it was asked".
func describeWhen(w evidence.When) string {
	const day = 24 * time.Hour
	switch {
	case w.Undated:
		return "after all of each student's work"
	case w.Interactions > 0:
		return "after " + noun{"interaction", "interactions"}.count(w.Interactions)
	case w.Elapsed == 0:
		return "at the time of each test"
	case w.Elapsed < 2*day && w.InCourseTime:
		return w.Elapsed.Round(time.Second).String() + " from the start"
	case w.Elapsed < 2*day:
		return w.Elapsed.Round(time.Second).String() + " after each student began"
	case w.InCourseTime:
		return fmt.Sprintf("on day %.0f", w.Elapsed.Hours()/24)
	}
	return fmt.Sprintf("%.0f days after each student began", w.Elapsed.Hours()/24)
}

// explainWhen says when the test's figure was asked for, and what the figure was earlier.
func (v logView) explainWhen() string {
	if v.Kind == heldout.NextAnswer {
		return ""
	}
	moments := v.Moments()
	last := moments[len(moments)-1]
	text := "It was asked " + describeWhen(last.When) + "."
	if last.Undated && len(v.Folds) == 0 { // The table of another system need not say when it asked.
		return ""
	}
	if last.Undated {
		text = "It was asked " + describeWhen(last.When) + ", when it already shows who stopped early."
	}
	var earlier []string
	for _, moment := range moments[:len(moments)-1] {
		figure := v.format(moment.Errors[evidence.Model])
		if v.IsProbability() {
			figure = plainPercent(moment.AUC)
		}
		if !v.IsProbability() || !math.IsNaN(moment.AUC) {
			earlier = append(earlier, figure+" "+describeWhen(moment.When))
		}
	}
	if len(earlier) == 0 {
		return text
	}
	verb := "was off by"
	if v.IsProbability() {
		verb = "told them apart"
	}
	return fmt.Sprintf("%s Asked earlier, it %s %s.", text, verb, strings.Join(earlier, ", "))
}

func (v logView) momentSection() report.Section {
	moments := v.Moments()
	baseline := v.BestBaseline()
	plot := report.Lines{XLabel: "Share of the way to the test", YLabel: metricTitle(v.Metric())}
	for _, method := range slices.Compact([]evidence.Method{evidence.Model, v.Guess(), baseline}) {
		series := report.Series{Name: method, Dashed: method != evidence.Model}
		for _, moment := range moments {
			series.X = append(series.X, moment.Progress)
			series.Y = append(series.Y, moment.Errors[method])
		}
		plot.Series = append(plot.Series, series)
	}
	table := report.Table{Columns: append([]string{"Asked at", "That is"}, v.subsetColumns(baseline)...)}
	for _, moment := range moments {
		cells := v.subsetCells(moment.Subset, baseline)
		table.Rows = append(table.Rows, append([]string{percent(moment.Progress), describeWhen(moment.When)}, cells...))
	}
	return report.Section{
		Heading: "How early can you ask?",
		Text: "Every held-out history was cut at the same moments, whenever it went on to end. The baselines were " +
			"fitted to cut histories too, and were told which kind each was; the model was not.",
		Tables: []report.Table{table},
		Plots:  []report.Plot{plot},
	}
}
