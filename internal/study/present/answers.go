package present

import (
	"slices"

	"github.com/edscore-go/edscore/internal/eval/report"
	"github.com/edscore-go/edscore/internal/study/evidence"
)

const answersTitle = "Scoring written answers automatically"

// Answers reports on a study of written answers.
func Answers(study *evidence.Study[*evidence.Answers]) *Report {
	first := answerView{study.Shipped.First}
	pooled := answerView{study.Shipped.Pooled}
	if first.PretrainedOnly() {
		return pretrainedReport(&study.Comparison)
	}
	r := &Report{comparison: &study.Comparison, title: answersTitle, format: threeDecimals}
	if first.KeptOnly() {
		r.verdict = keptVerdict()
		table := report.Table{Columns: []string{"Questions", "Scored"}, Rows: [][]string{{"Those kept", "As before"}}}
		r.main = report.Section{Heading: "What the run left", Tables: []report.Table{table}}
		return r
	}
	if first.Untested() {
		r.verdict = untestedVerdict()
		r.main = validationSection(r.comparison)
		r.details = first.junkSections()
	} else {
		r.verdict = pooled.verdict(study.DifferencesOf(study.Best), first.WorstProbe())
		r.main = pooled.methodSection()
		r.addLearning(pooled.learning())
		r.details = append(r.details, first.sections()...)
	}
	r.verdict.addArms(r.comparison, first.Folds() > 1)
	return r
}

// answerView presents the evidence on answers.
type answerView struct{ *evidence.Answers }

// methodSection sets the model beside its network and the baselines, with a column for each of a few items.
func (v answerView) methodSection() report.Section {
	const mostColumns = 5
	items := v.Items()
	if len(items) == 1 || len(items) > mostColumns {
		items = nil
	}
	table := report.Table{Columns: []string{"Method", "Mean " + metricName(v.Metric)}, Highlight: []int{0}}
	for _, item := range items {
		table.Columns = append(table.Columns, "Item "+item.Name)
	}
	for _, method := range v.Compared() {
		row := []string{method, threeDecimals(v.Overall(method))}
		for _, item := range items {
			row = append(row, threeDecimals(item.Mean(method, v.Metric)))
		}
		table.Rows = append(table.Rows, row)
	}
	metric := "Accuracy is the share of held-out answers that got the first rater's score."
	if v.Metric == evidence.QWK {
		metric = "QWK measures agreement with the first rater on held-out answers: " +
			"1 is perfect, and 0 is no better than chance."
	}
	return report.Section{
		Heading: mainHeading,
		Text:    sentences(metric, describeMethods(v.Methods)),
		Tables:  []report.Table{table},
	}
}

// validationSection shows only the validation figures, under their own name.
func validationSection(c *evidence.Comparison) report.Section {
	table := report.Table{
		Columns:   []string{"Arm", "Test", "On validation data"},
		Highlight: []int{slices.Index(c.Arms, c.Best)},
	}
	for _, arm := range c.Arms {
		test := "untested"
		if arm.Tested() {
			test = threeDecimals(arm.Headline.Value)
		}
		validation := metricName(arm.Headline.Metric) + " " + threeDecimals(-arm.ValidationError)
		table.Rows = append(table.Rows, []string{arm.Name, test, validation})
	}
	return report.Section{
		Heading: "On validation data",
		Text: "No baseline was tested. The validation answers calibrated the model and chose among any arms, " +
			"so their figure is not a test.",
		Tables: []report.Table{table},
	}
}
