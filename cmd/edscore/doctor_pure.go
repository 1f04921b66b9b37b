//go:build !libtorch

package main

import (
	"context"
	"fmt"

	"github.com/edscore-go/edscore/internal/ml/devices"
	"github.com/edscore-go/edscore/internal/nvidia"
)

// describeGPUs says how to use a card, if there is one.
func describeGPUs(ctx context.Context, found *findings) {
	if gpu, ok := nvidia.Find(ctx); ok {
		found.add("cuda", fmt.Sprintf("the %s is idle: %v", gpu.Name, devices.ErrNoLibtorch))
	} else {
		found.add("cuda", "no GPU was found; training runs on the CPU")
	}
}
