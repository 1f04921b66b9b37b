package present

import (
	"fmt"
	"math"
	"strings"

	"github.com/edscore-go/edscore/evaluate/heldout"
	"github.com/edscore-go/edscore/internal/eval/report"
	"github.com/edscore-go/edscore/internal/study/evidence"
)

// learningView presents a learning curve.
type learningView struct {
	*evidence.Learning
	format format
	// labels is what a reader would call the labels, and axis says what they are counted by.
	labels, axis string
	// work is what the unlabelled work is made of. It is empty if all the work has labels.
	work noun
}

// sentence says what the unlabelled work was worth, and what twice the labels would bring.
func (v learningView) sentence() string {
	doubling := "there are too few " + v.labels + " to say what twice as many would bring"
	switch {
	case math.IsNaN(v.Steps[0].Model.Value):
		doubling = "a network that predicts alone was not tried with other numbers of " + v.labels
	case !math.IsNaN(v.Doubled):
		doubling = fmt.Sprintf("twice as many %s would probably bring the model's %s to about %s",
			v.labels, metricName(v.Metric), v.format(v.Doubled))
	}
	return v.worth() + ", and " + doubling + "."
}

func (v learningView) worth() string {
	studying := "Studying " + v.work.count(v.Unlabelled)
	switch {
	case v.work == noun{}:
		return "All the work has its own labels"
	case v.Unlabelled == 0:
		return "The model studied no " + v.work.many
	case v.Worth == nil || math.IsNaN(v.Worth.Value):
		return "This run can't tell what " + strings.ToLower(studying) + " was worth"
	}

	change := fmt.Sprintf("%s in %s (95%% interval %s)",
		v.format(v.Worth.Value), metricName(v.Metric), v.format.interval(v.Worth.Estimate))
	if v.Finetuned != nil {
		change += " before any fine-tuning"
	}
	switch v.Worth.Standing() {
	case evidence.Better:
		return studying + " helped, with a change of " + change
	case evidence.Worse:
		return studying + " did harm, with a change of " + change
	}
	return studying + " was worth nothing that this test can show, with a change of " + change
}

func (v learningView) section() report.Section {
	model := report.Series{Name: "model"}
	baseline := report.Series{Name: baselineSeries, Dashed: true}
	table := report.Table{
		Title:     "The curve's figures",
		Columns:   []string{v.axis, "Model", "95% interval", "Best baseline", "95% interval"},
		Collapsed: true,
	}
	for _, step := range v.Steps {
		addPoint(&model, step.Labels, step.Model)
		addPoint(&baseline, step.Labels, step.Baseline)
		table.Rows = append(table.Rows, []string{
			report.Number(step.Labels, 0),
			v.format(step.Model.Value), v.format.interval(step.Model),
			v.format(step.Baseline.Value), v.format.interval(step.Baseline),
		})
	}

	plot := report.Lines{
		XLabel: v.axis,
		YLabel: fmt.Sprintf("%s (%s)", metricTitle(v.Metric), direction(v.Metric)),
		LogX:   true,
		Series: []report.Series{model, baseline},
	}
	method := "Each point is fitted to a random share of the " + v.labels + ", and has the same test. " +
		"Its interval allows for the luck of the test, and not for that of the share."
	if v.Finetuned != nil {
		plot.Series[0].Name = "model without fine-tuning"
		table.Columns[1] = "Model without fine-tuning"
		finetuned := report.Series{Name: "model"}
		addPoint(&finetuned, v.Steps[len(v.Steps)-1].Labels, *v.Finetuned)
		plot.Series = append(plot.Series, finetuned)
	}
	return report.Section{
		Heading: "What more " + v.labels + " would bring",
		Text:    sentences(v.sentence(), method),
		Plots:   []report.Plot{plot},
		Tables:  []report.Table{table},
	}
}

func addPoint(s *report.Series, x float64, e evidence.Estimate) {
	s.X = append(s.X, x)
	s.Y = append(s.Y, e.Value)
	s.Low = append(s.Low, e.Low)
	s.High = append(s.High, e.High)
}

// addLearning adds a curve to a report, if there is one. The verdict gets its sentence.
func (r *Report) addLearning(v learningView) {
	if v.Learning != nil {
		r.verdict.addBasis(v.sentence())
		r.details = append(r.details, v.section())
	}
}

func (v answerView) learning() learningView {
	return learningView{
		Learning: v.Learning(),
		format:   threeDecimals,
		labels:   "scores",
		axis:     "Scored answers to each question",
		work:     noun{"unscored text", "unscored texts"},
	}
}

func (v logView) learning() learningView {
	view := learningView{Learning: v.Learning(), format: v.format, labels: "answers", axis: "Answers learned from"}
	if v.Kind != heldout.NextAnswer {
		view.labels = "results"
		view.axis = "Results learned from"
		view.work = noun{"history without its result", "histories without their results"}
	}
	return view
}
