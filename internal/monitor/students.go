package monitor

import (
	"math"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/edscore-go/edscore/internal/data/history"
	"github.com/edscore-go/edscore/internal/eval/drift"
	"github.com/edscore-go/edscore/internal/logs"
)

const unitStudents = "students"

// Students counts the students of a log, in memory that doesn't grow with their number.
type Students struct {
	model   *logs.Model
	summary drift.Summary
	// So many interactions were read, of which so many had an unknown exercise.
	read, unknown int
	// So many students had a true score, and so many of those scores lay in their intervals.
	scored, covered int
	// These sum the predictions' errors.
	absoluteError, signedError float64
	// variance sums that of each outcome, if the predictions are probabilities that hold.
	variance float64
}

// Accuracy compares predictions with the scores that students went on to get.
type Accuracy struct {
	N   int     `json:"n"`
	MAE float64 `json:"mae"`
	// Bias is the mean of the prediction less the score.
	Bias float64 `json:"bias"`
	// Coverage is the share of scores that lay in their intervals, and Level the share that should.
	// Both are 0 for a yes or no.
	Coverage float64 `json:"coverage"`
	Level    float64 `json:"level"`
}

// NewStudents returns a count of no students.
func NewStudents(model *logs.Model) *Students { return &Students{model: model} }

// Add counts a student. The score is the one that they went on to get, or NaN.
func (w *Students) Add(h history.History, e logs.Estimate, score float64) {
	w.model.Summarise(&w.summary, h, e.Value)
	unknown, read := w.model.CountUnknown(h)
	w.unknown += unknown
	w.read += read
	if math.IsNaN(score) {
		return
	}
	w.scored++
	w.absoluteError += math.Abs(e.Value - score)
	w.signedError += e.Value - score
	w.variance += e.Value * (1 - e.Value)
	if score >= e.Low && score <= e.High {
		w.covered++
	}
}

// Cases returns the number of students.
func (w *Students) Cases() int { return w.summary.Cases }

// Compare sets the students beside a baseline, or if that is nil beside those that the model was tested on.
func (w *Students) Compare(baseline *Students) *Result {
	r := newResult(unitStudents, w.Cases())
	pair := drift.Pair{Earlier: w.model.Tested, New: &w.summary}
	if baseline != nil {
		pair.Earlier = &baseline.summary
	}
	r.compare([]drift.Pair{pair}, 1, baseline != nil)
	r.checkUnknown(w.unknown, w.read, "interactions are with exercises")
	if w.scored > 0 {
		w.checkAccuracy(r)
	}
	return r
}

// checkAccuracy raises an alarm if the intervals hold far fewer scores than they should, and surely so.
// For a yes or no, it does if the probabilities are far too high or too low.
func (w *Students) checkAccuracy(r *Result) {
	const sure = 0.01
	n := float64(w.scored)
	a := &Accuracy{
		N:        w.scored,
		MAE:      w.absoluteError / n,
		Bias:     w.signedError / n,
		Coverage: float64(w.covered) / n,
		Level:    w.model.Calibration.Level,
	}
	r.Accuracy = a
	if w.model.YesNo {
		luck := 2 * distuv.UnitNormal.Survival(math.Abs(w.signedError)/math.Sqrt(w.variance))
		if luck < sure && math.Abs(a.Bias) >= drift.LeastChange {
			r.raise("The probabilities are off by %+.2f on average, against the true rate.", a.Bias)
		}
		return
	}
	chance := distuv.Binomial{N: n, P: a.Level}.CDF(float64(w.covered))
	if chance < sure && a.Coverage <= a.Level-drift.LeastChange {
		r.raise("%s of the true scores lie in their intervals, where %s should.", percent(a.Coverage), percent(a.Level))
	}
}
