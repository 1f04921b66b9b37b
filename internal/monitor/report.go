package monitor

import (
	"fmt"
	"io"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/edscore-go/edscore/internal/data/display"
	"github.com/edscore-go/edscore/internal/eval/metrics"
	"github.com/edscore-go/edscore/internal/eval/report"
)

// Print writes the verdict and the tables as text that fits a terminal.
func (r *Result) Print(out io.Writer) error {
	var text strings.Builder
	text.WriteString(display.Paragraphs(r.verdict().Headline, display.Width) + "\n")
	for _, line := range slices.Concat(r.Alarms, r.Notes) {
		text.WriteString(display.Wrap("- " + line + "\n"))
	}
	for _, table := range r.changeTables() {
		text.WriteString("\n" + display.Table("", rowsOf(table)))
	}
	for _, table := range r.agreementTables() {
		text.WriteString("\n" + display.Figures(rowsOf(table)))
	}
	_, err := io.WriteString(out, text.String())
	return err
}

// rowsOf gives a table's header and then its rows.
func rowsOf(table report.Table) [][]string { return append([][]string{table.Columns}, table.Rows...) }

// WritePage writes the report as one HTML file.
func (r *Result) WritePage(w io.Writer) error {
	page := report.Page{
		Title:    fmt.Sprintf("%d new %s", r.Cases, r.Unit),
		Subtitle: "Model version " + r.ModelVersion,
		Verdict:  r.verdict(),
	}
	var findings report.Section
	if r.Alarm {
		findings.Lists = append(findings.Lists, report.List{Title: "Alarms", Items: r.Alarms})
	}
	if len(r.Notes) > 0 {
		findings.Lists = append(findings.Lists, report.List{Title: "Notes", Items: r.Notes})
	}
	if findings.Lists != nil {
		page.Sections = append(page.Sections, findings)
	}
	if tables := r.agreementTables(); tables != nil {
		page.Sections = append(page.Sections, report.Section{Heading: "Beside the true scores", Tables: tables})
	}
	page.Sections = append(page.Sections, report.Section{
		Heading: "The new " + r.Unit,
		Text:    "In the plots, a range of numbers is named by its lowest value.",
		Tables:  slices.Concat(r.changeTables(), r.itemTables()),
		Plots:   r.plots(),
	})
	return report.Write(w, page)
}

func (r *Result) verdict() report.Verdict {
	cases := fmt.Sprintf("%d new %s", r.Cases, r.Unit)
	switch {
	case r.Alarm:
		return report.Verdict{
			Headline: "Alarm: the model may not hold for these " + cases + ".",
			Detail:   "Find what changed. If the change is real, check the model on a sample that has true scores.",
			Tone:     report.Bad,
		}
	case r.Baseline == BaselineNone:
		headline := "No alarm, but there is nothing to compare the " + cases + " with."
		return report.Verdict{Headline: headline, Tone: report.Warn}
	}
	earlier := "those that the model was tested on"
	if r.Baseline == BaselineFile {
		earlier = "those of the baseline"
	}
	return report.Verdict{Headline: "No alarm: the " + cases + " look like " + earlier + ".", Tone: report.Good}
}

func (r *Result) changeTables() []report.Table {
	if len(r.Changes) == 0 {
		return nil
	}
	table := report.Table{
		Title:   "The surest change in each measure",
		Columns: []string{"Share of " + r.Unit + " that", "Expected", "Now", "Alarm"},
	}
	for i, c := range r.Changes {
		alarm := "no"
		if c.Alarm {
			alarm = "yes"
			table.Highlight = append(table.Highlight, i)
		}
		table.Rows = append(table.Rows, []string{r.describe(c), percent(c.Expected), percent(c.Observed), alarm})
	}
	return []report.Table{table}
}

func (r *Result) itemTables() []report.Table {
	if len(r.Items) < 2 {
		return nil
	}
	table := report.Table{
		Title:     "By item",
		Columns:   []string{"Item", "Earlier answers", "New answers", "Alarms"},
		Collapsed: len(r.Items) > 10,
	}
	for i, name := range slices.Sorted(maps.Keys(r.Items)) {
		item := r.Items[name]
		var alarms []string
		for _, c := range item.Changes {
			if c.Alarm {
				alarms = append(alarms, c.Measure)
			}
		}
		if alarms != nil {
			table.Highlight = append(table.Highlight, i)
		}
		row := []string{name, strconv.Itoa(item.BaselineCases), strconv.Itoa(item.Cases), strings.Join(alarms, ", ")}
		table.Rows = append(table.Rows, row)
	}
	return []report.Table{table}
}

func (r *Result) agreementTables() []report.Table {
	var tables []report.Table
	for _, a := range r.checked {
		tables = append(tables, a.table())
	}
	if r.Agreement == nil {
		return tables
	}
	table := report.Table{
		Columns: []string{"Item", "n", "QWK", "95% interval", "SMD", "Raters' QWK", "Kappa", "Exact", "Bars missed"},
	}
	if len(r.Questions) > 1 {
		for _, name := range slices.Sorted(maps.Keys(r.Questions)) {
			table.Rows = append(table.Rows, r.Questions[name].row(strconv.Quote(name)))
		}
	}
	table.Rows = append(table.Rows, r.Agreement.row("All"))
	return []report.Table{table}
}

func (a Agreement) row(name string) []string {
	figure := func(v metrics.Value) string { return report.Number(float64(v), 2) }
	var missed []string
	for _, bar := range a.missed() {
		missed = append(missed, bar.Metric)
	}
	return []string{
		name,
		strconv.Itoa(a.N),
		figure(a.QWK),
		figure(a.QWKLow) + " to " + figure(a.QWKHigh),
		figure(a.SMD),
		figure(a.HumanQWK),
		figure(a.Kappa),
		figure(a.Exact),
		strings.Join(missed, ", "),
	}
}

func (r *Result) plots() (plots []report.Plot) {
	for _, d := range r.Distributions {
		bars := report.Bars{Title: r.wording(d.Measure).title, XLabel: "Share of " + r.Unit, Rows: d.Bins}
		if d.Expected != nil {
			bars.Series = append(bars.Series, report.BarSeries{Name: "Expected", Values: d.Expected})
		}
		bars.Series = append(bars.Series, report.BarSeries{Name: "Now", Values: d.Observed})
		plots = append(plots, bars)
	}
	return plots
}
