// Package devicetest runs a test on each way that tensors can be computed.
package devicetest

import (
	"testing"

	"github.com/edscore-go/edscore/internal/ml/devices"
	"github.com/edscore-go/edscore/internal/ml/native/kernel"
)

// OnEveryPath runs f on each set of kernels that the CPU has. With the build tag libtorch it also runs f on libtorch's
// plain operators, on a GPU's code path on the CPU, and on a GPU if there is one. Such a test must not be parallel.
func OnEveryPath(t *testing.T, name string, f func(*testing.T, devices.Processor)) {
	t.Helper()
	run := func(path string, p devices.Processor) { t.Run(name+" "+path, func(t *testing.T) { f(t, p) }) }
	for _, kernels := range kernel.Supported() {
		run(kernels.Name, devices.WithKernels(kernels))
	}
	onLibtorch(run)
}
