package present

import (
	"fmt"
	"math"
	"strings"

	"github.com/edscore-go/edscore/evaluate/heldout"
	"github.com/edscore-go/edscore/internal/eval/report"
	"github.com/edscore-go/edscore/internal/study/evidence"
)

// Logs reports on a study of students' results.
func Logs(study *evidence.Study[*evidence.Logs]) *Report {
	first := study.Shipped.First.Outcomes
	pooled := study.Shipped.Pooled.Outcomes
	if len(pooled) == 0 {
		return pretrainedReport(&study.Comparison)
	}
	lead := viewOutcome(pooled[0], len(pooled) > 1)
	r := &Report{
		comparison: &study.Comparison,
		title:      lead.title(),
		verdict:    lead.verdict(study.DifferencesOf(study.Best)),
		format:     lead.format,
		main:       lead.lead().methodSection(),
	}
	r.addLearning(lead.learning())
	r.verdict.addArms(r.comparison, lead.CrossValidated())
	if len(pooled) > 1 {
		r.verdict.caution("The model predicts other things too, and the report has advice on each further down.")
	}

	for i, outcome := range first {
		var sections []report.Section
		if i > 0 {
			view := viewOutcome(pooled[i], true)
			sections = append(sections, view.verdictSection())
			if learning := view.learning(); learning.Learning != nil {
				sections = append(sections, learning.section())
			}
		}
		sections = append(sections, viewOutcome(outcome, len(first) > 1).sections()...)
		for _, section := range sections {
			if len(first) > 1 && outcome.Name != "" {
				section.Heading = outcome.Name + ": " + section.Heading
			}
			r.details = append(r.details, section)
		}
	}
	return r
}

// logView presents one outcome.
type logView struct {
	*evidence.Outcome
	format format
	// named is set if the outcome must be told apart from others.
	named bool
}

func viewOutcome(outcome *evidence.Outcome, oneOfSeveral bool) logView {
	decimals := 4
	if !outcome.IsProbability() { // with more for scores that vary by less than 1
		spread := max(outcome.Spread(), 1e-4)
		decimals = 2 + max(0, int(math.Ceil(-math.Log10(spread))))
	}
	return logView{
		Outcome: outcome,
		format:  func(x float64) string { return report.Number(x, decimals) },
		named:   oneOfSeveral && outcome.Name != "",
	}
}

func (v logView) title() string {
	switch v.Kind {
	case heldout.NextAnswer:
		return "Predicting students' next answers from their activity"
	case heldout.YesNo:
		return "Predicting a yes or no from students' activity"
	}
	return "Predicting test scores from students' activity"
}

// methodSection sets the model beside its parts and the baselines.
func (v logView) methodSection() report.Section {
	table := report.Table{Columns: []string{"Method", "Role", "MAE"}, Highlight: []int{0}}
	hasFolds := !math.IsNaN(v.Figures()[0].Deviation)
	if hasFolds {
		table.Columns = append(table.Columns, "SD over folds")
	}
	text := "MAE is the average miss on held-out students, in points of the score; lower is better."
	if v.IsProbability() {
		table.Columns = []string{"Method", "Role", "AUC", "Brier", "Log loss"}
		text = "On held-out students. AUC is the chance that a yes gets a higher probability than a no; " +
			"higher is better. The Brier score is the mean squared error of the probability; " +
			"it and the log loss are better when lower."
	}
	for _, m := range v.Figures() {
		if isWholeModel := !m.IsBaseline && m.Share > 0.999; isWholeModel {
			continue
		}
		row := []string{m.Method, v.role(m)}
		switch {
		case v.IsProbability():
			row = append(row, v.format(m.AUC), v.format(m.Error), v.format(m.LogLoss))
		case hasFolds:
			row = append(row, v.format(m.Error), v.format(m.Deviation))
		default:
			row = append(row, v.format(m.Error))
		}
		table.Rows = append(table.Rows, row)
	}
	if v.Term != "" {
		text = sentences("The students are those of the latest term, "+v.Term+".", text)
	}
	return report.Section{
		Heading: mainHeading,
		Text:    sentences(text, describeMethods(v.Methods)),
		Tables:  []report.Table{table},
	}
}

// role says what a method is to the model.
func (v logView) role(m evidence.LogFigures) string {
	share := fmt.Sprintf("%.0f%%", 100*m.Share)
	switch {
	case m.Method == evidence.Model:
		return "saved"
	case m.IsBaseline && m.Share > 0:
		return "baseline and part, " + share
	case m.IsBaseline:
		return "baseline"
	case m.Share == 0:
		return "part"
	}
	return "part, " + share
}

// verdictSection gives an outcome after the first what the top of the report gives the first.
func (v logView) verdictSection() report.Section {
	advice := v.verdict(nil)
	section := v.lead().methodSection()
	section.Text = sentences(advice.Headline, advice.Detail, strings.Join(advice.Cautions, " "))
	section.Lists = []report.List{{Items: advice.basis}}
	return section
}
