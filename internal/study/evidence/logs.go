package evidence

import (
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/edscore-go/edscore/evaluate/heldout"
	"github.com/edscore-go/edscore/internal/lists"
)

// Logs is the evidence on a model of students' results.
type Logs struct {
	// Outcomes is empty if the run only pre-trained. Arms are compared by the first.
	Outcomes []*Outcome
	// TimeUnit is that of the tests' times, if they are numbers that count from the start of a course.
	TimeUnit time.Duration
}

// Outcome is the evidence on one thing that a model predicts. Pooled, its lists have each repeat's entries in turn.
type Outcome struct {
	heldout.Target
	// Table has only the outcome's own cases, and the methods that predicted them.
	heldout.Table
	// Latest is the evidence of the table's Forward test, if there is one.
	Latest *Outcome
	// Drivers is set only for the model to ship, once it has been examined.
	Drivers []Driver

	repeats int
}

// NewLogs takes the evidence from a table.
func NewLogs(table heldout.Table) (*Logs, error) {
	table, err := complete(table, false)
	if err != nil {
		return nil, err
	}
	forward := &Logs{}
	if table.Forward != nil {
		if forward, err = NewLogs(*table.Forward); err != nil {
			return nil, err
		}
	}
	l := &Logs{}
	for _, target := range table.Targets {
		isOwn := func(c heldout.Case) bool { return c.Target == target.Name }
		o := &Outcome{Target: target, Table: table, repeats: 1}
		o.Cases = lists.Filter(table.Cases, isOwn)
		o.Earlier = lists.Filter(table.Earlier, isOwn)
		o.Mastery = lists.Filter(table.Mastery, isOwn)
		o.Methods = lists.Filter(table.Methods, func(m heldout.Method) bool {
			_, ok := o.Cases[0].By[m.Name]
			return ok
		})
		if len(withRole(o.Methods, heldout.Constant)) == 0 {
			return nil, fmt.Errorf("target %q has no prediction by the constant method", target.Name)
		}
		for _, latest := range forward.Outcomes {
			if latest.Name == target.Name {
				o.Latest = latest
			}
		}
		l.Outcomes = append(l.Outcomes, o)
	}
	return l, nil
}

// Compared lists the model, its parts and the baselines.
func (o *Outcome) Compared() []Method {
	return slices.Concat([]Method{Model}, withRole(o.Methods, heldout.Part), o.baselines())
}

func (o *Outcome) baselines() []Method {
	return withRole(o.Methods, heldout.Constant, heldout.Baseline)
}

// Guess names the method that predicts the same for everyone.
func (o *Outcome) Guess() Method { return o.baselines()[0] }

// HasIntervals reports whether the model's predictions come with a range.
func (o *Outcome) HasIntervals() bool { return !o.IsProbability() && meanWidth(o.Cases) > 0 }

func (l *Logs) Pool(later []*Logs) *Logs {
	pooled := &Logs{}
	for i, o := range l.Outcomes {
		for _, repeat := range later {
			o = o.with(repeat.Outcomes[i])
		}
		pooled.Outcomes = append(pooled.Outcomes, new(*o))
	}
	return pooled
}

// with returns the outcome with one more repeat.
func (o *Outcome) with(more *Outcome) *Outcome {
	o = new(*o)
	o.Folds = slices.Concat(o.Folds, more.Folds)
	o.Cases = slices.Concat(o.Cases, more.Cases)
	o.Earlier = slices.Concat(o.Earlier, more.Earlier)
	o.repeats++
	if o.Latest != nil {
		o.Latest = o.Latest.with(more.Latest)
	}
	return o
}

func (l *Logs) TestKey() string {
	var cases []string
	for _, o := range l.Outcomes {
		for _, p := range o.Cases {
			cases = append(cases, fmt.Sprintf("%q %q %v", p.Fold, o.Name, o.caseOf(p)))
		}
	}
	return hashCases(cases)
}

func (l *Logs) ValidationError() float64 {
	if len(l.Outcomes) == 0 {
		return math.NaN()
	}
	return meanOf(l.Outcomes[0].Folds, func(f heldout.Fold) float64 { return f.Validation[Model] })
}

func (l *Logs) Headline() Headline {
	if len(l.Outcomes) == 0 {
		return noHeadline(MAE)
	}
	o := l.Outcomes[0]
	baseline := o.BestBaseline()
	return Headline{
		Metric:        o.Metric(),
		Value:         o.overallError(Model),
		Baseline:      baseline,
		BaselineValue: o.overallError(baseline),
	}
}

// IsProbability reports whether the predictions are probabilities, and not scores.
func (o *Outcome) IsProbability() bool { return o.Kind != heldout.Number }

// Metric is the error by which methods are compared.
func (o *Outcome) Metric() Metric {
	if o.IsProbability() {
		return Brier
	}
	return MAE
}

// logCase identifies what a prediction is of, in any arm.
type logCase struct {
	student string
	takenAt time.Time
	value   float64
	// place is that of an answer in its student's history.
	place int
}

func (o *Outcome) caseOf(p heldout.Case) logCase {
	c := logCase{student: p.Student, takenAt: p.At.UTC(), value: p.Truth.Value}
	if o.Kind == heldout.NextAnswer {
		c.place = p.Length
	}
	return c
}

func (c logCase) String() string {
	return fmt.Sprintf("%q %s %v %d", c.student, c.takenAt.Format(time.RFC3339Nano), c.value, c.place)
}
