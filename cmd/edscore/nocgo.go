//go:build !cgo

package main

import (
	"context"
	"strings"

	"github.com/edscore-go/edscore/internal/ml/devices"
)

// describeTraining gives the doctor's line about libtorch.
func describeTraining(_ context.Context, line func(name, text string, err error)) {
	line("training", strings.ReplaceAll(devices.ErrNoLibtorch.Error(), "\n", "\n\t"), nil)
}
