package experiment

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/edscore-go/edscore/internal/data/folder"
	"github.com/edscore-go/edscore/internal/eval/report"
)

// presentation is a pipeline's part of the report.
type presentation struct {
	verdict report.Verdict
	// main is the table of arms against baselines, and about says how to read it.
	main  report.Table
	about string
	// differences are in the headline metric.
	differences []difference
	// sections follow the learning curves.
	sections []report.Section
}

// difference is a paired comparison of an arm's model with a baseline or another arm: the first less the second.
type difference struct {
	arm, against, metric string
	value, low, high     float64
	lowerIsBetter        bool
}

// verdict is "tie" unless the 95% interval is wholly on one side of zero.
func (d difference) verdict() string {
	switch {
	case !(d.high < 0 || d.low > 0):
		return "tie"
	case d.high < 0 == d.lowerIsBetter:
		return "better"
	}
	return "worse"
}

func differenceRows(differences []difference) [][]any {
	rows := [][]any{{"arm", "against", "metric", "difference", "low", "high", "verdict"}}
	for _, d := range differences {
		rows = append(rows, []any{d.arm, d.against, d.metric, d.value, d.low, d.high, d.verdict()})
	}
	return rows
}

// page puts the parts that every report has around the pipeline's own.
func (e *Experiment) page(p presentation, all []*outcome, in *Inspection, warnings []string, r *record) report.Page {
	page := report.Page{
		Title: filepath.Base(e.path), Verdict: p.verdict,
		Subtitle: fmt.Sprintf("edscore %s, libtorch %s, %s", r.Versions["edscore"], r.Versions["libtorch"], r.Device),
		Sections: []report.Section{{Heading: "Against the baselines", Text: p.about, Tables: []report.Table{p.main}}},
	}
	if len(p.differences) > 0 {
		page.Sections = append(page.Sections, differenceSection(p.differences, r.Best, len(all) > 1))
	}
	page.Sections = append(append(page.Sections, curveSection(all, r.Best)), p.sections...)
	if len(warnings) > 0 {
		warnings = slices.Clone(warnings)
		for i, warning := range warnings {
			warnings[i] = e.hideStudents(warning)
		}
		page.Sections = append(page.Sections, report.Section{Heading: "Warnings", Lists: []report.List{{Items: warnings}}})
	}
	resolved, _ := json.MarshalIndent(r.identity, "", "  ") // it was encoded once already, for run.json
	page.Sections = append(page.Sections, report.Section{Heading: "Data and settings", Listings: []report.Listing{
		{Title: "What was read", Text: e.hideStudents(in.String())},
		{Title: "Settings and input hashes", Text: e.hideStudents(string(resolved)), Collapsed: true},
	}})
	return page
}

func differenceSection(differences []difference, best string, several bool) report.Section {
	metric, decimals, side := strings.ToUpper(differences[0].metric), 3, "right"
	if differences[0].lowerIsBetter {
		side = "left"
	}
	table := report.Table{Title: "Every comparison", Columns: []string{"Arm", "Against", "Difference", "95% interval", "Verdict"}, Collapsed: true}
	plot := report.Intervals{XLabel: "Difference in " + metric + " (" + side + " is better)", Reference: new(0.0), ReferenceName: "no difference"}
	if plot.Title = "The model"; several {
		plot.Title = "The model of arm " + best
	}
	verbs := map[string]string{"better": "beats ", "tie": "ties with ", "worse": "loses to "}
	for _, d := range differences {
		table.Rows = append(table.Rows, []string{
			d.arm, d.against, report.Number(d.value, decimals), report.Number(d.low, decimals) + " to " + report.Number(d.high, decimals), d.verdict(),
		})
		if d.arm == best {
			plot.Rows = append(plot.Rows, report.Interval{Name: verbs[d.verdict()] + d.against, Value: d.value, Low: d.low, High: d.high})
		}
	}
	return report.Section{
		Heading: "Are the differences real?", Tables: []report.Table{table}, Plots: []report.Plot{plot},
		Text: "Each bar is a 95% interval from a paired bootstrap. One that includes zero is a tie: this much data can't tell the two apart.",
	}
}

// curveSection shows every stage of pre-training, and the fine-tuning of the arm to ship.
func curveSection(all []*outcome, best string) report.Section {
	const mostSeries = 8
	section := report.Section{
		Heading: "Learning curves",
		Text:    "Pre-training has learned something if its loss on held-out data falls. Fine-tuning that stops early keeps the weights that did best on validation data.",
	}
	stages := report.Table{Columns: []string{"Arm", "Stage", "Steps", "Held-out loss before", "After"}}
	tuning := report.Lines{Title: "Fine-tuning", XLabel: "Step", YLabel: "Validation error"}
	var seen []string
	for _, o := range all {
		for _, c := range o.curves {
			loss, validation := report.Series{Name: "training"}, report.Series{Name: c.stage}
			for _, p := range c.points {
				loss.X, loss.Y = append(loss.X, float64(p.Step)), append(loss.Y, p.Loss)
				if p.Validation != nil {
					validation.X, validation.Y = append(validation.X, float64(p.Step)), append(validation.Y, *p.Validation)
				}
			}
			for _, s := range o.stages {
				if key := jsonKey(c.points); s.Name == c.stage && !slices.Contains(seen, key) {
					seen = append(seen, key)
					stages.Rows = append(stages.Rows, []string{o.arm.Name, s.Name, fmt.Sprint(s.Steps), report.Number(s.Before, 3), report.Number(s.After, 3)})
					section.Plots = append(section.Plots, report.Lines{Title: o.arm.Name + ": " + s.Name, XLabel: "Step", YLabel: "Loss", Series: []report.Series{loss}})
				}
			}
			if o.arm.Name == best && len(validation.X) > 0 && len(tuning.Series) < mostSeries {
				tuning.Series = append(tuning.Series, validation)
			}
		}
	}
	if len(stages.Rows) > 0 {
		section.Tables = append(section.Tables, stages)
	}
	section.Plots = append(section.Plots, tuning)
	return section
}

// pretrainedPresentation is that of a run with no scores to learn from.
func pretrainedPresentation(all []*outcome) presentation {
	table := report.Table{Columns: []string{"Base", "Held-out loss before", "After"}}
	for _, o := range all {
		for _, s := range o.stages {
			dir := filepath.Join(pretrainedDir(o.arm), folder.SafeName(s.Name))
			table.Rows = append(table.Rows, []string{filepath.ToSlash(dir), report.Number(s.Before, 3), report.Number(s.After, 3)})
		}
	}
	return presentation{
		main:  table,
		about: "There were no scores, so no model was made and no baseline was tested. Each stage left an encoder in the run's folder.",
		verdict: report.Verdict{
			Tone:     report.Warn,
			Headline: fmt.Sprintf("Pre-training is done. Once you have scores, set base to this run's %s.", table.Rows[len(table.Rows)-1][0]),
			Detail:   "A falling loss doesn't show that scores will be better: compare that base with the original one, on scores that were not in the corpus.",
		},
	}
}
