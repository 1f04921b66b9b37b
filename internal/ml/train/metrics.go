package train

import (
	"fmt"
	"time"

	"github.com/edscore-go/edscore/internal/ml"
	"github.com/edscore-go/edscore/training"
)

// sinceLastPoint adds up the steps since the curve's last point.
type sinceLastPoint struct {
	LossSum float64
	// Idle counts the steps that had no targets.
	Idle int `json:",omitempty"`
	// HeadLosses follows [Job.Heads], or is empty.
	HeadLosses   []runningMean `json:",omitempty"`
	GradientNorm runningMean   `json:",omitzero"`
}

// runningMean is the mean of the numbers other than zero. A loss or a norm is zero in a step with no targets.
type runningMean struct {
	Sum   float64
	Count int
}

func (m *runningMean) add(x float32) {
	if x != 0 {
		m.Sum += float64(x)
		m.Count++
	}
}

func (m runningMean) value() float64 { return m.Sum / float64(max(1, m.Count)) }

// readLosses waits for the device, and adds up the losses and norms that it holds. It fails if training has diverged,
// so it comes before any weights are kept.
func (t *trainer) readLosses() error {
	outcomes := t.Params.Outcomes()
	firstStep := t.Step - len(outcomes) + 1
	for i, outcome := range outcomes {
		if err := t.addStep(outcome.Losses, outcome.Norm); err != nil {
			return t.atStep(firstStep+i, err)
		}
	}
	return nil
}

func (s *sinceLastPoint) addStep(headLosses []float32, norm float32) error {
	var loss float32
	for _, headLoss := range headLosses {
		loss += headLoss
	}
	if !finite(float64(loss)) || !finite(float64(norm)) {
		return fmt.Errorf("training diverged (loss %g, gradient norm %g); use a lower learning_rate", loss, norm)
	}
	s.LossSum += float64(loss)
	s.GradientNorm.add(norm)
	if len(s.HeadLosses) == 0 {
		s.HeadLosses = make([]runningMean, len(headLosses))
	}
	for h, headLoss := range headLosses {
		s.HeadLosses[h].add(headLoss)
	}
	return nil
}

// countRight adds one part's right predictions to the step's.
func (t *trainer) countRight(losses []Loss) {
	for _, loss := range losses {
		if loss.Accuracy == nil {
			continue
		}
		tally := loss.Accuracy()
		t.tallies[loss.Head].Right += tally.Right
		t.tallies[loss.Head].Targets += tally.Targets
	}
}

// metrics describes the step just taken, and those since the curve's last point. Every rank must call it.
func (t *trainer) metrics() (*training.Metrics, error) {
	counts := make([]float64, 0, 2*len(t.tallies))
	for _, tally := range t.tallies {
		counts = append(counts, float64(tally.Right), float64(tally.Targets))
	}
	if err := t.session.together(func(g ml.Group) { g.Sum(counts) }); err != nil {
		return nil, err
	}

	t.updateClock()
	metrics := &training.Metrics{
		LearningRate: t.Optimizer.Rate(t.Step),
		GradientNorm: t.GradientNorm.value(),
		Time:         time.Now().UTC().Truncate(time.Millisecond),
		Seconds:      t.Elapsed.Round(time.Millisecond).Seconds(),
	}
	for h, loss := range t.HeadLosses {
		if loss.Count == 0 {
			continue
		}
		head := training.HeadMetrics{
			Name:   t.Heads[h].Name,
			Loss:   loss.value() / t.Heads[h].Weight,
			Weight: t.Heads[h].Weight,
		}
		if right, targets := counts[2*h], counts[2*h+1]; targets > 0 {
			head.Accuracy = new(right / targets)
		}
		metrics.Heads = append(metrics.Heads, head)
	}
	return metrics, nil
}

// updateClock brings Elapsed up to now.
func (t *trainer) updateClock() {
	now := time.Now()
	t.Elapsed += now.Sub(t.clockedAt)
	t.clockedAt = now
}
