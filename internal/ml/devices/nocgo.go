//go:build !cgo

package devices

import (
	"fmt"
	"log/slog"

	"github.com/edscore-go/edscore/internal/ml"
	"github.com/edscore-go/edscore/internal/ml/native"
)

// Libtorch returns the release of libtorch that the program links, if any.
func Libtorch() string { return "" }

// Open returns the device that is named "auto" or "cpu".
func Open(name string, o ml.Options, _ *slog.Logger) (ml.Device, error) {
	if name != "" && name != "auto" && name != "cpu" {
		return nil, fmt.Errorf("device %q is not auto or cpu, and a GPU can't be used: %w", name, ErrNoLibtorch)
	}
	return native.Open(o)
}
