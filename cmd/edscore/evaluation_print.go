package main

import (
	"fmt"
	"io"
	"maps"
	"slices"
	"strconv"
	"strings"
	"text/tabwriter"

	"github.com/edscore-go/edscore/internal/eval/metrics"
	"github.com/edscore-go/edscore/internal/eval/report"
)

func (e evaluation) print(out io.Writer) error {
	w := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	if e.Items != nil {
		e.printItems(w)
		fmt.Fprintf(w, "\nMeans over the %d items:\n", len(e.Items))
	}
	e.printMetrics(w)
	e.printGroups(w)
	e.printConfusion(w)
	return w.Flush()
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

func (e evaluation) printItems(w io.Writer) {
	fmt.Fprintln(w, "item\tn\tstep\tqwk\t95% interval\tkappa\texact\tmacro_f1\tsmd\thuman_qwk\tbars missed")
	for _, name := range slices.Sorted(maps.Keys(e.Items)) {
		item := e.Items[name]
		var missed []string
		for _, bar := range item.Bars {
			if bar.Value.Defined() && !bar.Met {
				missed = append(missed, bar.Metric)
			}
		}
		fmt.Fprintf(w, "%q\t%d\t%s\t%s\t%s\t%s\t%s\t%s\t%s\t%s\t%s\n", name, item.N, figure(item.Step),
			figure(item.QWK), span(item.QWKLow, item.QWKHigh), figure(item.Kappa), figure(item.Exact), figure(item.MacroF1),
			figure(item.SMD), figure(item.HumanQWK), strings.Join(missed, ", "))
	}
}

func (e evaluation) printMetrics(w io.Writer) {
	fmt.Fprintf(w, "n\t%d\t\n", e.N)
	if e.Step.Defined() {
		fmt.Fprintf(w, "step\t%.4g\tscores are rounded to this for kappa, exact, adjacent and macro_f1\n", float64(e.Step))
	}
	for _, m := range []struct {
		name  string
		value metrics.Value
	}{
		{"qwk", e.QWK}, {"qwk_low", e.QWKLow}, {"qwk_high", e.QWKHigh},
		{"kappa", e.Kappa}, {"exact", e.Exact}, {"adjacent", e.Adjacent}, {"macro_f1", e.MacroF1},
		{"smd", e.SMD}, {"correlation", e.Correlation}, {"rmse", e.RMSE},
		{"human_mean", e.HumanMean}, {"human_sd", e.HumanSD}, {"system_mean", e.SystemMean}, {"system_sd", e.SystemSD},
		{"human_qwk", e.HumanQWK}, {"human_kappa", e.HumanKappa}, {"human_exact", e.HumanExact},
		{"degradation", e.Degradation}, {"prmse", e.PRMSE},
	} {
		fmt.Fprintf(w, "%s\t%s\t%s\n", m.name, figure(m.value), e.bar(m.name))
	}
}

func (e evaluation) printGroups(w io.Writer) {
	if len(e.Groups) > 0 {
		fmt.Fprintln(w, "\ngroup\tn\texact\tqwk\t95% interval\tdsm\t95% interval\t")
	}
	for _, name := range slices.Sorted(maps.Keys(e.Groups)) {
		g := e.Groups[name]
		fmt.Fprintf(w, "%q\t%d\t%s\t%s\t%s\t%s\t%s\t%s\n", name, g.N, figure(g.Exact), figure(g.QWK), span(g.QWKLow, g.QWKHigh),
			figure(g.DSM), span(g.DSMLow, g.DSMHigh), e.bar("groups."+name+".dsm"))
	}
}

func (e evaluation) printConfusion(w io.Writer) {
	const widest = 20
	c := e.Confusion
	if len(c.Levels) == 0 || len(c.Levels) > widest {
		return
	}
	names := make([]string, len(c.Levels))
	for i, level := range c.Levels {
		names[i] = fmt.Sprintf("%.6g", level)
		if e.Labels != nil {
			names[i] = strconv.Quote(e.Labels[int(level)])
		}
	}
	fmt.Fprintf(w, "\nhuman \\ system\t%s\n", strings.Join(names, "\t"))
	for i, counts := range c.Counts {
		fmt.Fprint(w, names[i])
		for _, count := range counts {
			fmt.Fprintf(w, "\t%d", count)
		}
		fmt.Fprintln(w)
	}
}
