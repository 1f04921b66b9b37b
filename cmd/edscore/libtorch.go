//go:build cgo

package main

import (
	"context"
	"fmt"
	"os"
	"runtime"

	"github.com/edscore-go/edscore/internal/ml/torch"
	"github.com/edscore-go/edscore/internal/ml/train"
	"github.com/edscore-go/edscore/internal/nvidia"
)

// Training runs on the main goroutine, which this keeps on the first thread: see [torch.HoldMemory].
func init() {
	runtime.LockOSThread()
	torch.HoldMemory()
}

// describeTraining gives the doctor's lines about libtorch and its devices.
func describeTraining(ctx context.Context, found *findings) {
	found.add("libtorch", torch.Version())
	for d := range torch.Device(torch.GPUs() + 1) {
		if err := tryDevice(d); err != nil {
			found.fail(d.String(), err)
		} else {
			found.add(d.String(), "works; a new run trains in "+train.FastestPrecision(d))
		}
		for _, o := range d.SelfCheck() {
			found.add("", o.Operator+": "+describeCheck(o.Err))
		}
	}
	if advice := gpuAdvice(ctx); advice != "" {
		found.add("cuda", advice)
	}
	const threads = "%d of %d processors; OMP_NUM_THREADS changes it"
	found.add("threads", fmt.Sprintf(threads, torch.Threads(), runtime.NumCPU()))
}

// tryDevice takes a product and its gradient on the device.
func tryDevice(d torch.Device) error {
	return torch.Do(func() error {
		x := d.Floats([]float32{1, 2, 3}, 1, 3).Track(true)
		x.Linear(x, torch.Tensor{}).Sum().Backward(torch.Tensor{})
		if got := x.Grad().Sum().Item(); got != 12 {
			return fmt.Errorf("a gradient that should be 12 is %g", got)
		}
		return nil
	})
}

func describeCheck(err error) string {
	if err != nil {
		return "failed its check, so a slower version is used: " + err.Error()
	}
	return "agrees with the plain version"
}

// gpuAdvice says why no GPU is used, and what to do about it. It is empty if all is well.
func gpuAdvice(ctx context.Context) string {
	gpu, found := nvidia.Find(ctx)
	if found {
		if advice := gpu.Advice(torch.CUDAVersion()); advice != "" {
			return advice
		}
	}
	visible, limited := os.LookupEnv("CUDA_VISIBLE_DEVICES")
	switch {
	case torch.GPUs() > 0:
		return ""
	case !found:
		return "no GPU was found; training runs on the CPU"
	case limited:
		const hidden = "CUDA_VISIBLE_DEVICES is %q, which hides the %s. Run this:\n  unset CUDA_VISIBLE_DEVICES"
		return fmt.Sprintf(hidden, visible, gpu.Name)
	}
	return "this libtorch suits the " + gpu.Name + ", but can't start its driver; " +
		"check that libcuda.so.1 and /dev/nvidia0 are there"
}
