// Package serving holds what the scorer of answers and the predictor of test scores have in common.
package serving

import (
	"cmp"
	"fmt"
	"io/fs"
	"log/slog"
	"os"

	"github.com/edscore-go/edscore/internal/ml"
	"github.com/edscore-go/edscore/internal/ml/devices"
	"github.com/edscore-go/edscore/internal/panics"
)

// Settings is what the options of Open say. Nil and empty mean the default.
type Settings struct {
	Device, Precision string
	Workers, Threads  *int
	// ReviewBelow replaces the thresholds of a model of answers.
	ReviewBelow *float64
	Logger      *slog.Logger
	// Processor, if set, takes the place of the one that Device names.
	Processor devices.Processor
}

// Replace is an option that replaces all the others with these settings.
func (s Settings) Replace(other *Settings) { *other = s }

// Apply returns the settings that some options make.
func Apply[Option ~func(*Settings)](options []Option) (s Settings) {
	for _, option := range options {
		option(&s)
	}
	return s
}

func (s Settings) options() (o ml.Options, err error) {
	if s.Workers != nil {
		o.Workers = *s.Workers
		if o.Workers < 1 {
			return o, fmt.Errorf("a model needs at least one worker, not %d", o.Workers)
		}
	}
	if s.Threads != nil {
		o.Threads = *s.Threads
		if o.Threads < 1 {
			return o, fmt.Errorf("a model needs at least one thread, not %d", o.Threads)
		}
	}
	if below := s.ReviewBelow; below != nil && !(*below >= 0 && *below <= 1) {
		return o, fmt.Errorf("the confidence below which answers are reviewed must be from 0 to 1, not %v", *below)
	}
	o.Precision, err = ml.ParsePrecision(cmp.Or(s.Precision, ml.FP32.String()))
	return o, err
}

// Load makes the device, and has build put a model's weights on it. If that fails, the device is closed.
func (s Settings) Load(build func(ml.Device) error) (ml.Device, error) {
	o, err := s.options()
	if err != nil {
		return nil, err
	}
	processor, err := devices.Find(cmp.Or(s.Device, devices.CPU.String()))
	if err != nil {
		return nil, err
	}
	devices.WarnOfFailures(processor, s.Logger)
	processor = cmp.Or(s.Processor, processor)
	device := processor.NewDevice(o)
	if err := panics.Catch(func() error { return build(device) }); err != nil {
		device.Close()
		return nil, err
	}
	return device, nil
}

// OpenDir calls openFS on a folder, and names the folder in any error.
func OpenDir[Model, Option any](
	dir string, options []Option, openFS func(fs.FS, ...Option) (*Model, error),
) (*Model, error) {
	model, err := openFS(os.DirFS(dir), options...)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", dir, err)
	}
	return model, nil
}
