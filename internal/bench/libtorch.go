//go:build cgo

package bench

import (
	"log/slog"

	"github.com/edscore-go/edscore/internal/ml/torch"
)

// counting calls f on a GPU's code path, and has its work counted.
func counting(f func() error) (err error) {
	torch.AsOnGPU(func() { torch.Counting(func() { err = f() }) })
	return err
}

// counted returns the work so far.
func counted() Work {
	c := torch.Counted()
	return Work{Operators: float64(c.Operators), Uploads: float64(c.Uploads), Waits: float64(c.Waits)}
}

// waitFor returns once the named device has done all that it was given.
func waitFor(name string) error {
	device, err := torch.ParseDevice(name)
	if err != nil {
		return err
	}
	return device.Wait()
}

// peakMiB returns the most memory that tensors have taken on a GPU, and nil for the CPU.
func peakMiB(name string) (*int64, error) {
	device, err := torch.ParseDevice(name)
	if err != nil || device == torch.CPU {
		return nil, err
	}
	peak, err := device.PeakMemory()
	return new(peak >> 20), err
}

// warnOfFailures leaves a name that is no device's to the benchmark itself.
func warnOfFailures(name string, logger *slog.Logger) {
	if device, err := torch.ParseDevice(name); err == nil {
		device.WarnOfFailures(logger)
	}
}
