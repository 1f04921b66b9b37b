package present

import (
	"fmt"
	"slices"

	"github.com/edscore-go/edscore/internal/eval/report"
	"github.com/edscore-go/edscore/internal/study/evidence"
)

// mostArmsPlotted is the number of arms beyond which only the baselines are plotted beside the saved model.
const mostArmsPlotted = 6

// basisSection has the verdict in the field's terms, and the comparisons that it rests on.
func basisSection(basis []string, c *evidence.Comparison, format format) report.Section {
	section := report.Section{Heading: "The statistics behind the advice", Lists: []report.List{{Items: basis}}}
	differences := c.DifferencesOf(c.Best)
	if len(differences) == 0 {
		return section
	}
	section.Text = "Each interval is from a paired bootstrap. " +
		"One that includes zero is a tie: this much data can't tell the two apart."
	if len(c.Arms) > 1 {
		section.Text += fmt.Sprintf(" The intervals are not corrected for the number of comparisons, but the words "+
			"beside them are, by Holm's method. The pairs of arms are one family of %s, "+
			"and the arms' comparisons with each baseline are another. The file differences.csv has them all.",
			noun{"comparison", "comparisons"}.count(c.Pairs()))
	}
	section.Tables = []report.Table{differenceTable(c, format)}
	if len(c.Arms) > mostArmsPlotted {
		differences = slices.DeleteFunc(differences, func(d evidence.Difference) bool { return d.OtherArm != "" })
	}
	section.Plots = []report.Plot{differencePlot(differences)}
	return section
}

// opponent names what an arm was compared with.
func opponent(d evidence.Difference) string {
	if d.OtherArm != "" {
		return "arm " + d.OtherArm
	}
	return d.Baseline
}

// differenceTable leaves out the pairs of other arms, whose number grows as the square of the arms'.
func differenceTable(c *evidence.Comparison, format format) report.Table {
	table := report.Table{
		Title:     "Every comparison of the saved model",
		Columns:   []string{"Against", "Difference", "95% interval", "Corrected p", "Verdict"},
		Collapsed: true,
	}
	for _, d := range c.DifferencesOf(c.Best) {
		table.Rows = append(table.Rows, []string{
			opponent(d),
			format(d.Value),
			format.interval(d.Estimate),
			pValue(d.CorrectedP),
			string(d.CautiousStanding()),
		})
	}
	return table
}

var standingVerbs = map[evidence.Standing]string{
	evidence.Better: "beats",
	evidence.Tie:    "ties with",
	evidence.Worse:  "loses to",
}

func differencePlot(differences []evidence.Difference) report.Plot {
	metric := differences[0].Metric
	plot := report.Intervals{
		Title:         "The saved model beside other methods",
		XLabel:        fmt.Sprintf("Difference in %s (%s)", metricName(metric), direction(metric)),
		Reference:     new(0.0),
		ReferenceName: "no difference",
	}
	for _, d := range differences {
		name := standingVerbs[d.CautiousStanding()] + " " + opponent(d)
		plot.Rows = append(plot.Rows, report.Interval{Name: name, Value: d.Value, Low: d.Low, High: d.High})
	}
	return plot
}

// addCorrection explains a tie in which the interval leaves out zero.
func (v *verdict) addCorrection(gap evidence.Difference) {
	if gap.Standing() == evidence.Better && gap.CorrectedStanding() == evidence.Tie {
		v.addBasis(fmt.Sprintf("That lead may be luck, given the number of arms and any spread between repeats "+
			"(corrected p = %s).", pValue(gap.CorrectedP)))
	}
}
