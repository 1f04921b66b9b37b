// Package torchtest runs a test on each way that tensors can be computed.
package torchtest

import (
	"testing"

	"github.com/edscore-go/edscore/internal/ml/torch"
)

// OnEveryPath runs f in a scope with the CPU's fused kernels, with the plain operators,
// with a GPU's code path on the CPU, and on a GPU if there is one.
func OnEveryPath(t *testing.T, name string, f func(*testing.T, torch.Device)) {
	t.Helper()
	run := func(path string, d torch.Device) {
		t.Run(name+" "+path, func(t *testing.T) {
			if err := torch.Do(func() error { f(t, d); return nil }); err != nil {
				t.Fatal(err)
			}
		})
	}
	run("fused", torch.CPU)
	torch.Plainly(func() { run("plain", torch.CPU) })
	torch.AsOnGPU(func() { run("as on a GPU", torch.CPU) })
	if torch.GPUs() > 0 {
		run("cuda", torch.Device(1))
	}
}
