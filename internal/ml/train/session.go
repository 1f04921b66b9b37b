package train

import (
	"cmp"
	"crypto/sha256"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"slices"

	"github.com/edscore-go/edscore/internal/ml/nn"
	"github.com/edscore-go/edscore/internal/ml/torch"
	"github.com/edscore-go/edscore/pretrain"
	"github.com/edscore-go/edscore/training"
)

// Session is one call to train a model: its device, its checkpoints and its reports.
type Session struct {
	Device torch.Device
	Rank   Rank
	Log    *slog.Logger
	// Warnings holds what Warn was told, once each.
	Warnings []string
	options  training.Options
	group    *torch.Group
	// precision is the one that the options name, or that was chosen for them.
	precision string
	// temporary is set if the caller keeps nothing, so that only snapshots are written.
	temporary bool
}

// With runs f in a session, inside torch.Do: all of training stays on one thread.
func With(o training.Options, f func(*Session) error) (err error) {
	s := &Session{options: o, Log: cmp.Or(o.Logger, slog.New(slog.DiscardHandler))}
	if s.Device, s.group, err = Join(o); err != nil {
		return err
	}
	if s.group != nil {
		s.Rank = Rank{s.group.Rank, s.group.Size - 1}
	}
	if err := CheckPrecision(o.Precision); err != nil {
		return err
	}
	if o.Checkpoint.Every < 0 || o.Checkpoint.Interval < 0 {
		return errors.New("checkpoint.every and checkpoint.interval must be positive")
	}
	if s.temporary = o.Dir == "" || s.Rank.Index > 0; s.temporary {
		if s.options.Dir, err = os.MkdirTemp("", "edscore-"); err != nil {
			return err
		}
		defer os.RemoveAll(s.options.Dir)
	}
	if err := s.choosePrecision(); err != nil {
		return err
	}
	for _, failure := range s.Device.Failures() {
		s.Warn("%s", failure)
	}
	return torch.Do(func() error { return f(s) })
}

// choosePrecision leaves a run at the precision that it began with, unless the options name one.
func (s *Session) choosePrecision() error {
	s.precision = s.options.Precision
	if Automatic(s.precision) {
		resumed, err := resumedPrecision(s.options.Dir)
		if err != nil {
			return err
		}
		s.precision = cmp.Or(resumed, FastestPrecision(s.Device))
	}
	s.options.Dir = checkpointDir(s.options.Dir, s.precision)
	return nil
}

// Warn logs a warning and keeps it for the result.
func (s *Session) Warn(format string, args ...any) {
	if message := fmt.Sprintf(format, args...); !slices.Contains(s.Warnings, message) {
		s.Warnings = append(s.Warnings, message)
		s.Log.Warn(message)
	}
}

// Snapshot returns the weights that the job with this key had after a step that [Job.Snapshots] divides.
func (s *Session) Snapshot(key string, step int) (nn.Arrays, error) {
	arrays, err := s.load(Fingerprint(key, step), new(int))
	if arrays == nil && err == nil {
		err = fmt.Errorf("the weights of step %d are missing from %s; delete that folder to start again", step, s.options.Dir)
	}
	return arrays, err
}

// Fingerprint hashes settings and data: pretrain.Sequences, or anything that JSON
// can hold. It must be called inside torch.Do.
func Fingerprint(parts ...any) string {
	hash := sha256.New()
	for _, part := range parts {
		var err error
		if s, ok := part.(pretrain.Sequences); ok {
			err = binary.Write(hash, binary.LittleEndian, s.Offsets)
			for _, c := range s.Columns {
				states := make([]byte, len(c.States))
				for i, state := range c.States {
					states[i] = byte(state)
				}
				for _, array := range []any{c.IDs, c.Values, states} {
					err = errors.Join(err, binary.Write(hash, binary.LittleEndian, array))
				}
			}
		} else {
			err = json.NewEncoder(hash).Encode(part)
		}
		if err != nil {
			torch.Fail("%w", err)
		}
	}
	return fmt.Sprintf("%x", hash.Sum(nil)[:10])
}
