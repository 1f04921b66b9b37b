//go:build !libtorch && unix

package main

import (
	"path/filepath"
	"strings"
	"testing"
)

func TestABuildWithoutLibtorchSaysHowToUseACard(t *testing.T) {
	const advice = `import _ "github.com/edscore-go/edscore/libtorch"`
	pretendGPU(t)
	stdout, _ := call(t, 0, "doctor")
	contains(t, stdout, "the NVIDIA H100 is idle", "go install -tags libtorch", advice)

	dir, file := logsExperiment(t, "")
	for device, mentions := range map[string]int{"auto": 1, "cpu": 0} {
		out, err := process("run", file, "--device", device, "--out", filepath.Join(dir, device)).CombinedOutput()
		if err != nil || strings.Count(string(out), "NVIDIA H100") != mentions {
			t.Errorf("on %s: %v\n%s", device, err, out)
		}
	}
	_, stderr := call(t, 1, "run", file, "--device", "cuda", "--out", filepath.Join(dir, "cuda"))
	contains(t, stderr, "device cuda:0 can't be used", advice)
}

func TestABuildWithoutLibtorchRefusesSeveralRanks(t *testing.T) {
	launcher := map[string]string{"WORLD_SIZE": "2", "RANK": "0", "MASTER_ADDR": "127.0.0.1", "MASTER_PORT": "1"}
	for name, value := range launcher {
		t.Setenv(name, value)
	}
	dir, file := logsExperiment(t, "")
	_, stderr := call(t, 1, "run", file, "--out", filepath.Join(dir, "out"))
	contains(t, stderr, "several processes can't train together", "go install -tags libtorch")
}
