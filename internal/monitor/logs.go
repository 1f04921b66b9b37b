package monitor

import (
	"fmt"
	"math"
	"strings"
	"time"

	"github.com/edscore-go/edscore/internal/data/history"
	"github.com/edscore-go/edscore/internal/eval/drift"
	"github.com/edscore-go/edscore/internal/eval/metrics"
	"github.com/edscore-go/edscore/internal/logs"
)

const unitStudents = "students"

// Students counts the students of a log, for one of a model's outcomes.
type Students struct {
	model   *logs.Model
	outcome *logs.Outcome
	summary drift.Summary
	reasons reasonCounts
	// read counts the interactions that the model read, and unknown those of them whose exercise it doesn't know.
	read, unknown int
	// dated counts the students who have a moment of asking, and days sums those that are days of a course.
	dated int
	days  float64
	// forecasts has those whose true score is known.
	forecasts []metrics.Forecast
}

// NewStudents returns a count of no students.
func NewStudents(model *logs.Model, outcome *logs.Outcome) *Students {
	return &Students{model: model, outcome: outcome, reasons: reasonCounts{}}
}

// Add counts a student. The score is the one that they went on to get, or NaN.
func (c *Students) Add(h history.History, e logs.Estimate, score float64) {
	c.model.Summarise(&c.summary, h, e.Value)
	c.reasons.add(e.Reasons)
	unknown, read := c.model.CountUnknown(h)
	c.unknown += unknown
	c.read += read
	if !h.TakenAt.IsZero() {
		c.dated++
	}
	if history.InCourseTime(h.TakenAt) {
		c.days += history.DayOf(h.TakenAt)
	}
	if !math.IsNaN(score) {
		c.forecasts = append(c.forecasts, logs.Forecast(h.Student, e, score))
	}
}

// Cases returns the number of students.
func (c *Students) Cases() int { return c.summary.Cases }

// Compare sets the students beside a baseline, or if that is nil beside those that the model was tested on.
func (c *Students) Compare(baseline *Students) *Result {
	r := newResult(unitStudents, c.Cases())
	r.reasons = c.reasons
	pair := drift.Pair{Earlier: c.outcome.Tested, New: &c.summary}
	if baseline != nil {
		pair.Earlier = &baseline.summary
	}
	r.compare([]drift.Pair{pair}, 1, baseline != nil)
	if cause := c.askedOtherwise(); cause != "" && baseline == nil && r.Alarm {
		r.Alarms = []string{cause + " That is the likely cause of this: " + strings.Join(r.Alarms, " ")}
	}
	r.checkUnknown(c.unknown, c.read, "interactions are with exercises")
	c.Judge(r)
	return r
}

// askedOtherwise says how these students were asked about in another way than those of the test, if they were.
func (c *Students) askedOtherwise() string {
	o := c.outcome
	wasDated := o.Typical != nil && o.Typical.Gap > 0
	features := strings.Join(o.Extras.ProfileNames(), ", ")
	const advice = " List the students with --at, as they were in training."
	switch {
	case c.dated == 0 && wasDated && features != "":
		return "--at is missing. The model was tested on histories up to each taken_at, with " + features + "." + advice
	case c.dated == 0 && wasDated:
		return "--at is missing, or has no taken_at. The model was tested on histories up to that moment." + advice
	case features != "" && c.reasons[logs.ReasonMissingFeatures.String()] == c.Cases():
		return "No student has all that the model reads, which includes " + features + "." + advice
	case c.dated == 0 || !o.CourseTime || len(o.Earlier) == 0:
		return ""
	}
	asked := c.days / float64(c.dated)
	tested := o.Earlier[len(o.Earlier)-1].Elapsed / (24 * time.Hour).Seconds()
	if asked < 0.8*tested {
		return fmt.Sprintf("These students are asked about on day %.0f, and the model was tested on day %.0f.",
			asked, tested)
	}
	return ""
}

// Judge adds the accuracy on the students who have a true score, if any do, and holds it to that of the model's test.
func (c *Students) Judge(r *Result) {
	if len(c.forecasts) == 0 {
		return
	}
	check := accuracyCheck{
		name:             c.outcome.Name,
		forecasts:        c.forecasts,
		areProbabilities: c.outcome.Target().IsProbability(),
		calibration:      c.outcome.Calibration,
		tested:           c.outcome.Figures,
		cause:            c.askedOtherwise(),
	}
	check.judge(r)
}

// NextAnswer is the name under which the accuracy on the next answer is reported.
const NextAnswer = "next-answer"

// NewLogResult returns the result for a log of so many students, whose model predicts only the next answer.
func NewLogResult(students int) *Result {
	r := newResult(unitStudents, students)
	r.Baseline = BaselineTest
	r.Changes = []drift.Change{}
	return r
}

// JudgeNext adds the accuracy of the chances that a model gave a log's answers, and holds it to that of its test.
func JudgeNext(r *Result, next *logs.Next, forecasts []metrics.Forecast) {
	if len(forecasts) == 0 {
		r.note("No row of the log is marked, so the chances of the next answer are not checked.")
		return
	}
	accuracyCheck{name: NextAnswer, forecasts: forecasts, areProbabilities: true, tested: next.Figures}.judge(r)
}
