package torch

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// The GPU's kernels, and all the code that compiles and launches them, run here on testdata/emulator. That takes a
// process of its own, which finds the emulator under the names of the driver and of NVRTC.
func TestGPUKernelsOnAnEmulator(t *testing.T) {
	if os.Getenv("EDSCORE_EMULATOR") != "" {
		checkEmulatedKernels(t)
		return
	}
	if GPUs() > 0 {
		t.Skip("the other tests run the kernels on the GPU")
	}
	dir := t.TempDir()
	for _, name := range []string{"libcuda.so.1", "libcaffe2_nvrtc.so"} {
		library := filepath.Join(dir, name)
		build := exec.Command("g++", "-shared", "-fPIC", "testdata/emulator/driver.cpp", "-ldl", "-o", library)
		if out, err := build.CombinedOutput(); err != nil {
			t.Fatalf("%v\n%s", err, out)
		}
	}
	cmd := exec.Command(os.Args[0], "-test.run=^"+t.Name()+"$")
	cmd.Env = append(os.Environ(), "EDSCORE_EMULATOR="+dir, "LD_LIBRARY_PATH="+dir+":"+os.Getenv("LD_LIBRARY_PATH"))
	if out, err := cmd.CombinedOutput(); err != nil {
		t.Errorf("%v\n%s", err, out)
	}
}

func checkEmulatedKernels(t *testing.T) {
	emulated = true
	for _, o := range rehearsedCheck(t, trials()) {
		if o.Err != nil {
			t.Errorf("%s: %v", o.Operator, o.Err)
		}
	}
	names := []string{"favor 48", "favor 64", "residual 768", "scale norm 128"}
	for _, name := range names {
		AsOnGPU(func() { do(t, func() { operatorCases()[name].checkInBFloat16(t, name, CPU) }) })
	}
	if got, want := len(programs.compiled), 3+len(names); got != want {
		t.Errorf("%d programs were compiled, want %d", got, want)
	}

	// The kernel takes two values at a time, so at an odd width it stands for one that fails only at some shapes.
	var runs bool
	AsOnGPU(func() {
		do(t, func() { WithBFloat16(true, func() { runs = CPU.runsAt(scaleNormKernel, shape{width: 7}) }) })
	})
	if failures := CPU.Failures(); runs || len(failures) != 1 ||
		!strings.HasPrefix(failures[0], "ScaleNorm at width 7") {
		t.Errorf("it runs: %v. The failures are %q", runs, failures)
	}
}
