package train

import (
	"fmt"
	"math"
	"slices"

	"github.com/edscore-go/edscore/internal/ml/torch"
	"github.com/edscore-go/edscore/training"
)

// curvePoints is about how many points a long job logs.
const curvePoints = 200

// record reports the step just taken, and logs and validates if it is time to.
func (t *trainer) record() error {
	due := func(every int) bool { return t.Step%max(1, every) == 0 || t.Step == t.Steps }
	validate := t.Stopping != nil && due(t.Stopping.Every)
	if !validate && !due(min(t.Steps/curvePoints, 100)) {
		t.report(training.Progress{Step: t.Step})
		return nil
	}
	if err := t.readLosses(); err != nil {
		return err
	}
	since := t.Step
	if n := len(t.Curve); n > 0 {
		since -= t.Curve[n-1].Step
	}
	if since == t.Idle { // there is no loss to log yet
		t.report(training.Progress{Step: t.Step})
		return nil
	}
	point := training.Point{Step: t.Step, Loss: t.LossSum / float64(since-t.Idle)}
	if validate {
		e, err := t.validate()
		if err != nil {
			return t.atStep(t.Step, err)
		}
		point.Validation = &e
	}
	t.Curve, t.LossSum, t.Idle = append(t.Curve, point), 0, 0
	t.report(training.Progress{Step: t.Step, Point: &point})
	return nil
}

// readLosses waits for the device, and adds the losses that it holds to LossSum. It fails if training has diverged,
// so it comes before any weights are kept.
func (t *trainer) readLosses() error {
	if len(t.unread) == 0 {
		return nil
	}
	defer t.freeUnread()
	return torch.Do(func() error {
		values := torch.Cat(0, t.unread...).Values()
		for i := range t.unread {
			loss, norm := float64(values[2*i]), float64(values[2*i+1])
			if !finite(loss + norm) {
				step := t.Step - len(t.unread) + i + 1
				return t.atStep(step, fmt.Errorf("training diverged (loss %g, gradient norm %g); use a lower learning_rate", loss, norm))
			}
			t.LossSum += loss
		}
		return nil
	})
}

func (t *trainer) freeUnread() {
	for _, tensor := range t.unread {
		tensor.Free()
	}
	t.unread = nil
}

// validate measures the model, with each rank taking a share of the data, and keeps its weights if they are the best yet.
func (t *trainer) validate() (e float64, err error) {
	err = torch.Do(func() (err error) {
		t.adam.averaged(func() {
			torch.WithGrad(false, func() { e, err = t.Stopping.Error() })
			if err == nil {
				e, err = t.session.total(e)
			}
			if err != nil || t.Stopping.WatchOnly {
				return
			}
			t.Stale++
			if t.BestError == nil || e < *t.BestError {
				t.BestError, t.Stale, t.best = new(e), 0, t.Params.Arrays()
			}
		})
		return err
	})
	if err == nil && !finite(e) {
		err = fmt.Errorf("training diverged (validation error %g); use a lower learning_rate", e)
	}
	return e, err
}

func finite(x float64) bool { return !math.IsNaN(x) && !math.IsInf(x, 0) }

func (t *trainer) report(p training.Progress) {
	if t.session.options.Progress != nil {
		p.Stage, p.ID, p.Steps, p.RankTokens, p.Frozen = t.Name, t.Key, t.Steps, slices.Clone(t.Tokens), p.Step <= t.Frozen
		for _, tokens := range t.Tokens {
			p.Tokens += tokens
		}
		t.session.options.Progress(p)
	}
}
