package experiment

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"gonum.org/v1/gonum/stat"

	"github.com/edscore-go/edscore/dpa"
	"github.com/edscore-go/edscore/internal/eval/report"
)

const sameLabels = "Every method learned from the same labels."

func (l *logs) present(all []*outcome, best *outcome) presentation {
	d, pooled := best.detail.(logDetail), best.pooled.(logDetail)
	p := presentation{
		verdict: logVerdict(pooled), differences: logDifferences(all), main: armTable(all, best),
		about: "Mean absolute error on held-out students, in points of the score; lower is better. The model is a blend of its parts: " +
			"the fine-tuned network, a probe on the frozen encoder, a ridge regression, and each fold's best baseline. " + sameLabels,
	}
	p.verdict.Detail += armNote(all, best)
	if chosenAmong(all, best) > 1 {
		p.verdict.Detail += " Every validation fold is also a test fold, so as the best of several its error is a little flattered."
	}
	if len(all) == 1 {
		p.main = methodTable(pooled)
	}
	if !d.has("probe") {
		p.about = "Mean absolute error on held-out students, in points of the score; lower is better. " + sameLabels
	}
	if plot, ok := scarcityPlot(all); ok {
		p.sections = append(p.sections, report.Section{
			Heading: "Error against the share of labels", Plots: []report.Plot{plot},
			Text: "Pre-training pays if its line rises less as labels get scarce.",
		})
	}
	scatter := report.Scatter{XLabel: "True score", YLabel: "Predicted score"}
	for _, each := range d.predictions {
		scatter.X, scatter.Y = append(scatter.X, each.Score.Value), append(scatter.Y, each.Value)
	}
	reading := "Each point is a held-out score."
	if len(d.config.Interval.Range) == 0 && (slices.Min(scatter.Y) < slices.Min(scatter.X) || slices.Max(scatter.Y) > slices.Max(scatter.X)) {
		reading += " Some predictions lie beyond every true score: if the test has limits, give them as data.scale."
	}
	p.sections = append(p.sections, report.Section{
		Heading: "Predicted against true", Plots: []report.Plot{scatter}, Text: reading,
	}, report.Section{
		Heading: "Where it is weakest",
		Text: "Bias is the prediction less the true score. Every regression draws extreme scores towards the middle, so the " +
			"intervals hold fewer of those than of the rest: their level is a promise about all students together.",
		Tables: []report.Table{
			bandTable("By true score", "Score", d, func(p dpa.Prediction) float64 { return p.Score.Value }),
			bandTable("By predicted score", "Prediction", d, func(p dpa.Prediction) float64 { return p.Value }),
			bandTable("By history length", "Interactions", d, func(p dpa.Prediction) float64 { return float64(p.Interactions) }),
		},
	})
	return p
}

func methodTable(d logDetail) report.Table {
	t := report.Table{Columns: []string{"Method", "Role", "MAE", "SD over folds"}, Highlight: []int{0}}
	for _, method := range logMethods {
		role, share := "baseline", 0.0
		for _, f := range d.folds {
			share += f.Mix[method] / float64(len(d.folds))
		}
		switch {
		case !d.has(method) || method == "network" && share > 0.999 && !d.has("probe"):
			continue
		case method == "model":
			role = "to ship"
		case slices.Contains(logParts, method):
			role = fmt.Sprintf("part, %.0f%%", 100*share)
		case share > 0:
			role = fmt.Sprintf("baseline and part, %.0f%%", 100*share)
		}
		mean, deviation := stat.MeanStdDev(d.byFold(missBy(method)), nil)
		t.Rows = append(t.Rows, []string{method, role, d.points(mean), d.points(deviation)})
	}
	return t
}

func armTable(all []*outcome, best *outcome) report.Table {
	t := report.Table{Columns: slices.Concat([]string{"Arm"}, logMethods, []string{"Coverage"}), Highlight: []int{slices.Index(all, best)}}
	for _, o := range all {
		d, row := o.pooled.(logDetail), []string{o.arm.Name}
		if !o.sameTest(best) {
			row[0] += " (another test)"
		}
		for _, method := range logMethods {
			if row = append(row, "–"); d.has(method) {
				row[len(row)-1] = d.points(d.overall(missBy(method)))
			}
		}
		t.Rows = append(t.Rows, append(row, percent(d.overall(covered))))
	}
	return t
}

// points formats an amount of the score, with more decimals for scores that vary by less than 1.
func (d logDetail) points(x float64) string {
	spread := max(missBy("mean").mean(d.predictions), 1e-4)
	return report.Number(x, 2+max(0, int(math.Ceil(-math.Log10(spread)))))
}

func percent(share float64) string { return fmt.Sprintf("%.1f%%", 100*share) }

// scarcityPlot has a line through the arms that differ only in their share of labels, if there are such.
func scarcityPlot(all []*outcome) (plot report.Lines, ok bool) {
	plot = report.Lines{XLabel: "Share of the labels", YLabel: "MAE", LogX: true}
	var keys []string
	var groups [][]*outcome
	for _, o := range all {
		others := *o.arm.pipeline.(*logs)
		others.Finetune.Labels = 0
		if keys = appendNew(keys, jsonKey(others)); len(keys) > len(groups) {
			groups = append(groups, nil)
		}
		g := slices.Index(keys, jsonKey(others))
		groups[g] = append(groups[g], o)
	}
	series := func(name, method string, group []*outcome) report.Series {
		s := report.Series{Name: name, Dashed: method != "model"}
		for _, o := range group {
			d := o.pooled.(logDetail)
			s.X, s.Y = append(s.X, d.config.Finetune.Labels), append(s.Y, d.overall(missBy(method)))
		}
		return s
	}
	for _, group := range groups {
		// The line's name is the parts of the arms' names that they all have.
		parts := strings.Split(group[0].arm.Name, "/")
		for _, o := range group {
			parts = slices.DeleteFunc(parts, func(part string) bool { return !slices.Contains(strings.Split(o.arm.Name, "/"), part) })
		}
		plot.Series = append(plot.Series, series(cmp.Or(strings.Join(parts, "/"), "model"), "model", group))
	}
	plot.Series = append(plot.Series, series("linear", "linear", groups[0]))
	return plot, len(groups) < len(all)
}

// bandTable cuts the predictions into up to five bands of like size, and never parts equal values.
func bandTable(title, heading string, d logDetail, by measure) report.Table {
	t := report.Table{Title: title, Columns: []string{heading, "Scores", "MAE", "linear's MAE", "Bias", "Coverage", "Width"}}
	rest := slices.SortedStableFunc(slices.Values(d.predictions), func(a, b dpa.Prediction) int { return cmp.Compare(by(a), by(b)) })
	bias := measure(func(p dpa.Prediction) float64 { return p.Value - p.Score.Value })
	for left := 5; len(rest) > 0; left-- {
		n := (len(rest) + left - 1) / left
		for n < len(rest) && by(rest[n]) == by(rest[n-1]) {
			n++
		}
		band := rest[:n]
		rest = rest[n:]
		ends := slices.Compact([]string{fmt.Sprintf("%.4g", by(band[0])), fmt.Sprintf("%.4g", by(band[n-1]))})
		t.Rows = append(t.Rows, []string{
			strings.Join(ends, " to "), fmt.Sprint(n),
			d.points(missBy("model").mean(band)), d.points(missBy("linear").mean(band)), d.points(bias.mean(band)),
			percent(measure(covered).mean(band)), d.points(measure(width).mean(band)),
		})
	}
	return t
}
