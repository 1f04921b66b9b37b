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
	// read counts the interactions that the model read, and unknown those of them whose exercise it doesn't know.
	read, unknown int
	// scored counts the students who have a true score, and covered those whose score lies in their interval.
	scored, covered int
	// absoluteError and signedError are sums over the students who have a true score.
	absoluteError, signedError float64
	// variance is the sum of p(1-p) over them. For a yes or no, that is the variance of signedError in a sound model.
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
func (c *Students) Add(h history.History, e logs.Estimate, score float64) {
	c.model.Summarise(&c.summary, h, e.Value)
	unknown, read := c.model.CountUnknown(h)
	c.unknown += unknown
	c.read += read
	if math.IsNaN(score) {
		return
	}
	c.scored++
	c.absoluteError += math.Abs(e.Value - score)
	c.signedError += e.Value - score
	c.variance += e.Value * (1 - e.Value)
	if score >= e.Low && score <= e.High {
		c.covered++
	}
}

// Cases returns the number of students.
func (c *Students) Cases() int { return c.summary.Cases }

// Compare sets the students beside a baseline, or if that is nil beside those that the model was tested on.
func (c *Students) Compare(baseline *Students) *Result {
	r := newResult(unitStudents, c.Cases())
	pair := drift.Pair{Earlier: c.model.Tested, New: &c.summary}
	if baseline != nil {
		pair.Earlier = &baseline.summary
	}
	r.compare([]drift.Pair{pair}, 1, baseline != nil)
	r.checkUnknown(c.unknown, c.read, "interactions are with exercises")
	if c.scored > 0 {
		c.checkAccuracy(r)
	}
	return r
}

// checkAccuracy raises an alarm if the intervals hold far fewer scores than they should, by more than chance.
// For a yes or no, it does if the probabilities are far too high or too low.
func (c *Students) checkAccuracy(r *Result) {
	const significance = 0.01
	n := float64(c.scored)
	a := &Accuracy{
		N:        c.scored,
		MAE:      c.absoluteError / n,
		Bias:     c.signedError / n,
		Coverage: float64(c.covered) / n,
		Level:    c.model.Calibration.Level,
	}
	r.Accuracy = a
	if c.model.YesNo {
		pValue := 2 * distuv.UnitNormal.Survival(math.Abs(c.signedError)/math.Sqrt(c.variance))
		if pValue < significance && math.Abs(a.Bias) >= drift.LeastChange {
			r.raise("The probabilities are off by %+.2f on average, against the true rate.", a.Bias)
		}
		return
	}
	pValue := distuv.Binomial{N: n, P: a.Level}.CDF(float64(c.covered))
	if pValue < significance && a.Coverage <= a.Level-drift.LeastChange {
		r.raise("%s of the true scores lie in their intervals, where %s should.", percent(a.Coverage), percent(a.Level))
	}
}
