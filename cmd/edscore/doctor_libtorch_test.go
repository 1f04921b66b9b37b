//go:build libtorch

package main

import (
	"testing"

	"github.com/edscore-go/edscore/internal/ml/torch"
)

func TestDoctorSaysWhatMendsAnIdleGPU(t *testing.T) {
	if torch.GPUs() > 0 {
		t.Skip("libtorch has a GPU")
	}
	pretendGPU(t)
	t.Setenv("CUDA_VISIBLE_DEVICES", "")
	stdout, _ := call(t, 0, "doctor")
	if torch.CUDAVersion() == 0 {
		contains(t, stdout, "can't use the NVIDIA H100: it is a build for the CPU", "python3 -m pip install --target")
	} else {
		contains(t, stdout, "hides the NVIDIA H100", "unset CUDA_VISIBLE_DEVICES")
	}
}
