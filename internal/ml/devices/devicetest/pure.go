//go:build !libtorch

package devicetest

import (
	"github.com/edscore-go/edscore/internal/ml/devices"
)

func onLibtorch(func(string, devices.Processor)) {}
