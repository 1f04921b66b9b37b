package present

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/edscore-go/edscore/internal/eval/report"
	"github.com/edscore-go/edscore/internal/study/evidence"
	"github.com/edscore-go/edscore/training"
)

// The report plots only so many stages of pre-training, and so many lines of fine-tuning in one plot.
const mostStagesPlotted, mostFinetunings = 16, 7

// trainingSection shows each distinct stage of pre-training, and the fine-tuning of the arm to ship. There is none if
// nothing took a step of training.
func trainingSection(c *evidence.Comparison) (section report.Section, ok bool) {
	section = report.Section{
		Heading: "How training went",
		Text: "Pre-training has learned something if its loss on held-out data falls. " +
			"Fine-tuning that stops early keeps the weights that did best on validation data. " +
			"A head's accuracy is on one step's training batch, so it is noisy. " +
			"These are the first repeat's curves; metrics.jsonl and the folder tensorboard have them all.",
	}
	table := report.Table{Columns: []string{"Stage", "Steps", "Time", "Held-out loss before", "After"}}
	shown := map[string]bool{}
	for _, arm := range slices.Concat([]*evidence.Arm{c.Best}, c.Arms) {
		for _, curve := range arm.Curves {
			stage, isPretraining := stageOf(arm, curve)
			if !isPretraining || shown[curve.ID] {
				continue
			}
			shown[curve.ID] = true
			name := curve.Stage
			if len(c.Arms) > 1 {
				name = arm.Name + ": " + name
			}
			before := threeDecimals(stage.Before)
			after := threeDecimals(stage.After)
			table.Rows = append(table.Rows, []string{name, strconv.Itoa(stage.Steps), timeOf(curve), before, after})
			if len(section.Galleries) < mostStagesPlotted {
				isLater := len(section.Galleries) > 0
				gallery := report.Gallery{Title: name, Plots: pretrainingPlots(curve), Collapsed: isLater}
				section.Galleries = append(section.Galleries, gallery)
			}
		}
	}

	finetunings := slices.DeleteFunc(slices.Clone(c.Best.Curves), func(curve evidence.Curve) bool {
		_, isPretraining := stageOf(c.Best, curve)
		return isPretraining
	})
	if len(finetunings) > 0 {
		table.Rows = append(table.Rows, finetuningRow(finetunings))
		plots := finetuningPlots(finetunings[:min(len(finetunings), mostFinetunings)])
		section.Galleries = append(section.Galleries, report.Gallery{Title: "Fine-tuning", Plots: plots})
	}
	section.Tables = []report.Table{table}
	return section, len(table.Rows) > 0
}

// stageOf finds the stage of pre-training that a curve is of.
func stageOf(arm *evidence.Arm, curve evidence.Curve) (training.StageResult, bool) {
	i := slices.IndexFunc(arm.Stages, func(stage training.StageResult) bool { return stage.Name == curve.Stage })
	if i < 0 {
		return training.StageResult{}, false
	}
	return arm.Stages[i], true
}

// timeOf adds up how long some stages trained. That is unknown if one came from a checkpoint that holds no times.
func timeOf(curves ...evidence.Curve) string {
	seconds := 0.0
	for _, curve := range curves {
		last := curve.Points[len(curve.Points)-1]
		if last.Metrics == nil {
			return none
		}
		seconds += last.Metrics.Seconds
	}
	return clock(seconds)
}

func finetuningRow(curves []evidence.Curve) []string {
	steps := 0
	for _, curve := range curves {
		steps += curve.Points[len(curve.Points)-1].Step
	}
	return []string{"fine-tuning, in all", strconv.Itoa(steps), timeOf(curves...), none, none}
}

// chart gathers the lines of one plot against the step.
type chart struct {
	title  string
	series []report.Series
}

func (c *chart) add(line string, step int, value float64) {
	i := slices.IndexFunc(c.series, func(s report.Series) bool { return s.Name == line })
	if i < 0 {
		i = len(c.series)
		c.series = append(c.series, report.Series{Name: line})
	}
	c.series[i].X = append(c.series[i].X, float64(step))
	c.series[i].Y = append(c.series[i].Y, value)
}

// plotsOf leaves out the charts that have no lines.
func plotsOf(charts ...chart) []report.Plot {
	var plots []report.Plot
	for _, c := range charts {
		if len(c.series) > 0 {
			plots = append(plots, report.Lines{Title: c.title, XLabel: "Step", Series: c.series})
		}
	}
	return plots
}

// charts are those that every stage has.
type charts struct{ loss, accuracy, rate, norm chart }

func newCharts() *charts {
	return &charts{
		loss:     chart{title: "Training loss"},
		accuracy: chart{title: "Training accuracy"},
		rate:     chart{title: "Learning rate"},
		norm:     chart{title: "Gradient norm"},
	}
}

// add adds a point. The stage names its lines, and is empty if the charts have only one stage. Only then is there
// room for each head's loss.
func (c *charts) add(stage string, p evidence.Point) {
	var heads []training.HeadMetrics
	if p.Metrics != nil {
		heads = p.Metrics.Heads
		c.rate.add(stage, p.Step, p.Metrics.LearningRate)
		c.norm.add(stage, p.Step, p.Metrics.GradientNorm)
	}
	for _, head := range heads {
		if stage == "" {
			c.loss.add("head "+head.Name, p.Step, head.Loss)
		}
		if head.Accuracy != nil {
			c.accuracy.add(lineName(stage, "head "+head.Name), p.Step, *head.Accuracy)
		}
	}
	isOneHeadsLoss := stage == "" && len(heads) == 1 && heads[0].Weight == 1
	if !isOneHeadsLoss {
		c.loss.add(cmp.Or(stage, "total"), p.Step, p.Loss)
	}
}

func lineName(stage, line string) string {
	if stage == "" {
		return line
	}
	return stage + ", " + line
}

func pretrainingPlots(curve evidence.Curve) []report.Plot {
	c := newCharts()
	for _, p := range curve.Points {
		c.add("", p)
	}
	return plotsOf(c.loss, c.accuracy, c.rate, c.norm)
}

func finetuningPlots(curves []evidence.Curve) []report.Plot {
	c := newCharts()
	validation := chart{title: "Validation error"}
	for _, curve := range curves {
		stage := curve.Stage
		if len(curves) == 1 {
			stage = ""
		}
		for _, p := range curve.Points {
			c.add(stage, p)
			if p.Validation != nil {
				validation.add(stage, p.Step, *p.Validation)
			}
		}
	}
	return plotsOf(validation, c.loss, c.accuracy, c.rate, c.norm)
}
