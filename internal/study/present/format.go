package present

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/edscore-go/edscore/internal/eval/report"
	"github.com/edscore-go/edscore/internal/study/evidence"
)

// none stands in a cell that has no value.
const none = "–"

// A format writes the values of one metric.
type format func(float64) string

func threeDecimals(x float64) string { return report.Number(x, 3) }

func (f format) interval(e evidence.Estimate) string { return f(e.Low) + " to " + f(e.High) }

func (f format) estimate(e evidence.Estimate) string {
	return fmt.Sprintf("%s (95%% interval %s)", f(e.Value), f.interval(e))
}

func percent(share float64) string {
	if math.IsNaN(share) {
		return none
	}
	return fmt.Sprintf("%.1f%%", 100*share)
}

// plainPercent rounds to a whole number, but never to 0% or 100% from a share that is neither.
func plainPercent(share float64) string {
	switch {
	case share > 0 && share < 0.005:
		return "under 1%"
	case share < 1 && share >= 0.995:
		return "over 99%"
	}
	return fmt.Sprintf("%.0f%%", 100*share)
}

func pValue(p float64) string {
	if p < 0.001 {
		return "< 0.001"
	}
	return threeDecimals(p)
}

// clock writes a length of time as hours, minutes and seconds.
func clock(seconds float64) string {
	d := time.Duration(math.Round(seconds)) * time.Second
	return fmt.Sprintf("%d:%02d:%02d", int(d.Hours()), int(d.Minutes())%60, int(d.Seconds())%60)
}

// A noun has a form for one thing, and one for any other number.
type noun struct{ one, many string }

func (n noun) of(count int) string {
	if count == 1 {
		return n.one
	}
	return n.many
}

func (n noun) count(count int) string { return strconv.Itoa(count) + " " + n.of(count) }

// shortList joins the first few names, and counts the rest.
func shortList(names []string, separator string) string {
	const shown = 8
	if len(names) <= shown {
		return strings.Join(names, separator)
	}
	return fmt.Sprintf("%s%sand %d more", strings.Join(names[:shown], separator), separator, len(names)-shown)
}

// sentences joins those that aren't empty into a paragraph.
func sentences(all ...string) string {
	var kept []string
	for _, sentence := range all {
		if sentence != "" {
			kept = append(kept, sentence)
		}
	}
	return strings.Join(kept, " ")
}

var metricTitles = map[evidence.Metric]string{
	evidence.MAE:         "MAE",
	evidence.Brier:       "Brier score",
	evidence.QWK:         "QWK",
	evidence.Accuracy:    "Accuracy",
	evidence.Exact:       "Exact",
	evidence.Adjacent:    "Adjacent",
	evidence.Kappa:       "Kappa",
	evidence.MacroF1:     "Macro-F1",
	evidence.SMD:         "SMD",
	evidence.HumanQWK:    "Raters' QWK",
	evidence.Degradation: "Degradation",
	evidence.PRMSE:       "PRMSE",
}

// metricTitle names a metric in a heading.
func metricTitle(metric evidence.Metric) string { return metricTitles[metric] }

// metricName names a metric within a sentence.
func metricName(metric evidence.Metric) string {
	if metric == evidence.Accuracy || metric == evidence.Degradation {
		return string(metric)
	}
	return metricTitle(metric)
}

// direction says which way a metric is better.
func direction(metric evidence.Metric) string {
	if metric.LowerIsBetter() {
		return "lower is better"
	}
	return "higher is better"
}
