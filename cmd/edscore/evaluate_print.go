package main

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/edscore-go/edscore/internal/data/display"
	"github.com/edscore-go/edscore/internal/eval/metrics"
	"github.com/edscore-go/edscore/internal/eval/report"
)

// text lays the evaluation out for a terminal.
func (e evaluation) text() string {
	const mostLevels = 20 // in a confusion matrix that is shown
	var text strings.Builder
	if e.Items != nil {
		text.WriteString(display.Figures(e.itemRows()))
		fmt.Fprintf(&text, "\nMeans over the %d items:\n", len(e.Items))
	}
	text.WriteString(display.Table("", e.metricRows()))
	if len(e.Groups) > 0 {
		text.WriteString("\n" + display.Figures(e.groupRows()))
	}
	if levels := len(e.Confusion.Levels); levels > 0 && levels <= mostLevels {
		text.WriteString("\n" + display.Figures(e.confusionRows()))
	}
	return text.String()
}

func figure(v metrics.Value) string { return report.Number(float64(v), 4) }

func span(low, high metrics.Value) string { return figure(low) + " to " + figure(high) }

// bar says how a metric stands against its usual bar, if it has one.
func (e evaluation) bar(metric string) string {
	i := slices.IndexFunc(e.Bars, func(b metrics.Bar) bool { return b.Metric == metric })
	switch {
	case i < 0:
		return ""
	case !e.Bars[i].Value.Defined():
		return "undefined"
	case e.Bars[i].Met:
		return "meets the bar: " + e.Bars[i].Rule
	}
	return "MISSES the bar: " + e.Bars[i].Rule
}

func (e evaluation) itemRows() [][]string {
	rows := [][]string{
		{"item", "n", "step", "qwk", "95% interval", "kappa", "exact", "macro_f1", "smd", "human_qwk", "bars missed"},
	}
	for _, name := range slices.Sorted(maps.Keys(e.Items)) {
		item := e.Items[name]
		var missed []string
		for _, bar := range item.Bars {
			if bar.Value.Defined() && !bar.Met {
				missed = append(missed, bar.Metric)
			}
		}
		rows = append(rows, []string{
			strconv.Quote(name),
			strconv.Itoa(item.N),
			figure(item.Step),
			figure(item.QWK),
			span(item.QWKLow, item.QWKHigh),
			figure(item.Kappa),
			figure(item.Exact),
			figure(item.MacroF1),
			figure(item.SMD),
			figure(item.HumanQWK),
			strings.Join(missed, ", "),
		})
	}
	return rows
}

func (e evaluation) metricRows() [][]string {
	rows := [][]string{{"n", strconv.Itoa(e.N)}}
	if e.Step.Defined() {
		const note = "scores are rounded to this for kappa, exact, adjacent and macro_f1"
		rows = append(rows, []string{"step", fmt.Sprintf("%.4g", float64(e.Step)), note})
	}
	for _, m := range []struct {
		name  string
		value metrics.Value
	}{
		{"qwk", e.QWK},
		{"qwk_low", e.QWKLow},
		{"qwk_high", e.QWKHigh},
		{"kappa", e.Kappa},
		{"exact", e.Exact},
		{"adjacent", e.Adjacent},
		{"macro_f1", e.MacroF1},
		{"smd", e.SMD},
		{"correlation", e.Correlation},
		{"rmse", e.RMSE},
		{"human_mean", e.HumanMean},
		{"human_sd", e.HumanSD},
		{"system_mean", e.SystemMean},
		{"system_sd", e.SystemSD},
		{"human_qwk", e.HumanQWK},
		{"human_kappa", e.HumanKappa},
		{"human_exact", e.HumanExact},
		{"degradation", e.Degradation},
		{"prmse", e.PRMSE},
	} {
		rows = append(rows, []string{m.name, figure(m.value), e.bar(m.name)})
	}
	return rows
}

func (e evaluation) groupRows() [][]string {
	rows := [][]string{{"group", "n", "exact", "qwk", "95% interval", "dsm", "95% interval", "dsm's bar"}}
	for _, name := range slices.Sorted(maps.Keys(e.Groups)) {
		g := e.Groups[name]
		rows = append(rows, []string{
			strconv.Quote(name),
			strconv.Itoa(g.N),
			figure(g.Exact),
			figure(g.QWK),
			span(g.QWKLow, g.QWKHigh),
			figure(g.DSM),
			span(g.DSMLow, g.DSMHigh),
			e.bar("groups." + name + ".dsm"),
		})
	}
	return rows
}

func (e evaluation) confusionRows() [][]string {
	var names []string
	for _, level := range e.Confusion.Levels {
		name := fmt.Sprintf("%.6g", level)
		if e.Labels != nil {
			name = strconv.Quote(e.Labels[int(level)])
		}
		names = append(names, name)
	}
	rows := [][]string{append([]string{`human \ system`}, names...)}
	for i, counts := range e.Confusion.Counts {
		row := []string{names[i]}
		for _, count := range counts {
			row = append(row, strconv.Itoa(count))
		}
		rows = append(rows, row)
	}
	return rows
}
