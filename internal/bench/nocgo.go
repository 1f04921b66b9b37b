//go:build !cgo

package bench

import (
	"fmt"
	"log/slog"

	"github.com/edscore-go/edscore/internal/ml/devices"
)

func counting(func() error) error {
	return fmt.Errorf("work can't be counted: %w", devices.ErrNoLibtorch)
}
func counted() Work                       { return Work{} }
func waitFor(string) error                { return nil }
func peakMiB(string) (*int64, error)      { return nil, nil }
func warnOfFailures(string, *slog.Logger) {}
