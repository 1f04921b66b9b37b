package evaluate

import (
	"errors"
	"io"
	"math"

	"github.com/edscore-go/edscore/evaluate/heldout"
	"github.com/edscore-go/edscore/internal/eval/metrics"
	"github.com/edscore-go/edscore/internal/eval/report"
	"github.com/edscore-go/edscore/internal/lists"
	"github.com/edscore-go/edscore/internal/panics"
	"github.com/edscore-go/edscore/internal/study/evidence"
	"github.com/edscore-go/edscore/internal/study/present"
)

// Evaluation is what a table of held-out cases shows.
type Evaluation struct {
	// Advice says in one sentence whether to use the model, and for what. Against is set if it says not to.
	Advice  string
	Against bool
	// Verdict is that advice with its reasons, in paragraphs of plain text. The statistics come last.
	Verdict string
	// Figures has the rows of a run's results.csv.
	Figures []Figure

	report *present.Report
}

// Figure is one metric of one method. Target and Fold are "all" for the mean over them.
type Figure struct {
	Method, Target, Fold, Metric string
	Value                        float64
}

// New evaluates a table, which it doesn't change. If no method is a constant guess, it adds one to compare with.
func New(table heldout.Table) (_ *Evaluation, err error) {
	defer panics.Recover(&err)
	if len(table.Cases) == 0 {
		return nil, errors.New("the table has no cases")
	}
	if !evidence.IsOfAnswers(table) {
		found, err := evidence.NewLogs(table)
		if err != nil {
			return nil, err
		}
		return conclude(found, present.Logs), nil
	}
	found, err := evidence.NewAnswers(table, "")
	if err != nil {
		return nil, err
	}
	if found.Untested() {
		return nil, errors.New("the model gave no answer a Level")
	}
	found.Mistakes = found.ConfidentMistakes()
	return conclude(found, present.Answers), nil
}

// conclude makes a study that has a single arm.
func conclude[E evidence.Kind[E]](found E, describe func(*evidence.Study[E]) *present.Report) *Evaluation {
	study := &evidence.Study[E]{}
	study.Add(evidence.NewTrained(evidence.Setup{Name: "main"}, []E{found}))
	study.Compare()
	study.Conclude()
	e := &Evaluation{report: describe(study)}
	e.Advice, e.Against = e.report.Advice()
	e.Verdict = e.report.Verdict()
	e.Figures = lists.Map(study.Best.Rows, func(row evidence.Row) Figure {
		return Figure{Method: row.Method, Target: row.Item, Fold: row.Fold, Metric: row.Metric, Value: row.Value}
	})
	return e
}

// Figure returns a method's metric, such as "qwk" or "mae", as its mean over the folds. For answers that is the mean
// over the questions too, and for several outcomes it is the first's. It is NaN if there is no such figure.
func (e *Evaluation) Figure(method, metric string) float64 {
	for _, f := range e.Figures {
		if f.Method == method && f.Metric == metric && f.Fold == evidence.All {
			return f.Value
		}
	}
	return math.NaN()
}

// WriteReport writes the report, as one page of HTML that works offline. An empty title says what kind of model it is.
// A report on answers quotes some of them.
func (e *Evaluation) WriteReport(w io.Writer, title string) (err error) {
	defer panics.Recover(&err)
	return report.Write(w, e.report.Page(present.Run{Title: title, Subtitle: "Test report"}))
}

// QWK returns the quadratic weighted kappa of a system's scores with a rater's: 1 if they are equal, and 0 for chance.
// It is NaN if the lists differ in length, or if neither varies.
func QWK(human, system []float64) float64 {
	if len(human) != len(system) {
		return math.NaN()
	}
	return metrics.QWK(human, system)
}
