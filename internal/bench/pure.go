//go:build !libtorch

package bench

import (
	"fmt"

	"github.com/edscore-go/edscore/internal/ml/devices"
)

func counting(func() error) error {
	return fmt.Errorf("work can't be counted: %w", devices.ErrNoLibtorch)
}
func counted() Work                             { return Work{} }
func waitFor(devices.Processor) error           { return nil }
func peakMiB(devices.Processor) (*int64, error) { return nil, nil }
