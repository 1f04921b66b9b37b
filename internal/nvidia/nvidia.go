// Package nvidia finds an NVIDIA GPU through its driver, without libtorch, and says what to
// install when a build of libtorch can't use it.
package nvidia

import (
	"context"
	"fmt"
	"os/exec"
	"strconv"
	"strings"
	"time"
)

// GPU is a card and its driver.
type GPU struct {
	Name string
	// Driver is the major version of the driver, such as 580.
	Driver int
	// Capability is the card's compute capability, such as 9.0. It is zero if the driver doesn't say.
	Capability float64
}

// build is a release of PyTorch on PyPI, with what its version of CUDA needs.
type build struct {
	torch string
	// headers is what else to install, so that edscore is built with NCCL.
	headers         []string
	cuda            int
	leastDriver     int
	leastCapability float64
}

// builds has a release for each major version of CUDA, the best first.
var builds = []build{
	{torch: "2.11.0", headers: []string{"nvidia-cuda-cccl"}, cuda: 13, leastDriver: 580, leastCapability: 7.5},
	{torch: "2.10.0", cuda: 12, leastDriver: 525, leastCapability: 7.0},
}

// Find returns the first GPU that nvidia-smi lists.
func Find(ctx context.Context) (gpu GPU, found bool) {
	name, driver, found := strings.Cut(query(ctx, "name,driver_version"), ", ")
	if !found {
		return GPU{}, false
	}
	major, _, _ := strings.Cut(driver, ".")
	gpu.Name = name
	gpu.Driver, _ = strconv.Atoi(major)
	gpu.Capability, _ = strconv.ParseFloat(query(ctx, "compute_cap"), 64) // old drivers lack this field
	return gpu, true
}

// query returns some fields of the first GPU, or nothing if there is no working driver.
func query(ctx context.Context, fields string) string {
	ctx, cancel := context.WithTimeout(ctx, 20*time.Second)
	defer cancel()
	out, err := exec.CommandContext(ctx, "nvidia-smi", "--query-gpu="+fields, "--format=csv,noheader").Output()
	if err != nil {
		return ""
	}
	first, _, _ := strings.Cut(string(out), "\n")
	return strings.TrimSpace(first)
}

// Advice says why a libtorch can't use the GPU, and how to mend that. It is empty if nothing is known
// to be wrong. cuda is the major version of CUDA that libtorch was built with, or zero for a CPU build.
func (g GPU) Advice(cuda int) string {
	cause := ""
	if cuda == 0 {
		cause = "it is a build for the CPU"
	}
	for _, b := range builds {
		if b.cuda == cuda {
			cause = g.lacks(b)
		}
	}
	if cause == "" {
		return ""
	}
	return fmt.Sprintf("this libtorch can't use the %s: %s. %s", g.Name, cause, g.remedy())
}

// lacks says what a build needs that the GPU doesn't have. It is empty if they suit each other.
func (g GPU) lacks(b build) string {
	if g.Capability > 0 && g.Capability < b.leastCapability {
		return fmt.Sprintf("CUDA %d builds need compute capability %.1f, and the card has %.1f",
			b.cuda, b.leastCapability, g.Capability)
	}
	if g.Driver < b.leastDriver {
		return fmt.Sprintf("CUDA %d needs driver %d or later, and this one is %d", b.cuda, b.leastDriver, g.Driver)
	}
	return ""
}

func (g GPU) remedy() string {
	for _, b := range builds {
		if g.lacks(b) == "" {
			folder := "$HOME/.cache/edscore/torch-" + b.torch
			packages := strings.Join(append([]string{"torch==" + b.torch}, b.headers...), " ")
			install := fmt.Sprintf(`python3 -m pip install --target "%s" %s`, folder, packages)
			export := fmt.Sprintf(`export LIBTORCH="%s/torch"`, folder)
			return "Run this, and then build again:\n  " + install + " && " + export
		}
	}
	return "No build on PyPI can: " + g.lacks(builds[len(builds)-1]) + "."
}
