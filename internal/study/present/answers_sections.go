package present

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/edscore-go/edscore/internal/eval/report"
	"github.com/edscore-go/edscore/internal/study/evidence"
)

// mostItemsShown is the number of items beyond which what is shown for each is folded away or pooled.
const mostItemsShown = 12

// sections returns what the report says of the answers, after its table of methods.
func (v answerView) sections() []report.Section {
	sections := []report.Section{v.itemSection()}
	if len(v.Totals) > 0 {
		sections = append(sections, v.totalSection())
	}
	sections = append(sections, v.confusionSection())
	if v.Review().Confidence > 0 {
		sections = append(sections, v.reviewSection())
	}
	if groups := v.Groups(); len(groups) > 0 {
		sections = append(sections, v.groupSection(groups))
	}
	return append(append(sections, v.junkSections()...), v.mistakeSection())
}

func (v answerView) itemSection() report.Section {
	items := v.Items()
	section := report.Section{Heading: "Agreement with raters"}
	if v.Metric == evidence.QWK {
		section.Text = "The usual bars for live use are a QWK of at least 0.70, an SMD within 0.15, " +
			"and a degradation of no more than 0.10. " +
			"SMD is how far the model's mean score lies from the rater's, in standard deviations. " +
			"Degradation is how far its QWK falls below that between two raters. " +
			"A dash is undefined, and never passes a bar."
		section.Tables = append(section.Tables, barTable(items, v.Borderline()))
	}
	measures := []evidence.Metric{
		evidence.Accuracy, evidence.Adjacent, evidence.Kappa, evidence.MacroF1, evidence.HumanQWK, evidence.PRMSE,
	}
	if v.Metric != evidence.QWK { // some items may still have an order
		measures = append(measures, evidence.QWK, evidence.SMD, evidence.Degradation)
	}
	section.Tables = append(section.Tables, itemTable("Measures of agreement", items, measures))
	return section
}

func barTable(items []evidence.ItemFigures, borderline []evidence.Borderline) report.Table {
	bars := []evidence.Metric{evidence.QWK, evidence.SMD, evidence.Degradation}
	table := itemTable("The usual bars", items, bars)
	table.Columns = append(table.Columns, "Meets the bars")
	for i, item := range items {
		isOwn := func(b evidence.Borderline) bool { return b.Name == item.Name }
		meets := "yes"
		if !item.Ready() {
			meets = "no: " + describeMisses(item)
		} else if k := slices.IndexFunc(borderline, isOwn); k >= 0 {
			meets = "borderline: QWK " + format(threeDecimals).interval(borderline[k].Estimate)
		} else if len(item.Unchecked) > 0 {
			meets = "yes, degradation unchecked"
		}
		table.Rows[i] = append(table.Rows[i], meets)
	}
	return table
}

// describeMisses names what keeps an item from being ready.
func describeMisses(item evidence.ItemFigures) string {
	var misses []string
	for _, metric := range item.Missed {
		misses = append(misses, metricName(metric))
	}
	for _, metric := range item.Unchecked {
		if metric != evidence.Degradation {
			misses = append(misses, metricName(metric)+" undefined")
		}
	}
	return strings.Join(misses, ", ")
}

// itemTable has the model's metrics on each item. It leaves out a metric that no item has.
func itemTable(title string, items []evidence.ItemFigures, metrics []evidence.Metric) report.Table {
	table := report.Table{Title: title, Columns: []string{"Item", "Answers"}, Collapsed: len(items) > mostItemsShown}
	for _, item := range items {
		table.Rows = append(table.Rows, []string{item.Name, strconv.Itoa(item.Answers)})
	}
	for _, metric := range metrics {
		isDefined := func(item evidence.ItemFigures) bool { return !math.IsNaN(item.Mean(evidence.Model, metric)) }
		if !slices.ContainsFunc(items, isDefined) {
			continue
		}
		table.Columns = append(table.Columns, metricTitle(metric))
		for i, item := range items {
			table.Rows[i] = append(table.Rows[i], threeDecimals(item.Mean(evidence.Model, metric)))
		}
	}
	return table
}

// totalSection shows the agreement on each rubric's total, in each fold.
func (v answerView) totalSection() report.Section {
	table := report.Table{Columns: []string{"Item", "Fold", "Method", "Answers", "Exact", "QWK", "SMD"}}
	for _, total := range v.Totals {
		table.Rows = append(table.Rows, []string{
			total.Item,
			evidence.FoldName(total.Fold),
			total.Method,
			report.Number(evidence.MetricOf(total, evidence.Count), 0),
			threeDecimals(evidence.MetricOf(total, evidence.Exact)),
			threeDecimals(evidence.MetricOf(total, evidence.QWK)),
			threeDecimals(evidence.MetricOf(total, evidence.SMD)),
		})
	}
	return report.Section{
		Heading: "Totals",
		Text: "The sum of an item's criteria, on the answers that have a score for each. " +
			"Every other figure in this report is of the criteria.",
		Tables: []report.Table{table},
	}
}

// confusionSection has a matrix for each item, or for many items one for each set of levels.
func (v answerView) confusionSection() report.Section {
	const mostLevels = 15
	byLevels := len(v.Items()) > mostItemsShown
	prefix := "Item "
	if byLevels {
		prefix = "Items scored "
	}
	section := report.Section{
		Heading: "Where the scores differ",
		Text:    "A row holds the answers that the first rater gave one score. The diagonal is agreement.",
	}
	if v.Folds() > 1 {
		section.Text += " The counts are summed over the folds, so a figure from them differs a little from the folds' mean."
	}
	for _, matrix := range v.Confusions(byLevels, mostLevels) {
		title := strings.TrimSpace(prefix + matrix.Name)
		confusion := report.Confusion{Title: title, RowTitle: "Rater", Labels: matrix.Levels, Counts: matrix.Counts}
		section.Confusions = append(section.Confusions, confusion)
	}
	return section
}

func (v answerView) reviewSection() report.Section {
	model := report.Series{Name: "model"}
	for _, band := range v.ByConfidence() {
		model.X = append(model.X, band.Confidence)
		model.Y = append(model.Y, band.Exact)
	}
	calibration := report.Lines{
		Title:  "Calibration",
		XLabel: "Confidence",
		YLabel: "Share that is right",
		Series: []report.Series{model, ideal},
	}

	together := report.Series{Name: "model and people"}
	for tenths := range 11 {
		share := float64(tenths) / 10
		together.X = append(together.X, share)
		together.Y = append(together.Y, v.AfterReview(share))
	}
	afterReview := report.Lines{
		Title:  "People score the least confident",
		XLabel: "Share of each item's answers sent to people",
		YLabel: metricTitle(v.Metric),
		Series: []report.Series{together},
	}

	review := v.Review()
	text := fmt.Sprintf("Mean confidence is %s, and %s of the scores are right. "+
		"The model asks for a person on %s of the answers",
		percent(review.Confidence), percent(review.Exact), percent(review.Flagged))
	if !math.IsNaN(review.ExactUnflagged) {
		text += ", and is right on " + percent(review.ExactUnflagged) + " of the others"
	}
	return report.Section{
		Heading: "Which answers need a person",
		Text:    text + ".",
		Plots:   []report.Plot{calibration, afterReview},
	}
}
