package train

import (
	"cmp"
	"fmt"
	"time"

	"github.com/edscore-go/edscore/internal/ml/nn"
	"github.com/edscore-go/edscore/internal/ml/schedule"
	"github.com/edscore-go/edscore/training"
)

// The defaults of [training.Checkpoint].
const (
	defaultCheckpointSteps    = 5000
	defaultCheckpointInterval = 2 * time.Minute
)

// A checkpoint holds the present weights and the best ones under these prefixes.
const (
	weightsPrefix = "weights."
	bestPrefix    = "best."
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
	// tallies has each head's right predictions in this rank's share of the last step, if that step is logged.
	tallies []Tally
	// exchanged has every rank's outputs for each of this step's custom losses, once the ranks have shared them.
	exchanged [][]float32
	// best holds the weights that have done best on validation data.
	best nn.Arrays
	// clockedAt is the time up to which Elapsed counts.
	clockedAt time.Time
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
	Curve   []curvePoint
	sinceLastPoint
	// Elapsed is the time spent in training, in this run and those that it resumes.
	Elapsed time.Duration `json:",omitempty"`
	// BestError is the lowest validation error, and Stale the measurements since.
	BestError *float64
	Stale     int
}

func (t *trainer) finished() bool {
	outOfPatience := t.Stopping != nil && t.Stopping.Patience > 0 && t.Stale >= t.Stopping.Patience
	return t.Done || t.Step >= t.Steps || outOfPatience
}

// resume takes up the latest sound checkpoint, if there is one.
func (t *trainer) resume() error {
	arrays, err := t.session.load(t.Key, &t.state)
	if err != nil {
		return err
	}
	t.clockedAt = time.Now()
	t.savedAt = t.clockedAt
	t.savedStep = t.Step
	if arrays == nil {
		if t.session.earlierRecipe {
			t.session.Log.Info(t.Name + " is trained from its start: an earlier edscore made these checkpoints, " +
				"and none fits this one's splits and recipe")
		}
		return nil
	}
	for _, point := range t.Curve {
		progress := point.progress()
		progress.Replayed = true
		t.report(progress)
	}
	t.best = nn.Below(arrays, bestPrefix)
	if t.Done {
		return nil
	}
	t.session.Log.Info(fmt.Sprintf("resuming %s at step %d", t.Name, t.Step))
	t.Params.load(nn.Below(arrays, weightsPrefix))
	t.Params.restore(t.adam.state(), arrays)
	for i, s := range t.adam.slots {
		s.steps = t.Updates[i]
	}
	return nil
}

func (t *trainer) saveIfDue() error {
	if t.Snapshots > 0 && t.Step%t.Snapshots == 0 && t.session.Rank.Index == 0 {
		if err := t.saveSnapshot(); err != nil {
			return err
		}
	}
	settings := t.session.options.Checkpoint
	dueByStep := t.Step%cmp.Or(settings.Every, defaultCheckpointSteps) == 0
	dueByTime := time.Since(t.savedAt) >= cmp.Or(settings.Interval, defaultCheckpointInterval)
	if !t.finished() && (dueByStep || dueByTime) {
		return t.save()
	}
	return nil
}

func (t *trainer) saveSnapshot() error {
	if err := t.readLosses(); err != nil {
		return err
	}
	return t.session.save(schedule.Fingerprint(t.Key, t.Step), t.Step, t.Params.Arrays(), t.Step)
}

// save writes a checkpoint, unless the last one is of this step.
func (t *trainer) save() error {
	if t.Step == t.savedStep || t.session.temporary {
		return nil
	}
	if err := t.readLosses(); err != nil {
		return err
	}
	arrays := arraysOf(t.adam.state())
	nn.Put(arrays, weightsPrefix, t.Params.Arrays())
	nn.Put(arrays, bestPrefix, t.best)
	t.Updates = t.Updates[:0]
	for _, s := range t.adam.slots {
		t.Updates = append(t.Updates, s.steps)
	}
	t.updateClock()
	err := t.session.save(t.Key, t.Step, arrays, t.state)
	t.savedAt = time.Now()
	t.savedStep = t.Step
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
	t.Done = true
	if !replayed && !t.session.temporary {
		if err := t.saveFinal(); err != nil {
			return nil, err
		}
	}
	t.report(training.Progress{Step: t.Step, Done: true, Replayed: replayed})
	if t.pace.summing > 0 {
		t.session.Log.Info(fmt.Sprintf("%s: %s", t.Name, t.pace))
	}
	return t.best, nil
}

func (t *trainer) saveFinal() error {
	arrays := nn.Arrays{}
	nn.Put(arrays, bestPrefix, t.best)
	if err := t.session.save(t.Key, t.Step, arrays, t.state); err != nil {
		return err
	}
	return t.session.prune(t.Key, 1)
}
