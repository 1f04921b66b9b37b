//go:build cgo

package devices

import (
	"log/slog"

	"github.com/edscore-go/edscore/internal/ml"
	"github.com/edscore-go/edscore/internal/ml/native"
	"github.com/edscore-go/edscore/internal/ml/torch"
)

// Libtorch returns the release of libtorch that the program links, if any.
func Libtorch() string { return torch.Version() }

// Open returns the device that is named "auto", "cpu", "cuda" or "cuda:N". libtorch runs a GPU, and bf16.
// The logger, which may be nil, is told of a fast operator that failed its check.
func Open(name string, o ml.Options, logger *slog.Logger) (ml.Device, error) {
	device, err := torch.ParseDevice(name)
	if err != nil {
		return nil, err
	}
	if !device.ActsAsGPU() && o.Precision != ml.BF16 {
		return native.Open(o)
	}
	device.WarnOfFailures(logger)
	return torch.NewPool(device, o.Precision, o.Workers), nil
}
