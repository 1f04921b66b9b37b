//go:build libtorch

package devicetest

import (
	"github.com/edscore-go/edscore/internal/ml/devices"
	"github.com/edscore-go/edscore/internal/ml/torch"
	_ "github.com/edscore-go/edscore/libtorch" // so that a session finds the same processor by its name
)

func onLibtorch(run func(string, devices.Processor)) {
	torch.Plainly(func() { run("libtorch", torch.CPU) })
	torch.AsOnGPU(func() { run("as on a GPU", torch.CPU) })
	if torch.GPUs() > 0 {
		run("cuda", torch.Device(1))
	}
}
