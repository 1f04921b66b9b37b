package main

import (
	"errors"
	"fmt"
	"io"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"github.com/edscore-go/edscore/internal/eval/metrics"
	"github.com/edscore-go/edscore/internal/eval/report"
)

// evaluation is the output of evaluate.
type evaluation struct {
	metrics.Agreement
	// Labels names the confusion matrix's levels, if the scores are not numbers.
	Labels []string      `json:"labels,omitempty"`
	Bars   []metrics.Bar `json:"bars"`
}

func evaluateCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "evaluate FILE --system COL --human COL[,COL...]",
		Short: "Measure how well any system's scores agree with human raters", Args: cobra.ExactArgs(1),
	}
	system := cmd.Flags().String("system", "", "the `column` of the system's scores")
	humans := cmd.Flags().StringSlice("human", nil, "the raters' `columns`; the system is compared with the first")
	group := cmd.Flags().String("group", "", "a `column` of groups, to measure each")
	limits := cmd.Flags().String("scale", "", "clip the system's scores to `MIN:MAX`")
	sets, asJSON := setFlag(cmd), cmd.Flags().Bool("json", false, "print JSON")
	require(cmd, "system", "human")
	var options metrics.Options
	cmd.PreRunE = func(cmd *cobra.Command, _ []string) (err error) {
		if cmd.Flags().Changed("human") && len(*humans) == 0 {
			return errors.New("--human needs a column for each rater, as in --human score,score2")
		}
		options.Scale, err = parseScale(*limits)
		return err
	}
	cmd.RunE = action(func(cmd *cobra.Command, args []string) error {
		o, err := tableOptions(*sets)
		if err != nil {
			return err
		}
		r, err := readRatings(args[0], o, append([]string{*system}, *humans...), *group)
		if err != nil {
			return err
		}
		for _, warning := range r.warnings {
			cmd.PrintErrln("warning:", warning)
		}
		e, err := r.evaluate(options)
		if err != nil {
			return fmt.Errorf("%s: %w", args[0], err)
		}
		if left := len(r.columns[0]) - e.N; left > 0 {
			cmd.PrintErrf("warning: %d rows lack a score in %s or %s, and are left out\n", left, *system, (*humans)[0])
		}
		if *asJSON {
			return printJSON(cmd.OutOrStdout(), e)
		}
		return e.print(cmd.OutOrStdout())
	})
	return cmd
}

func parseScale(text string) (*metrics.Scale, error) {
	if text == "" {
		return nil, nil
	}
	first, second, _ := strings.Cut(text, ":")
	low, lowErr := strconv.ParseFloat(first, 64)
	high, highErr := strconv.ParseFloat(second, 64)
	if lowErr != nil || highErr != nil || !(low < high) || math.IsInf(high-low, 0) {
		return nil, fmt.Errorf("--scale %q is not the lowest and the highest score, as in 1:6", text)
	}
	return &metrics.Scale{Min: low, Max: high}, nil
}

func (r ratings) evaluate(options metrics.Options) (evaluation, error) {
	if r.labels != nil && options.Scale != nil {
		return evaluation{}, fmt.Errorf("--scale is for numbers, and the scores are labels such as %q", r.labels[0])
	}
	options.Groups = r.groups
	a, err := metrics.Agree(r.columns[0], r.columns[1:], options)
	if err != nil || r.labels == nil {
		return evaluation{Agreement: a, Bars: a.Bars()}, err
	}
	undefined, groups := metrics.Value(math.NaN()), a.Groups
	for name, g := range groups {
		groups[name] = metrics.Group{Agreement: unordered(g.Agreement), DSM: undefined, DSMLow: undefined, DSMHigh: undefined, QWKLow: undefined, QWKHigh: undefined}
	}
	a = unordered(a)
	return evaluation{a, r.labels, a.Bars()}, nil
}

// unordered drops the metrics that depend on how labels happen to be numbered.
func unordered(a metrics.Agreement) metrics.Agreement {
	for _, v := range []*metrics.Value{
		&a.QWK, &a.SMD, &a.Correlation, &a.RMSE, &a.HumanMean, &a.HumanSD, &a.SystemMean, &a.SystemSD,
		&a.Adjacent, &a.HumanQWK, &a.HumanSMD, &a.Degradation, &a.PRMSE,
	} {
		*v = metrics.Value(math.NaN())
	}
	return a
}

func (e evaluation) print(out io.Writer) error {
	const widestConfusion = 20
	w := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	number := func(v metrics.Value) string { return report.Number(float64(v), 4) }
	bar := func(metric string) string {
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
	fmt.Fprintf(w, "n\t%d\t\n", e.N)
	for _, m := range []struct {
		name  string
		value metrics.Value
	}{
		{"qwk", e.QWK}, {"kappa", e.Kappa}, {"exact", e.Exact}, {"adjacent", e.Adjacent}, {"smd", e.SMD}, {"correlation", e.Correlation},
		{"rmse", e.RMSE}, {"human_qwk", e.HumanQWK}, {"degradation", e.Degradation}, {"prmse", e.PRMSE},
	} {
		fmt.Fprintf(w, "%s\t%s\t%s\n", m.name, number(m.value), bar(m.name))
	}
	if len(e.Groups) > 0 {
		fmt.Fprintln(w, "\ngroup\tn\texact\tqwk\t95% interval\tdsm\t95% interval\t")
	}
	for _, name := range slices.Sorted(maps.Keys(e.Groups)) {
		g := e.Groups[name]
		fmt.Fprintf(w, "%q\t%d\t%s\t%s\t%s to %s\t%s\t%s to %s\t%s\n", name, g.N, number(g.Exact), number(g.QWK), number(g.QWKLow), number(g.QWKHigh),
			number(g.DSM), number(g.DSMLow), number(g.DSMHigh), bar("groups."+name+".dsm"))
	}
	if c := e.Confusion; len(c.Levels) > 0 && len(c.Levels) <= widestConfusion {
		names := make([]string, len(c.Levels))
		for i, level := range c.Levels {
			if names[i] = fmt.Sprintf("%.6g", level); e.Labels != nil {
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
	return w.Flush()
}
