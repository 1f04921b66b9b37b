package present

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/edscore-go/edscore/internal/eval/report"
	"github.com/edscore-go/edscore/internal/study/evidence"
)

// addArms says which arm a verdict is about, and how its figures were made. In a cross-validation, the cases
// that chose the arm are test cases too.
func (v *verdict) addArms(c *evidence.Comparison, crossValidated bool) {
	if len(c.Arms) > 1 {
		v.caution(fmt.Sprintf("This is about %q, the version that was saved of the %d that were tried.",
			c.Best.Name, len(c.Arms)))
	}
	if c.Candidates() > 1 {
		v.addBasis("This is arm " + c.Best.Name + ", which did best on validation data.")
	}
	if c.Candidates() > 1 && crossValidated {
		v.caution("The same students' work helped to choose that version, so its results look a little too good.")
		v.addBasis("Each fold's validation data is tested in other folds, " +
			"so as the best of several its figure is a little flattered.")
	}
	if c.Best.Repeats > 1 {
		v.addBasis(fmt.Sprintf("The figures are means over %d repeats on the same splits, "+
			"and the first repeat's model is saved.", c.Best.Repeats))
	}
}

// Warnings names the arms that can't ship, because they are no rivals of the first.
func Warnings(c *evidence.Comparison) []string {
	first := c.Arms[0]
	var otherSeeds, otherTests []string
	for _, arm := range c.Arms {
		if arm.Seed != first.Seed {
			otherSeeds = append(otherSeeds, arm.Name)
		} else if !arm.SameTest(first) {
			otherTests = append(otherTests, arm.Name)
		}
	}
	var warnings []string
	if len(otherSeeds) > 0 {
		const text = "arms with another seed than %s's are never shipped, since that would reward luck (%s); " +
			"repeats gives the mean over seeds on the same splits"
		warnings = append(warnings, fmt.Sprintf(text, first.Name, strings.Join(otherSeeds, ", ")))
	}
	if len(otherTests) > 0 {
		const text = "arms with other outcomes or another test set than %s's are not compared with it, " +
			"and are never shipped (%s); run one alone to save its model"
		warnings = append(warnings, fmt.Sprintf(text, first.Name, strings.Join(otherTests, ", ")))
	}
	return warnings
}

// armSection has one table of all the arms, and a plot for each compared key.
func armSection(c *evidence.Comparison, format format) report.Section {
	metric := c.Best.Headline.Metric
	var keys []string
	for _, choice := range c.Best.Choices {
		keys = append(keys, choice.Key)
	}
	section := report.Section{
		Heading: "The versions compared",
		Text: sentences(
			"Each version, or arm, is named for its "+strings.Join(keys, " / ")+".",
			fmt.Sprintf("The figure is its %s in the test, and %s.", metricName(metric), direction(metric)),
			"The arm to save is chosen on validation data, so it needn't have the best test figure.",
			"Better and worse are corrected for the number of comparisons by Holm's method, "+
				"but a loss to a baseline is always shown.",
			"A tie means that this much data can't tell the two apart.",
			seedNote(c),
		),
		Tables: []report.Table{armTable(c, format)},
	}
	if slices.ContainsFunc(c.Arms, func(arm *evidence.Arm) bool { return !arm.SameTest(c.Best) }) {
		section.Text += " Some arms had another test, so a gap between them in a plot may be the test's doing."
	}
	for _, effect := range c.Effects() {
		section.Plots = append(section.Plots, effectPlot(effect, metric))
	}
	return section
}

// seedNote says whether the comparisons allow for the luck of training.
func seedNote(c *evidence.Comparison) string {
	if slices.ContainsFunc(c.Arms, func(arm *evidence.Arm) bool { return arm.Repeats == 1 }) {
		return "An arm that was trained only once may owe its place to its seed; set repeats to allow for that."
	}
	return "The comparisons allow for the spread between repeats."
}

func armTable(c *evidence.Comparison, format format) report.Table {
	repeated := slices.ContainsFunc(c.Arms, func(arm *evidence.Arm) bool { return arm.Repeats > 1 })
	table := report.Table{
		Columns:   []string{"Arm", metricTitle(c.Best.Headline.Metric)},
		Highlight: []int{slices.Index(c.Arms, c.Best)},
	}
	if repeated {
		table.Columns = append(table.Columns, "SD of repeats")
	}
	table.Columns = append(table.Columns, "Best baseline", "Beside that", "Beside the saved arm")

	for _, arm := range c.Arms {
		figure, deviation, baseline := none, none, none
		if arm.Tested() && arm.Headline.Metric == c.Best.Headline.Metric {
			figure = format(arm.Headline.Value)
			deviation = format(arm.Deviation)
			baseline = fmt.Sprint(arm.Headline.Baseline, " ", format(arm.Headline.BaselineValue))
		}
		row := []string{arm.Name, figure}
		if repeated {
			row = append(row, deviation)
		}
		besideBaseline, besideBest := standings(c, arm)
		table.Rows = append(table.Rows, append(row, baseline, besideBaseline, besideBest))
	}
	return table
}

// standings says how an arm does beside its best baseline, and beside the arm to ship.
func standings(c *evidence.Comparison, arm *evidence.Arm) (besideBaseline, besideBest string) {
	besideBaseline = none
	besideBest = none
	if arm == c.Best {
		besideBest = "saved"
	} else if !arm.SameTest(c.Best) {
		besideBest = "another test"
	}
	for _, d := range c.DifferencesOf(arm) {
		if d.OtherArm == c.Best.Name {
			besideBest = string(d.CautiousStanding())
		} else if d.Baseline == arm.Headline.Baseline {
			besideBaseline = string(d.CautiousStanding())
		}
	}
	return besideBaseline, besideBest
}

// effectPlot draws lines if the key's values are numbers, and otherwise a row of dots for each value.
func effectPlot(effect evidence.Effect, metric evidence.Metric) report.Plot {
	series := effectSeries(effect)
	title := metricTitle(metric) + " by " + effect.Key
	label := fmt.Sprintf("%s (%s)", metricTitle(metric), direction(metric))
	numbers, areNumbers := parseNumbers(effect.Values)
	if !areNumbers {
		return report.Dots{Title: title, XLabel: label, Rows: effect.Values, Series: series}
	}
	lowest := slices.Min(numbers)
	plot := report.Lines{
		Title:  title,
		XLabel: effect.Key,
		YLabel: label,
		LogX:   lowest > 0 && slices.Max(numbers) >= 10*lowest,
	}
	for _, s := range series {
		isBaseline := s.Name == baselineSeries
		plot.Series = append(plot.Series, report.Series{Name: s.Name, X: numbers, Y: s.Values, Dashed: isBaseline})
	}
	return plot
}

const baselineSeries = "best baseline"

// effectSeries has a series for each combination of the other keys, or if there are many their mean. It has the
// baseline only where that can fairly be set beside every other series.
func effectSeries(effect evidence.Effect) []report.BarSeries {
	const mostSettings = 6
	baseline := report.BarSeries{Name: baselineSeries, Values: effect.Baseline}
	if len(effect.Settings) > mostSettings {
		name := fmt.Sprintf("model, mean of %d arms", len(effect.Settings))
		return []report.BarSeries{{Name: name, Values: effect.Mean}, baseline}
	}
	var series []report.BarSeries
	for _, setting := range effect.Settings {
		series = append(series, report.BarSeries{Name: cmp.Or(setting.Name, "model"), Values: setting.Figures})
	}
	if !effect.BaselineVaries {
		series = append(series, baseline)
	}
	return series
}

func parseNumbers(texts []string) (numbers []float64, ok bool) {
	for _, text := range texts {
		number, err := strconv.ParseFloat(text, 64)
		if err != nil {
			return nil, false
		}
		numbers = append(numbers, number)
	}
	return numbers, true
}
