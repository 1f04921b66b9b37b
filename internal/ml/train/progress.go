package train

import (
	"fmt"
	"math"
	"slices"

	"github.com/edscore-go/edscore/training"
)

// A job logs about curvePoints points, and a long one logs every maxLogInterval steps.
const (
	curvePoints    = 200
	maxLogInterval = 100
)

// curvePoint is a point as a checkpoint holds it. Those of the first release have no metrics.
type curvePoint struct {
	training.Point
	Metrics *training.Metrics `json:"metrics,omitempty"`
}

func (t *trainer) validatesAt(step int) bool {
	return t.Stopping != nil && t.isDue(step, t.Stopping.Every)
}

func (t *trainer) logsAt(step int) bool {
	return t.validatesAt(step) || t.isDue(step, min(t.Steps/curvePoints, maxLogInterval))
}

// isDue reports whether something that is done every so many steps, and at the last, is done at this one.
func (t *trainer) isDue(step, every int) bool { return step%max(1, every) == 0 || step == t.Steps }

// record reports the step just taken, and logs and validates if it is time to.
func (t *trainer) record() error {
	progress := training.Progress{Step: t.Step}
	if t.logsAt(t.Step) {
		if err := t.readLosses(); err != nil {
			return err
		}
		if t.stepsWithTargets() > 0 {
			point, err := t.addPoint()
			if err != nil {
				return t.atStep(t.Step, err)
			}
			progress = point.progress()
		}
	}
	t.report(progress)
	return nil
}

// stepsWithTargets counts those since the curve's last point.
func (t *trainer) stepsWithTargets() int {
	lastPoint := 0
	if len(t.Curve) > 0 {
		lastPoint = t.Curve[len(t.Curve)-1].Step
	}
	return t.Step - lastPoint - t.Idle
}

// addPoint sums up the steps since the curve's last point as one more.
func (t *trainer) addPoint() (curvePoint, error) {
	point := curvePoint{Point: training.Point{Step: t.Step, Loss: t.LossSum / float64(t.stepsWithTargets())}}
	if t.validatesAt(t.Step) {
		validation, err := t.validate()
		if err != nil {
			return point, err
		}
		point.Validation = &validation
	}
	var err error
	point.Metrics, err = t.metrics()
	if err != nil {
		return point, err
	}
	t.Curve = append(t.Curve, point)
	t.sinceLastPoint = sinceLastPoint{}
	return point, nil
}

// progress returns a report that shares no point or metrics with the curve, so a callback may keep or change them.
func (p curvePoint) progress() training.Progress {
	progress := training.Progress{Step: p.Step, Point: new(p.Point)}
	if p.Metrics != nil {
		progress.Metrics = new(*p.Metrics)
		progress.Metrics.Heads = slices.Clone(p.Metrics.Heads)
	}
	return progress
}

// validate measures the model, with each rank taking a share of the data, and keeps its weights if they are the best
// yet.
func (t *trainer) validate() (validation float64, err error) {
	t.adam.averaged(func() {
		validation, err = t.validationError()
		if err == nil && !t.Stopping.WatchOnly {
			t.keepIfBest(validation)
		}
	})
	return validation, err
}

func (t *trainer) validationError() (float64, error) {
	share, err := t.Stopping.Error()
	if err != nil {
		return 0, err
	}
	total, err := t.session.total(share)
	if err != nil {
		return 0, err
	}
	if !finite(total) {
		return 0, fmt.Errorf("training diverged (validation error %g); use a lower learning_rate", total)
	}
	return total, nil
}

func (t *trainer) keepIfBest(validation float64) {
	if t.BestError != nil && validation >= *t.BestError {
		t.Stale++
		return
	}
	t.BestError = &validation
	t.Stale = 0
	t.best = t.Params.Arrays()
}

func finite(x float64) bool { return !math.IsNaN(x) && !math.IsInf(x, 0) }

// report fills in what every report of the job has, and passes it on.
func (t *trainer) report(p training.Progress) {
	if t.session.options.Progress == nil {
		return
	}
	p.Stage = t.Name
	p.ID = t.Key
	p.Steps = t.Steps
	p.Frozen = p.Step <= t.Frozen
	p.RankTokens = slices.Clone(t.Tokens)
	for _, tokens := range t.Tokens {
		p.Tokens += tokens
	}
	t.session.options.Progress(p)
}
