package experiment

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/edscore-go/edscore/internal/eval/report"
)

// mostItemsShown is the number of items beyond which tables for each are folded away or pooled.
const mostItemsShown = 12

func (p *answers) present(all []*outcome, best *outcome) presentation {
	d, pooled := best.detail.(answerDetail), best.pooled.(answerDetail)
	if best.saveModel == nil {
		return pretrainedPresentation(all)
	}
	if d.config.Split.Untested {
		shown := untestedPresentation(all, best)
		shown.sections = append(shown.sections, d.probeSection())
		return shown
	}
	shown := presentation{
		verdict: pooled.verdict(), differences: answerDifferences(all), main: answerTable(all, best),
		about: d.metricName() + " against the first rater, on held-out answers; higher is better. The network is the model " +
			"without the n-grams that it is blended with. The baselines were fitted on the same labels, and tfidf chooses a score by the same rule.",
		sections: []report.Section{d.itemSection(), d.confusionSection(), d.confidenceSection()},
	}
	shown.verdict.Detail += armNote(all, best)
	if groups := d.groups(); len(groups) > 0 {
		shown.sections = append(shown.sections, groupSection(groups, d.metricName()))
	}
	if len(d.totals) > 0 {
		shown.sections = slices.Insert(shown.sections, 1, d.totalSection())
	}
	shown.sections = append(shown.sections, d.probeSection(), d.mistakeSection())
	return shown
}

// untestedPresentation shows only the validation figures, under their own name.
func untestedPresentation(all []*outcome, best *outcome) presentation {
	table := report.Table{Columns: []string{"Arm", "Test", "On validation data"}, Highlight: []int{slices.Index(all, best)}}
	for _, o := range all {
		d, test := o.pooled.(answerDetail), "untested"
		if !d.config.Split.Untested {
			test = report.Number(d.overall("model"), 3)
		}
		table.Rows = append(table.Rows, []string{o.arm.Name, test, d.metricName() + " " + report.Number(-o.validation, 3)})
	}
	return presentation{
		main:  table,
		about: "No baseline was tested. The validation answers calibrated the model and chose among any arms, so their figure is not a test.",
		verdict: report.Verdict{
			Tone:     report.Warn,
			Headline: "This model is untested: use it only if the same experiment did well with a test.",
			Detail:   "No answer was held out to test it, so quote only the figures of a run that had a test." + armNote(all, best),
		},
	}
}

// answerTable has a row for each arm's model, then the other methods of the best, and a column for each of a few items.
func answerTable(all []*outcome, best *outcome) report.Table {
	shipped := best.pooled.(answerDetail)
	items := shipped.items
	if len(items) > mostItemsShown || len(items) == 1 {
		items = nil
	}
	t := report.Table{Columns: []string{"Method", "Mean " + shipped.metricName()}, Highlight: []int{slices.Index(all, best)}}
	for _, item := range items {
		t.Columns = append(t.Columns, "Item "+item.Name)
	}
	add := func(name, method string, d answerDetail) {
		d.metric = shipped.metric
		row := []string{name, report.Number(d.overall(method), 3)}
		for _, item := range items {
			row = append(row, report.Number(d.itemMean(item.Name, method, d.metric), 3))
		}
		t.Rows = append(t.Rows, row)
	}
	for _, o := range all {
		name := "model"
		if len(all) > 1 {
			name += " of arm " + o.arm.Name
		}
		if !o.sameTest(best) {
			name += " (another test)"
		}
		add(name, "model", o.pooled.(answerDetail))
	}
	for _, method := range answerMethods[1:] {
		add(method, method, shipped)
	}
	return t
}

func (d answerDetail) itemSection() report.Section {
	columns := []string{"accuracy", "kappa", "macro_f1", "qwk", "adjacent", "smd", "human_qwk", "degradation", "prmse"}
	t := report.Table{
		Title: "The model on each item", Collapsed: len(d.items) > mostItemsShown,
		Columns: []string{"Item", "Answers", "Exact", "Kappa", "Macro-F1", "QWK", "Adjacent", "SMD", "Raters' QWK", "Degradation", "PRMSE", "Bars missed", "Not checked"},
	}
	rowsOf := d.rowsByItem()
	for _, item := range d.items {
		row := []string{item.Name, fmt.Sprint(len(rowsOf[item.Name]))}
		for _, metric := range columns {
			row = append(row, report.Number(d.itemMean(item.Name, "model", metric), 3))
		}
		missed, unchecked := d.missedBars(item.Name)
		t.Rows = append(t.Rows, append(row, strings.Join(missed, ", "), strings.Join(unchecked, ", ")))
	}
	return report.Section{
		Heading: "Agreement with raters", Tables: []report.Table{t},
		Text: "The usual bars for live use are a QWK of at least 0.70, an SMD within 0.15, and a degradation from the " +
			"raters' own QWK of no more than 0.10. A dash is undefined, and never passes a bar.",
	}
}

// confusionSection has a matrix for each item, or for many items one for each set of levels.
func (d answerDetail) confusionSection() report.Section {
	const mostLevels = 15
	var titles []string
	rowsOf := d.rowsByItem()
	members, labels := map[string][]tested{}, map[string][]string{}
	for _, item := range d.items {
		title := strings.TrimSpace("Item " + item.Name)
		if len(d.items) > mostItemsShown {
			title = "Items scored " + strings.Join(item.Levels, ", ")
		}
		titles, labels[title] = appendNew(titles, title), slices.Clone(item.Levels)
		for _, i := range rowsOf[item.Name] {
			t := d.tested[i]
			t.Answer.Score, t.Model.Prediction = levelOf(item, t.Answer.Score), levelOf(item, t.Model.Prediction)
			members[title] = append(members[title], t)
		}
	}
	section := report.Section{Heading: "Confusion", Text: "A row holds the answers that the first rater gave one score. The diagonal is agreement."}
	for _, title := range titles {
		c := report.Confusion{Title: title, Labels: labels[title]}
		for _, t := range members[title] {
			c.Labels = appendNew(c.Labels, t.Answer.Score, t.Model.Prediction)
		}
		if len(c.Labels) > mostLevels || len(members[title]) == 0 {
			continue
		}
		for range c.Labels {
			c.Counts = append(c.Counts, make([]int, len(c.Labels)))
		}
		for _, t := range members[title] {
			c.Counts[slices.Index(c.Labels, t.Answer.Score)][slices.Index(c.Labels, t.Model.Prediction)]++
		}
		section.Confusions = append(section.Confusions, c)
	}
	return section
}

func (d answerDetail) confidenceSection() report.Section {
	every := d.where(nil)
	slices.SortStableFunc(every, func(i, j int) int { return cmp.Compare(confidence(d.tested[i]), confidence(d.tested[j])) })
	calibration, review := report.Series{Name: "model"}, report.Series{Name: "model and people"}
	for bin, bins := 0, min(10, max(1, len(every)/20)); bin < bins; bin++ {
		rows := every[bin*len(every)/bins : (bin+1)*len(every)/bins]
		calibration.X, calibration.Y = append(calibration.X, d.mean(rows, confidence)), append(calibration.Y, d.mean(rows, correctness))
	}
	for tenths := range 11 {
		share := float64(tenths) / 10
		review.X, review.Y = append(review.X, share), append(review.Y, d.afterReview(share))
	}
	text := fmt.Sprintf("Mean confidence is %s, and %s of the scores are right. The model asks for a person on %s of the answers",
		percent(d.mean(every, confidence)), percent(d.mean(every, correctness)), percent(d.mean(every, reviewed)))
	if kept := d.where(func(i int) bool { return !d.tested[i].Model.Review }); len(kept) > 0 {
		text += ", and is right on " + percent(d.mean(kept, correctness)) + " of the others"
	}
	return report.Section{Heading: "Which answers need a person", Text: text + ".", Plots: []report.Plot{
		report.Lines{Title: "Calibration", XLabel: "Confidence", YLabel: "Share that is right", Series: []report.Series{
			calibration, {Name: "ideal", X: []float64{0, 1}, Y: []float64{0, 1}, Dashed: true},
		}},
		report.Lines{
			Title: "People score the least confident", XLabel: "Share of each item's answers sent to people", YLabel: d.metricName(),
			Series: []report.Series{review},
		},
	}}
}

// totalSection shows the agreement on each rubric's total, in each fold.
func (d answerDetail) totalSection() report.Section {
	t := report.Table{Columns: []string{"Item", "Fold", "Method", "Answers", "Exact", "QWK", "SMD"}}
	for _, a := range d.totals {
		row := []string{a.Item, foldName(a.Fold), a.Method, report.Number(a.Metrics["n"], 0)}
		for _, metric := range []string{"exact", "qwk", "smd"} {
			value, defined := a.Metrics[metric]
			if !defined {
				value = math.NaN()
			}
			row = append(row, report.Number(value, 3))
		}
		t.Rows = append(t.Rows, row)
	}
	return report.Section{
		Heading: "Totals", Tables: []report.Table{t},
		Text: "The sum of an item's criteria, on the answers that have a score for each. Every other figure in this report is of the criteria.",
	}
}
