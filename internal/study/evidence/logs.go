package evidence

import (
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/edscore-go/edscore/dpa"
)

var (
	logParts     = []Method{Network, Probe, Ridge}
	logBaselines = []Method{Mean, PercentCorrect, Rasch, Linear, Boosted, Logistic}
	// LogMethods lists the model, its parts and the baselines. An outcome has only some of them.
	LogMethods = slices.Concat([]Method{Model}, logParts, logBaselines)
)

// Logs is the evidence of one training of kind dpa.
type Logs struct {
	// Outcomes is empty if the run only pre-trained. Arms are compared by the first.
	Outcomes []*Outcome
	// TimeUnit is that of the tests' times, if they are numbers that count from the start of a course.
	TimeUnit time.Duration
}

// Outcome is the evidence on one thing that a model predicts. Pooled, its lists have each repeat's entries in turn.
type Outcome struct {
	dpa.Outcome
	Config dpa.Config
	// Latest is the evidence on the Forward outcome, if there is one.
	Latest *Outcome
	// Drivers is set only for the model to ship, once it has been examined.
	Drivers []Driver

	repeats int
	// groups has, for each column of groups, each student's group.
	groups map[string]map[string]string
}

// NewLogs takes the evidence from a result, and holds on to none of its weights.
func NewLogs(result *dpa.Result, config dpa.Config, groups map[string]map[string]string) (*Logs, error) {
	l := &Logs{}
	for _, outcome := range result.Outcomes {
		if err := checkMethods(outcome.Folds[0].Validation, LogMethods); err != nil {
			return nil, err
		}
		o := &Outcome{Outcome: outcome, Config: config, repeats: 1, groups: groups}
		if outcome.Forward != nil {
			o.Latest = &Outcome{Outcome: *outcome.Forward, Config: config, repeats: 1, groups: groups}
		}
		l.Outcomes = append(l.Outcomes, o)
	}
	return l, nil
}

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
	o.Predictions = slices.Concat(o.Predictions, more.Predictions)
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
		for _, p := range o.Predictions {
			cases = append(cases, fmt.Sprintf("%q %q %v", p.Score.Fold, o.Name, o.caseOf(p)))
		}
	}
	return hashCases(cases)
}

func (l *Logs) ValidationError() float64 {
	if len(l.Outcomes) == 0 {
		return math.NaN()
	}
	return meanOf(l.Outcomes[0].Folds, func(f dpa.Fold) float64 { return f.Validation[string(Model)] })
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
func (o *Outcome) IsProbability() bool { return o.Kind != dpa.KindScore }

// Metric is the error by which methods are compared.
func (o *Outcome) Metric() Metric {
	if o.IsProbability() {
		return Brier
	}
	return MAE
}

// Has reports whether a method predicted the outcome.
func (o *Outcome) Has(method Method) bool {
	_, ok := o.Folds[0].Validation[string(method)]
	return ok
}

// logCase identifies what a prediction is of, in any arm.
type logCase struct {
	student string
	takenAt time.Time
	value   float64
	// place is that of an answer in its student's history.
	place int
}

func (o *Outcome) caseOf(p dpa.Prediction) logCase {
	c := logCase{student: p.Score.Student, takenAt: p.Score.TakenAt.UTC(), value: p.Score.Value}
	if o.Kind == dpa.KindNextAnswer {
		c.place = p.Interactions
	}
	return c
}

func (c logCase) String() string {
	return fmt.Sprintf("%q %s %v %d", c.student, c.takenAt.Format(time.RFC3339Nano), c.value, c.place)
}
