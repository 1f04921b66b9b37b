package train

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"sync"

	"github.com/edscore-go/edscore/internal/data/store"
	"github.com/edscore-go/edscore/internal/ml"
	"github.com/edscore-go/edscore/internal/ml/devices"
	"github.com/edscore-go/edscore/internal/ml/nn"
	"github.com/edscore-go/edscore/internal/ml/schedule"
	"github.com/edscore-go/edscore/internal/nvidia"
	"github.com/edscore-go/edscore/internal/panics"
	"github.com/edscore-go/edscore/training"
)

// Session is one call to train a model: its device, its checkpoints and its reports.
type Session struct {
	Device devices.Processor
	Rank   Rank
	*schedule.Notes
	options training.Options
	group   ml.Group
	// precision is the one that the options name, or that was chosen for them.
	precision string
	// temporary is set if the caller keeps nothing, so that only snapshots are written.
	temporary bool
	// root is the folder of the checkpoints of every precision, and dir is that of the session's own.
	root, dir string
	// earlierRecipe is set if an earlier edscore began root.
	earlierRecipe  bool
	recipeRecorded bool
}

// With runs f in a session.
func With(o training.Options, f func(*Session) error) error {
	device, group, err := Join(o)
	if err != nil {
		return err
	}
	s := &Session{Device: device, Notes: schedule.NewNotes(o.Logger), options: o, group: group}
	if group != nil {
		s.Rank = Rank{Index: group.Rank(), WorldSize: group.Size()}
	}
	if err := CheckPrecision(o.Precision); err != nil {
		return err
	}
	if o.Checkpoint.Every < 0 || o.Checkpoint.Interval < 0 {
		return errors.New("checkpoint.every and checkpoint.interval must be positive")
	}
	s.root = o.Dir
	s.temporary = o.Dir == "" || s.Rank.Index > 0
	if s.temporary {
		s.root, err = os.MkdirTemp("", "edscore-")
		if err != nil {
			return err
		}
		defer os.RemoveAll(s.root)
	}
	s.earlierRecipe, err = begunEarlier(s.root)
	if err != nil {
		return err
	}
	if err := s.choosePrecision(); err != nil {
		return err
	}
	s.mentionIdleGPU()
	s.warnOfFailures()
	defer s.warnOfFailures() // a kernel may fail only at a model's own shape
	return panics.Catch(func() error { return f(s) })
}

func (s *Session) warnOfFailures() {
	for _, failure := range s.Device.Failures() {
		s.Warn("%s", failure)
	}
}

var findGPU = sync.OnceValues(func() (nvidia.GPU, bool) { return nvidia.Find(context.Background()) })

// mentionIdleGPU says how to use a card that the program would have chosen, had it linked libtorch.
func (s *Session) mentionIdleGPU() {
	if cmp.Or(s.options.Device, training.DeviceAuto) != training.DeviceAuto || devices.Libtorch() != "" {
		return
	}
	if gpu, found := findGPU(); found {
		s.Log.Warn(fmt.Sprintf("training on the CPU, and not on the %s: %v", gpu.Name, devices.ErrNoLibtorch))
	}
}

// choosePrecision leaves a run at the precision that it began with, unless the options name one.
func (s *Session) choosePrecision() error {
	s.precision = s.options.Precision
	if Automatic(s.precision) {
		resumed, err := resumedPrecision(s.root)
		if err != nil {
			return err
		}
		s.precision = cmp.Or(resumed, FastestPrecision(s.Device))
	}
	s.dir = checkpointDir(s.root, s.precision)
	return nil
}

// Snapshot returns the weights that the job with this key had after a step that [Job.Snapshots] divides.
func (s *Session) Snapshot(key string, step int) (nn.Arrays, error) {
	arrays, err := s.load(schedule.Fingerprint(key, step), new(int))
	if err != nil {
		return nil, err
	}
	if arrays == nil {
		return nil, fmt.Errorf("the weights of step %d are missing from %s; delete that folder to start again",
			step, s.dir)
	}
	return arrays, nil
}

// Cache returns where fitted methods are kept, beside the checkpoints of the networks. Name each by a
// [schedule.Fingerprint] of all that it learned from. Another build of edscore fits them again.
func (s *Session) Cache() store.Place {
	if s.temporary {
		return store.Place{}
	}
	return store.Place{Dir: filepath.Join(s.dir, "methods"), Version: strconv.Itoa(schedule.Recipe)}
}
