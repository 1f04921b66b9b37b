package present

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"github.com/edscore-go/edscore/evaluate/heldout"
	"github.com/edscore-go/edscore/internal/data/folder"
	"github.com/edscore-go/edscore/internal/eval/report"
	"github.com/edscore-go/edscore/internal/study/evidence"
)

// Report is what there is to say of an experiment's evidence.
type Report struct {
	comparison *evidence.Comparison
	title      string
	verdict    verdict
	// format writes the headline metric.
	format format
	// main has one table, which sets the model to ship beside the other methods.
	main report.Section
	// details are the kind's own sections.
	details []report.Section
}

// verdict is plain advice, with its basis in the field's terms.
type verdict struct {
	report.Verdict
	basis []string
}

func (v *verdict) caution(text string) { v.Cautions = append(v.Cautions, text) }

// warn adds a caution that keeps the verdict from being wholly good.
func (v *verdict) warn(text string) {
	v.caution(text)
	if v.Tone == report.Good {
		v.Tone = report.Warn
	}
}

func (v *verdict) addBasis(text string) { v.basis = append(v.basis, text) }

func toneOf(advice evidence.Advice) report.Tone {
	switch {
	case advice.Against():
		return report.Bad
	case advice == evidence.UseEither:
		return report.Warn
	}
	return report.Good
}

// mainHeading is that of the section that sets the model beside the baselines.
const mainHeading = "The model beside simple methods"

// explainGap says whether the gap to the best baseline is more than luck. The subject ends with its verb.
func explainGap(advice evidence.Advice, subject, truth string) string {
	const clearly = ", by more than luck would explain."
	switch advice {
	case evidence.UseModel:
		return subject + " closer to " + truth + " than that method's" + clearly
	case evidence.UseEither:
		return subject + " not clearly closer to " + truth + " than that method's."
	case evidence.ShipBaseline, evidence.BaselineWins:
		return subject + " further from " + truth + " than that method's" + clearly
	}
	return ""
}

const shipAdvice = "To save the simple method instead, run again in a new folder with finetune.ship: baseline."

// Verdict says what to do and why, in paragraphs of plain text. The first line is the headline.
func (r *Report) Verdict() string {
	v := r.verdict
	paragraphs := []string{v.Headline + "\n" + v.Detail, strings.Join(v.Cautions, "\n"), sentences(v.basis...)}
	paragraphs = slices.DeleteFunc(paragraphs, func(paragraph string) bool { return paragraph == "" })
	return strings.Join(paragraphs, "\n\n")
}

// Advice returns the verdict's first line, and reports whether it is against using the model.
func (r *Report) Advice() (headline string, isAgainst bool) {
	return r.verdict.Headline, r.verdict.Tone == report.Bad
}

// Table returns the table that the report leads with, with the headings first.
func (r *Report) Table() [][]string {
	table := r.main.Tables[0]
	if r.leadsWithArms() {
		table = armTable(r.comparison, r.format)
	}
	return append([][]string{table.Columns}, table.Rows...)
}

func (r *Report) leadsWithArms() bool {
	return len(r.comparison.Arms) > 1 && r.comparison.Best.Tested()
}

// Run is what the report says of the run itself.
type Run struct {
	// Title replaces the report's own, if it is set.
	Title, Subtitle string
	// Versions names the programs that ran it, and the device.
	Versions string
	Warnings []string
	// Data says what was read, and Settings has the resolved settings with the inputs' hashes.
	Data, Settings string
}

// Page puts the sections that every report has around the kind's own.
func (r *Report) Page(run Run) report.Page {
	page := report.Page{Title: cmp.Or(run.Title, r.title), Subtitle: run.Subtitle, Verdict: r.verdict.Verdict}
	add := func(sections ...report.Section) { page.Sections = append(page.Sections, sections...) }

	if r.leadsWithArms() {
		add(armSection(r.comparison, r.format))
	}
	add(r.main)
	if len(r.verdict.basis) > 0 {
		add(basisSection(r.verdict.basis, r.comparison, r.format))
	}
	add(r.details...)
	if section, ok := trainingSection(r.comparison); ok {
		add(section)
	}
	if len(run.Warnings) > 0 {
		add(report.Section{Heading: "Warnings", Lists: []report.List{{Items: run.Warnings}}})
		warnings := noun{"warning", "warnings"}.count(len(run.Warnings))
		caution := "The run gave " + warnings + ", listed near the end of this report."
		page.Verdict.Cautions = slices.Concat(page.Verdict.Cautions, []string{caution})
	}
	if run.Versions == "" {
		return page
	}
	add(report.Section{
		Heading: "Data and settings",
		Text:    "The run used " + run.Versions + ".",
		Listings: []report.Listing{
			{Title: "What was read", Text: run.Data},
			{Title: "Settings and input hashes", Text: run.Settings, Collapsed: true},
		},
	})
	return page
}

// pretrainedReport is that of a run with no scores to learn from.
func pretrainedReport(c *evidence.Comparison) *Report {
	table := report.Table{Columns: []string{"Base", "Held-out loss before", "After"}}
	var last string
	for _, arm := range c.Arms {
		for _, stage := range arm.Stages {
			last = filepath.ToSlash(filepath.Join(arm.PretrainedDir, folder.SafeName(stage.Name)))
			table.Rows = append(table.Rows, []string{last, threeDecimals(stage.Before), threeDecimals(stage.After)})
		}
	}
	advice := report.Verdict{
		Tone:     report.Warn,
		Headline: "There is no model to use yet. Pre-training is done, and the next step needs scores.",
		Detail: "This run studied students' work that has no scores, to give a later model a better start. " +
			"Whether that helps can't be known until there are scores to test it on.",
		Cautions: []string{
			"Once you have scores, set base to this run's " + last + ".",
			"Compare that base with the original one, on scored work that this run didn't read.",
		},
	}
	return &Report{
		comparison: c,
		title:      "Pre-training on work that has no scores",
		verdict:    verdict{Verdict: advice},
		format:     threeDecimals,
		main: report.Section{
			Heading: "What the run left",
			Text: "Each stage left an encoder in the run's folder. " +
				"A falling loss doesn't show that scores will improve.",
			Tables: []report.Table{table},
		},
	}
}

// describeMethods says what the model's parts and the baselines are.
func describeMethods(methods []heldout.Method) string {
	var parts, baselines []string
	for _, m := range methods {
		description := m.Name
		if m.About != "" {
			description += " (" + m.About + ")"
		}
		switch m.Role {
		case heldout.Part:
			parts = append(parts, description)
		case heldout.Baseline, heldout.Constant:
			baselines = append(baselines, description)
		}
	}
	text := "The baselines are simple methods: " + strings.Join(baselines, "; ") + "."
	if len(parts) == 0 {
		return text
	}
	return "The model's parts are " + strings.Join(parts, "; ") + ". It may also blend in a baseline. " + text
}
