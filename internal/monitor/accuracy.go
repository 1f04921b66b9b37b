package monitor

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"strings"

	"github.com/edscore-go/edscore/internal/eval/drift"
	"github.com/edscore-go/edscore/internal/eval/metrics"
	"github.com/edscore-go/edscore/internal/eval/report"
	"github.com/edscore-go/edscore/internal/method"
)

// Accuracy compares predictions with what went on to happen.
type Accuracy struct {
	N   int     `json:"n"`
	MAE float64 `json:"mae"`
	// Bias is the mean of the prediction less the truth.
	Bias float64 `json:"bias"`
	// Coverage is the share of scores that lay in their intervals, and Level the share that should.
	// Both are 0 for a probability.
	Coverage float64 `json:"coverage"`
	Level    float64 `json:"level"`
	// AUC and Brier are undefined unless the predictions are probabilities.
	AUC   metrics.Value `json:"auc"`
	Brier metrics.Value `json:"brier"`
	// Expected has the figures that it was held to.
	Expected map[string]float64 `json:"expected"`

	name    string
	figures metrics.Figures
}

// A limit says how much worse than expected a figure must be to raise an alarm, however sure it is that it is worse.
type limit struct {
	figure, title string
	// badness is higher for a worse value.
	badness func(float64) float64
	// It must rise by least, and by share of its expected value.
	least, share float64
}

func negative(x float64) float64 { return -x }

var (
	aucLimit      = limit{figure: metrics.FigureAUC, title: "AUC", badness: negative, least: 0.03}
	brierLimit    = limit{figure: metrics.FigureBrier, title: "Brier score", badness: math.Abs, share: 0.1}
	errorLimit    = limit{figure: metrics.FigureMAE, title: "mean absolute error", badness: math.Abs, share: 0.1}
	biasLimit     = limit{figure: metrics.FigureBias, title: "bias", badness: math.Abs, least: drift.LeastChange}
	coverageLimit = limit{
		figure:  metrics.FigureCoverage,
		title:   "share of true scores in their intervals",
		badness: negative,
		least:   drift.LeastChange,
	}
)

// accuracyCheck holds some forecasts of one thing to the figures of the model's test.
type accuracyCheck struct {
	name             string
	forecasts        []metrics.Forecast
	areProbabilities bool
	calibration      method.Calibration
	// tested is nil for a model that has no record of its test.
	tested metrics.Figures
	// cause may explain an alarm.
	cause string
}

func (c accuracyCheck) judge(r *Result) {
	figures := metrics.MeasureForecasts(c.forecasts, c.areProbabilities)
	expected := c.expected()
	r.addAccuracy(c.describe(figures, expected))
	if len(c.forecasts) < leastForAccuracy {
		r.note("Only %d true results are known%s. A fall in accuracy raises an alarm from %d.",
			len(c.forecasts), c.suffix(), leastForAccuracy)
		return
	}
	for _, l := range c.limits(expected) {
		now, isKnown := figures[l.figure]
		before, isExpected := expected[l.figure]
		if !isKnown || !isExpected || !l.isPassed(now, before) {
			continue
		}
		alarm := fmt.Sprintf("The %s%s is %.3f, where %.3f was expected.", l.title, c.suffix(), now.Value, before.Value)
		r.raise("%s", strings.TrimSpace(alarm+" "+cmp.Or(c.cause, diagnose(l, now))))
	}
}

// leastForAccuracy is the fewest forecasts whose standard errors can be trusted.
const leastForAccuracy = 20

// isPassed reports whether a figure is worse than expected by enough to matter, and by more than chance explains.
func (l limit) isPassed(now, expected metrics.Figure) bool {
	const critical = 2.58 // Each figure then raises a false alarm once in 200 times.
	rise := l.badness(now.Value) - l.badness(expected.Value)
	return rise >= l.least+l.share*expected.Value && rise > critical*math.Hypot(now.Error, expected.Error)
}

func (c accuracyCheck) limits(expected metrics.Figures) []limit {
	if c.areProbabilities {
		return []limit{aucLimit, brierLimit, biasLimit}
	}
	bias := biasLimit
	bias.least = expected[metrics.FigureMAE].Value / 2 // A score's bias is in its own points.
	return []limit{errorLimit, bias, coverageLimit}
}

// expected returns the figures of the test. Without those, it returns what the model's own calibration promises.
func (c accuracyCheck) expected() metrics.Figures {
	expected := metrics.Figures{metrics.FigureBias: {}}
	if c.areProbabilities {
		variance := 0.0
		for _, f := range c.forecasts {
			variance += f.Predicted * (1 - f.Predicted) / float64(len(c.forecasts))
		}
		expected[metrics.FigureBrier] = metrics.Figure{Value: variance}
		expected[metrics.FigureAUC] = metrics.Figure{Value: 0.5}
	} else {
		expected[metrics.FigureMAE] = metrics.Figure{Value: c.calibration.Base}
		expected[metrics.FigureCoverage] = metrics.Figure{Value: c.calibration.Level}
	}
	maps.Copy(expected, c.tested)
	return expected
}

// diagnose says what a figure that has passed its limit points to.
func diagnose(l limit, now metrics.Figure) string {
	switch {
	case l.figure == metrics.FigureAUC && now.Value+2*now.Error < 0.5:
		return "The order is reversed: check that yes and no mean what they did in training."
	case l.figure == metrics.FigureAUC && now.Value-2*now.Error < 0.5:
		return "That is no better than chance: check that the results belong to these students."
	case l.figure == metrics.FigureAUC:
		return "The model tells students apart less well than it did."
	case l.figure == metrics.FigureBias && now.Value > 0:
		return "The predictions are too high on average."
	case l.figure == metrics.FigureBias:
		return "The predictions are too low on average."
	}
	return "The predictions are further from the truth than they were."
}

// suffix names what was predicted, if it has a name.
func (c accuracyCheck) suffix() string {
	if c.name == "" {
		return ""
	}
	return fmt.Sprintf(" for %q", c.name)
}

func (c accuracyCheck) describe(figures, expected metrics.Figures) *Accuracy {
	valueOf := func(name string) metrics.Value {
		if figure, isDefined := figures[name]; isDefined {
			return metrics.Value(figure.Value)
		}
		return metrics.Value(math.NaN())
	}
	a := &Accuracy{
		N:        len(c.forecasts),
		MAE:      figures[metrics.FigureMAE].Value,
		Bias:     figures[metrics.FigureBias].Value,
		Coverage: figures[metrics.FigureCoverage].Value,
		Level:    c.calibration.Level,
		AUC:      valueOf(metrics.FigureAUC),
		Brier:    valueOf(metrics.FigureBrier),
		Expected: map[string]float64{},
		name:     c.name,
		figures:  metrics.Figures{},
	}
	for _, l := range c.limits(expected) {
		a.Expected[l.figure] = expected[l.figure].Value
		if figure, isDefined := figures[l.figure]; isDefined {
			a.figures[l.figure] = figure
		}
	}
	return a
}

func (r *Result) addAccuracy(a *Accuracy) {
	r.checked = append(r.checked, a)
	r.Accuracy = r.checked[0]
	if a.name == "" {
		return
	}
	if r.Outcomes == nil {
		r.Outcomes = map[string]*Accuracy{}
	}
	r.Outcomes[a.name] = a
}

// table sets each figure beside what was expected.
func (a *Accuracy) table() report.Table {
	table := report.Table{Columns: []string{fmt.Sprintf("On %d true results", a.N), "Expected", "Now"}}
	if a.name != "" {
		table.Columns[0] += " for " + a.name
	}
	for _, l := range []limit{aucLimit, brierLimit, errorLimit, biasLimit, coverageLimit} {
		if figure, isHeld := a.figures[l.figure]; isHeld {
			row := []string{l.title, report.Number(a.Expected[l.figure], 3), report.Number(figure.Value, 3)}
			table.Rows = append(table.Rows, row)
		}
	}
	return table
}
