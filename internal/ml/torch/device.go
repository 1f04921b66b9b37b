package torch

// #include "bridge.h"
import "C"

import (
	"fmt"

	"github.com/sugarme/gotch/libtch"
)

// Device is where tensors live. The zero value is the CPU, and n+1 is CUDA device n.
type Device int

// CPU is the host's processor.
const CPU Device = 0

// mostGPUs is the most that libtorch can number.
const mostGPUs = 128

func (d Device) String() string {
	if d == CPU {
		return "cpu"
	}
	return fmt.Sprintf("cuda:%d", d.index())
}

// index is the device as gotch numbers it.
func (d Device) index() int32 { return int32(d) - 1 }

// PeakMemory returns the most bytes that tensors have taken on a GPU at once.
func (d Device) PeakMemory() (bytes int64, err error) {
	err = Do(func() error {
		bytes = int64(C.ed_peak_memory(C.int(d.index())))
		check()
		return nil
	})
	return bytes, err
}

// PartSize returns how many positions to put through a network at once, given the number whose activations take
// about 1 GiB. That is the answer for the CPU, so that its results repeat. A GPU gets half of its free memory's worth.
// It must be called inside [Do].
func (d Device) PartSize(perGiB int) int {
	if !d.ActsAsGPU() {
		return perGiB
	}
	free := int64(80 << 30) // as on a large card, for [AsOnGPU]
	if d != CPU {
		free = int64(C.ed_free_memory(C.int(d.index())))
		check()
	}
	return max(1, int(int64(perGiB)*(free/2)>>30))
}

// Wait returns once the device has done all the work that it was given.
func (d Device) Wait() error {
	return Do(func() error {
		d.Zeros(1).Values()
		return nil
	})
}

// GPUs returns the number of CUDA devices that libtorch can use.
func GPUs() (n int) {
	// A driver that fails to start has no devices to offer.
	_ = Do(func() error {
		n = max(0, int(libtch.AtcCudaDeviceCount()))
		check()
		return nil
	})
	return n
}

// Version returns the release of libtorch that the program was built against.
func Version() string { return C.GoString(C.ed_version()) }

// CUDAVersion returns the major version of CUDA that libtorch was built with, and zero for a CPU build.
func CUDAVersion() int { return int(C.ed_cuda_version()) }

// threads returns the number that one operation on the CPU uses.
func threads() int { return int(C.ed_threads()) }
