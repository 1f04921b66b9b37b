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

// hasOutcome is false for an arm that only pre-trained.
func (o *outcome) hasOutcome() bool { return len(o.pooled.([]logDetail)) > 0 }

// headline returns the outcome by which arms are compared.
func (o *outcome) headline() logDetail { return o.pooled.([]logDetail)[0] }

func (l *logs) present(all []*outcome, best *outcome) presentation {
	if !best.hasOutcome() {
		return pretrainedPresentation(all)
	}
	first, pooled := best.detail.([]logDetail), best.pooled.([]logDetail)
	p := presentation{verdict: logVerdict(pooled[0]), differences: logDifferences(all), about: pooled[0].about()}
	p.verdict.Detail += armNote(all, best)
	if chosenAmong(all, best) > 1 && len(pooled[0].testFolds()) > 1 {
		p.verdict.Detail += " Every validation fold is also a test fold, so as the best of several its error is a little flattered."
	}
	if len(pooled) > 1 {
		p.verdict.Detail += fmt.Sprintf(" This is about %s; the report has a verdict on each other outcome.", cmp.Or(pooled[0].name, "the scores"))
	}
	p.main = methodTable(pooled[0])
	if len(all) > 1 {
		p.main = armTable(all, best)
	}
	if plot, ok := scarcityPlot(all, best); ok {
		p.sections = append(p.sections, report.Section{
			Heading: "Error against the share of labels", Plots: []report.Plot{plot},
			Text: "Pre-training pays if its line rises less as labels get scarce.",
		})
	}
	for i, d := range first {
		sections := d.sections()
		if i > 0 {
			verdict := logVerdict(pooled[i])
			sections = slices.Insert(sections, 0, report.Section{
				Heading: "Against the baselines", Text: verdict.Headline + " " + verdict.Detail, Tables: []report.Table{methodTable(pooled[i])},
			})
		}
		for _, s := range sections {
			if len(first) > 1 && d.name != "" {
				s.Heading = d.name + ": " + s.Heading
			}
			p.sections = append(p.sections, s)
		}
	}
	return p
}

// about says how to read the table of methods.
func (d logDetail) about() string {
	text := "Mean absolute error on held-out students, in points of the score; lower is better. "
	if d.isChance() {
		text = "On held-out students. AUC is the chance that a yes gets a higher probability than a no; higher is better. " +
			"The Brier score is the mean squared error of the probability; it and the log loss are better when lower. "
	}
	if d.has("probe") {
		text += "The model is a blend of its parts: the fine-tuned network, a probe on the frozen encoder, " +
			"a ridge regression, and each fold's best baseline. "
	} else if d.has("ridge") {
		text += "The model is a network that corrects ridge, a logistic regression on recent answers. "
	}
	return text + sameLabels
}

// sections returns what the report says of one outcome, after its table of methods.
func (d logDetail) sections() (sections []report.Section) {
	if d.isChance() {
		sections = d.chanceSections()
	} else {
		sections = d.scoreSections()
	}
	if len(d.earlier) > 0 {
		sections = append(sections, d.earlinessSection())
	}
	if groups := d.studentGroups(); len(groups) > 0 {
		sections = append(sections, d.groupSection(groups))
	}
	if len(d.drivers) > 0 {
		sections = append(sections, d.driverSection())
	}
	return sections
}

func (d logDetail) scoreSections() []report.Section {
	scatter := report.Scatter{XLabel: "True score", YLabel: "Predicted score"}
	for _, each := range d.predictions {
		scatter.X, scatter.Y = append(scatter.X, each.Score.Value), append(scatter.Y, each.Value)
	}
	reading := "Each point is a held-out score."
	if len(d.config.Interval.Range) == 0 && (slices.Min(scatter.Y) < slices.Min(scatter.X) || slices.Max(scatter.Y) > slices.Max(scatter.X)) {
		reading += " Some predictions lie beyond every true score: if the test has limits, give them as data.scale."
	}
	return []report.Section{{
		Heading: "Predicted against true", Plots: []report.Plot{scatter}, Text: reading,
	}, {
		Heading: "Where it is weakest",
		Text: "Bias is the prediction less the true score. Every regression draws extreme scores towards the middle, so the " +
			"intervals hold fewer of those than of the rest: their level is a promise about all students together.",
		Tables: []report.Table{
			bandTable("By true score", "Score", d, trueScore),
			bandTable("By predicted score", "Prediction", d, predicted),
			bandTable("By history length", "Interactions", d, func(p dpa.Prediction) float64 { return float64(p.Interactions) }),
		},
	}}
}

// role says what a method is to the model. It is empty for one that is the model itself.
func (d logDetail) role(method string) string {
	share := 0.0
	for _, f := range d.folds {
		share += f.Mix[method] / float64(len(d.folds))
	}
	switch {
	case method == "model":
		return "to ship"
	case method == "network" && share > 0.999 && !d.has("probe"):
		return ""
	case slices.Contains(logParts, method) && d.kind == dpa.KindNextAnswer:
		return "part"
	case slices.Contains(logParts, method):
		return fmt.Sprintf("part, %.0f%%", 100*share)
	case share > 0:
		return fmt.Sprintf("baseline and part, %.0f%%", 100*share)
	}
	return "baseline"
}

func methodTable(d logDetail) report.Table {
	t := report.Table{Columns: []string{"Method", "Role", "MAE", "SD over folds"}, Highlight: []int{0}}
	if d.isChance() {
		t.Columns = []string{"Method", "Role", "AUC", "Brier", "Log loss"}
	}
	for _, method := range d.among(logMethods) {
		row := []string{method, d.role(method)}
		if d.isChance() {
			for _, f := range d.figures(method) {
				row = append(row, d.points(d.overall(f.of)))
			}
		} else {
			mean, deviation := stat.MeanStdDev(d.byFold(d.missBy(method).mean), nil)
			row = append(row, d.points(mean), d.points(deviation))
		}
		if row[1] != "" {
			t.Rows = append(t.Rows, row)
		}
	}
	return t
}

// armTable has each method's error, and then the model's coverage or AUC.
func armTable(all []*outcome, best *outcome) report.Table {
	shipped := best.headline()
	methods := slices.DeleteFunc(slices.Clone(logMethods), func(method string) bool {
		return !slices.ContainsFunc(all, func(o *outcome) bool { return o.hasOutcome() && o.headline().has(method) })
	})
	last := "Coverage"
	if shipped.isChance() {
		last = "Model's AUC"
	}
	t := report.Table{Columns: slices.Concat([]string{"Arm"}, methods, []string{last}), Highlight: []int{slices.Index(all, best)}}
	for _, o := range all {
		row := slices.Repeat([]string{"–"}, len(t.Columns))
		row[0] = o.arm.Name
		if !o.sameTest(best) {
			row[0] += " (another test)"
		}
		t.Rows = append(t.Rows, row)
		if !o.hasOutcome() || o.headline().isChance() != shipped.isChance() {
			continue
		}
		d := o.headline()
		for _, method := range d.among(methods) {
			row[1+slices.Index(methods, method)] = d.points(d.overall(d.missBy(method).mean))
		}
		if d.isChance() {
			row[len(row)-1] = d.points(d.overall(aucBy("model")))
		} else {
			row[len(row)-1] = percent(d.overall(covered.mean))
		}
	}
	return t
}

// points formats an amount of the score, with more decimals for scores that vary by less than 1.
func (d logDetail) points(x float64) string {
	if d.isChance() {
		return report.Number(x, 4)
	}
	spread := max(d.missBy("mean").mean(d.predictions), 1e-4)
	return report.Number(x, 2+max(0, int(math.Ceil(-math.Log10(spread)))))
}

// metricTitle names the error for people.
func (d logDetail) metricTitle() string {
	if d.isChance() {
		return "Brier score"
	}
	return "MAE"
}

func percent(share float64) string { return fmt.Sprintf("%.1f%%", 100*share) }

// scarcityPlot has a line through the arms that differ only in their share of labels, if there are such.
func scarcityPlot(all []*outcome, best *outcome) (plot report.Lines, ok bool) {
	shipped := best.headline()
	all = slices.DeleteFunc(slices.Clone(all), func(o *outcome) bool { return !o.hasOutcome() || o.headline().kind != shipped.kind })
	plot = report.Lines{XLabel: "Share of the labels", YLabel: shipped.metricTitle(), LogX: true}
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
			d := o.headline()
			s.X, s.Y = append(s.X, d.config.Finetune.Labels), append(s.Y, d.overall(d.missBy(method).mean))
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
	baseline := shipped.among([]string{"linear", "logistic"})[0]
	plot.Series = append(plot.Series, series(baseline, baseline, groups[0]))
	return plot, len(groups) < len(all)
}

// bandTable has a row for each fifth of the predictions.
func bandTable(title, heading string, d logDetail, by measure) report.Table {
	t := report.Table{Title: title, Columns: []string{heading, "Scores", "MAE", "linear's MAE", "Bias", "Coverage", "Width"}}
	for _, band := range d.bands(5, by) {
		ends := slices.Compact([]string{fmt.Sprintf("%.4g", by(band[0])), fmt.Sprintf("%.4g", by(band[len(band)-1]))})
		t.Rows = append(t.Rows, []string{
			strings.Join(ends, " to "), fmt.Sprint(len(band)),
			d.points(d.missBy("model").mean(band)), d.points(d.missBy("linear").mean(band)), d.points(bias.mean(band)),
			percent(covered.mean(band)), d.points(width.mean(band)),
		})
	}
	return t
}
