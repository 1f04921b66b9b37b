//go:build libtorch

package bench

import (
	"github.com/edscore-go/edscore/internal/ml/devices"
	"github.com/edscore-go/edscore/internal/ml/torch"
	_ "github.com/edscore-go/edscore/libtorch" // for counting on the CPU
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

// waitFor returns once a processor has done all that it was given.
func waitFor(p devices.Processor) error {
	if device, ok := p.(torch.Device); ok {
		return device.Wait()
	}
	return nil
}

// peakMiB returns the most memory that tensors have taken on a GPU, and nil for the CPU.
func peakMiB(p devices.Processor) (*int64, error) {
	device, _ := p.(torch.Device)
	if device == torch.CPU {
		return nil, nil
	}
	peak, err := device.PeakMemory()
	return new(peak >> 20), err
}
