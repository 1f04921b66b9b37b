package monitor

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/edscore-go/edscore/internal/answers"
	"github.com/edscore-go/edscore/internal/eval/metrics"
	"github.com/edscore-go/edscore/internal/eval/stats"
	"github.com/edscore-go/edscore/internal/method"
)

// Agreement compares the model's scores with the first rater's. Only Kappa and Exact apply to labels with no order.
type Agreement struct {
	N        int           `json:"n"`
	QWK      metrics.Value `json:"qwk"`
	QWKLow   metrics.Value `json:"qwk_low"`
	QWKHigh  metrics.Value `json:"qwk_high"`
	SMD      metrics.Value `json:"smd"`
	HumanQWK metrics.Value `json:"human_qwk"`
	Kappa    metrics.Value `json:"kappa"`
	Exact    metrics.Value `json:"exact"`
	Bars     []metrics.Bar `json:"bars"`
}

func agreementOf(a metrics.Agreement) Agreement {
	return Agreement{
		N:        a.N,
		QWK:      a.QWK,
		QWKLow:   a.QWKLow,
		QWKHigh:  a.QWKHigh,
		SMD:      a.SMD,
		HumanQWK: a.HumanQWK,
		Kappa:    a.Kappa,
		Exact:    a.Exact,
		Bars:     a.Bars(),
	}
}

// missed lists the bars that have a value, and don't meet it.
func (a Agreement) missed() (bars []metrics.Bar) {
	for _, bar := range a.Bars {
		if bar.Value.Defined() && !bar.Met {
			bars = append(bars, bar)
		}
	}
	return bars
}

// Ratings gathers the answers that people scored too.
type Ratings struct {
	model *answers.Model
	// columns names each rater's column, and declared has the scales that the settings give.
	columns   []string
	declared  metrics.Scales
	questions map[string]*rated
	// forecasts sets the confidence of each score beside whether the first rater gave it.
	forecasts []metrics.Forecast
}

// rated has the scores of one question's answers. Labels count as their values, or if they have none their indexes.
type rated struct {
	scale  method.Scale
	ids    []string
	system []float64
	humans [][]float64
}

// NewRatings returns ratings of no answers.
func NewRatings(model *answers.Model, columns []string, declared metrics.Scales) *Ratings {
	return &Ratings{model: model, columns: columns, declared: declared, questions: map[string]*rated{}}
}

// Add takes an answer with a cell for each rater. It passes over one that the model or the first rater didn't score.
func (rs *Ratings) Add(id string, a answers.Answer, s answers.Score, cells []string) error {
	if s.Prediction == "" || cells[0] == "" {
		return nil
	}
	q := rs.questions[s.Item]
	if q == nil {
		q = &rated{scale: rs.model.ScaleOf(rs.model.Read(a)), humans: make([][]float64, len(cells))}
		rs.questions[s.Item] = q
	}
	q.ids = append(q.ids, id)
	q.system = append(q.system, s.Value)
	for i, cell := range cells {
		value, ok := valueOf(cell, q.scale)
		if !ok {
			return fmt.Errorf("answer %q: %s %.40q is not on the scale %q; correct it, or list it in data.missing",
				id, rs.columns[i], cell, q.scale.Levels)
		}
		q.humans[i] = append(q.humans[i], value)
	}
	isRight := strings.EqualFold(cells[0], s.Prediction)
	if q.scale.Numeric() {
		isRight = q.scale.Level(cells[0]) == q.scale.Level(s.Prediction)
	}
	rs.forecasts = append(rs.forecasts, metrics.Forecast{Truth: stats.Indicator(isRight), Predicted: s.Confidence})
	return nil
}

// valueOf reads a rater's cell, which is NaN if it is empty. ok is false for a cell that is not on the scale.
func valueOf(cell string, scale method.Scale) (value float64, ok bool) {
	if cell == "" {
		return math.NaN(), true
	}
	if scale.Numeric() {
		return method.ParseScore(cell)
	}
	level := slices.IndexFunc(scale.Levels, func(name string) bool { return strings.EqualFold(name, cell) })
	if level < 0 {
		return 0, false
	}
	return scale.Value(level), true
}

// Judge adds the agreement to a result, and raises an alarm for each bar that is missed on enough answers.
func (rs *Ratings) Judge(r *Result) error {
	if len(rs.questions) == 0 {
		return fmt.Errorf("no answer has a score both from the model and in the column %q", rs.columns[0])
	}
	r.Questions = map[string]Agreement{}
	var each []metrics.Agreement
	for _, name := range slices.Sorted(maps.Keys(rs.questions)) {
		a, err := rs.agree(name)
		if err != nil {
			return err
		}
		each = append(each, a)
		r.Questions[name] = agreementOf(a)
		if len(rs.questions) > 1 {
			r.holdToBars(r.Questions[name], fmt.Sprintf("On the answers to %q", name))
		}
	}
	r.Agreement = new(agreementOf(metrics.MeanOverItems(each)))
	r.holdToBars(*r.Agreement, "On all the answers")
	rs.holdToConfidence(r)
	if r.Agreement.N < leastCases {
		r.note("People scored only %d answers. A missed bar raises an alarm from %d.", r.Agreement.N, leastCases)
	}
	if !r.Agreement.QWK.Defined() {
		r.note("The usual bars are for scores that have an order and that vary, so none applies here.")
	}
	return nil
}

func (rs *Ratings) agree(question string) (metrics.Agreement, error) {
	q := rs.questions[question]
	for i, scores := range q.humans {
		row, complaint := rs.declared.Misfit(question, scores)
		if row >= 0 && q.scale.Numeric() {
			err := fmt.Errorf("answer %q: %s %g %s", q.ids[row], rs.columns[i], scores[row], complaint)
			return metrics.Agreement{}, err
		}
	}
	a, err := metrics.Agree(q.system, q.humans, metrics.Options{Interval: true})
	if !q.scale.Ordered() {
		a = a.Unordered()
	}
	return a, err
}

// holdToConfidence raises an alarm if the scores are right far less often than the model says. That serves labels too.
func (rs *Ratings) holdToConfidence(r *Result) {
	overconfidence := limit{badness: func(x float64) float64 { return x }, least: 0.1}
	excess := metrics.MeasureForecasts(rs.forecasts, true)[metrics.FigureBias]
	if len(rs.forecasts) < leastCases || !overconfidence.isPassed(excess, metrics.Figure{}) {
		return
	}
	right := 0.0
	for _, f := range rs.forecasts {
		right += f.Truth / float64(len(rs.forecasts))
	}
	r.raise("People gave the model's score to %s of the answers, where its confidence promised %s.",
		percent(right), percent(right+excess.Value))
}

func (r *Result) holdToBars(a Agreement, where string) {
	if a.N < leastCases {
		return
	}
	for _, bar := range a.missed() {
		r.raise("%s that people scored, %s is %.2f, and should be %s.", where, bar.Metric, bar.Value, bar.Rule)
	}
}
