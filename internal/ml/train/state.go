package train

import (
	"cmp"
	"fmt"
	"time"

	"github.com/edscore-go/edscore/internal/ml/nn"
	"github.com/edscore-go/edscore/internal/ml/schedule"
	"github.com/edscore-go/edscore/internal/ml/torch"
	"github.com/edscore-go/edscore/training"
)

// trainer is a job in progress.
type trainer struct {
	Job
	state
	session *Session
	adam    *adam
	ahead   *prefetcher
	// partSize is the most positions that go through the model at once.
	partSize int
	// unread holds the loss and the gradients' norm of each step since the last were read back from the device.
	unread []torch.Tensor
	// best holds the weights that have done best on validation data.
	best      nn.Arrays
	savedAt   time.Time
	savedStep int
	pace      pace
}

// state is what a checkpoint holds besides tensors. The schedule, every random
// choice and the place in the data all follow from Step.
type state struct {
	Step int
	// Tokens has what each rank has trained on.
	Tokens []int64
	Done   bool
	// Updates counts each weight's steps of Adam.
	Updates []int64
	Curve   []training.Point
	// LossSum adds up the losses since the curve's last point.
	LossSum float64
	// Idle counts those steps that had no targets.
	Idle int `json:",omitempty"`
	// BestError is the lowest validation error, and Stale the measurements since.
	BestError *float64
	Stale     int
}

func (t *trainer) free() {
	t.adam.free()
	t.freeUnread()
}

func (t *trainer) finished() bool {
	return t.Done || t.Step >= t.Steps || t.Stopping != nil && t.Stopping.Patience > 0 && t.Stale >= t.Stopping.Patience
}

// resume takes up the latest sound checkpoint, if there is one.
func (t *trainer) resume() error {
	t.savedAt = time.Now()
	arrays, err := t.session.load(t.Key, &t.state)
	if arrays == nil {
		if err == nil && t.session.earlierRecipe {
			t.session.Log.Info(t.Name + " is trained from its start: an earlier edscore made these checkpoints, and none fits this one's splits and recipe")
		}
		return err
	}
	t.savedStep = t.Step
	for _, point := range t.Curve {
		t.report(training.Progress{Step: point.Step, Point: &point, Replayed: true})
	}
	t.best = nn.Below(arrays, "best.")
	if t.Done {
		return nil
	}
	t.session.Log.Info(fmt.Sprintf("resuming %s at step %d", t.Name, t.Step))
	t.Params.load(nn.Below(arrays, "weights."))
	for name, tensor := range t.adam.tensors() {
		restore(tensor, arrays, name)
	}
	for i, s := range t.adam.slots {
		s.steps = t.Updates[i]
	}
	return nil
}

func (t *trainer) saveIfDue() error {
	if t.Snapshots > 0 && t.Step%t.Snapshots == 0 && t.session.Rank.Index == 0 {
		if err := t.readLosses(); err != nil {
			return err
		}
		if err := t.session.save(schedule.Fingerprint(t.Key, t.Step), t.Step, t.Params.Arrays(), t.Step); err != nil {
			return err
		}
	}
	c := t.session.options.Checkpoint
	if !t.finished() && (t.Step%cmp.Or(c.Every, 5000) == 0 || time.Since(t.savedAt) >= cmp.Or(c.Interval, 2*time.Minute)) {
		return t.save()
	}
	return nil
}

// save writes a checkpoint, unless the last one is of this step.
func (t *trainer) save() error {
	if t.Step == t.savedStep || t.session.temporary {
		return nil
	}
	if err := t.readLosses(); err != nil {
		return err
	}
	arrays := nn.Arrays{}
	nn.Put(arrays, "weights.", t.Params.Arrays())
	nn.Put(arrays, "best.", t.best)
	for name, tensor := range t.adam.tensors() {
		arrays[name] = toArray(tensor)
	}
	t.Updates = t.Updates[:0]
	for _, s := range t.adam.slots {
		t.Updates = append(t.Updates, s.steps)
	}
	err := t.session.save(t.Key, t.Step, arrays, t.state)
	t.savedAt, t.savedStep = time.Now(), t.Step
	return err
}

// finish settles on the final weights, and keeps only those.
func (t *trainer) finish() (nn.Arrays, error) {
	t.adam.freezeLoaded(false)
	if t.best == nil {
		t.adam.averaged(func() { t.best = t.Params.Arrays() })
	}
	t.Params.load(t.best)
	replayed := t.Done
	if t.Done = true; !replayed && !t.session.temporary {
		arrays := nn.Arrays{}
		nn.Put(arrays, "best.", t.best)
		if err := t.session.save(t.Key, t.Step, arrays, t.state); err != nil {
			return nil, err
		}
		if err := t.session.prune(t.Key, 1); err != nil {
			return nil, err
		}
	}
	t.report(training.Progress{Step: t.Step, Done: true, Replayed: replayed})
	if t.pace.summing > 0 {
		t.session.Log.Info(fmt.Sprintf("%s: %s", t.Name, t.pace))
	}
	return t.best, nil
}
