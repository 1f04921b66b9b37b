//go:build libtorch

package main

import (
	"context"
	"fmt"
	"os"

	"github.com/edscore-go/edscore/internal/ml/torch"
	"github.com/edscore-go/edscore/internal/nvidia"
	_ "github.com/edscore-go/edscore/libtorch" // This is all that the build tag adds, but for what reports on it.
)

// describeGPUs gives the doctor's lines about libtorch and its devices.
func describeGPUs(ctx context.Context, found *findings) {
	found.add("libtorch", torch.Version())
	for number := range torch.GPUs() {
		gpu := torch.Device(number + 1)
		describeProcessor(gpu, found)
		for _, o := range gpu.SelfCheck() {
			found.add("", o.Operator+": "+describeCheck(o.Err))
		}
	}
	if advice := gpuAdvice(ctx); advice != "" {
		found.add("cuda", advice)
	}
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
