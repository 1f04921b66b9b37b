package libtorch

import (
	"github.com/edscore-go/edscore/internal/ml"
	"github.com/edscore-go/edscore/internal/ml/devices"
	"github.com/edscore-go/edscore/internal/ml/torch"
)

func init() { devices.Register(driver{}) }

type driver struct{}

func (driver) Version() string                  { return torch.Version() }
func (driver) GPUs() int                        { return torch.GPUs() }
func (driver) GPU(number int) devices.Processor { return torch.Device(number + 1) }

func (driver) CPU() devices.Processor {
	if torch.HasTheCPU() {
		return torch.CPU
	}
	return devices.CPU
}

func (driver) Join(r ml.Rendezvous, p devices.Processor) (g ml.Group, warning string, err error) {
	device, _ := p.(torch.Device) // which leaves the CPU for one that computes natively
	err = torch.Do(func() error {
		group := torch.Rendezvous(r).Open().Join(device)
		if device != torch.CPU && !group.UsesNCCL() {
			warning = "edscore was built without the headers of NCCL and CUDA, so gradients travel through the host; " +
				"set CUDA_HOME and build again"
		}
		g = group
		return nil
	})
	return g, warning, err
}
