//go:build !cgo

package main

import (
	"context"

	"github.com/edscore-go/edscore/internal/ml/devices"
)

// describeTraining gives the doctor's line about libtorch.
func describeTraining(_ context.Context, found *findings) {
	found.add("training", devices.ErrNoLibtorch.Error())
}
