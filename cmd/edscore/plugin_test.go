package main

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"log"
	"math"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/edscore-go/edscore/plugins"
	"github.com/edscore-go/edscore/pretrain"
)

// servePlugin offers each built-in as remote-NAME, or with an argument one faulty objective.
func servePlugin() {
	factories := pretrain.Builtins()
	for i := range factories {
		factories[i].Name = "remote-" + factories[i].Name
	}
	if len(os.Args) > 1 {
		factories = []pretrain.Factory{{Name: "faulty", Doc: "Misbehaves", New: func(pretrain.Options) (pretrain.Objective, error) {
			return faulty{fault: os.Args[1], mark: os.Args[2]}, nil
		}}}
	}
	if err := plugins.Serve(factories...); err != nil {
		log.Fatal(err)
	}
}

// faulty is assessment modelling with a fault. A crash or a NaN comes at step 7, the first time only.
type faulty struct {
	pretrain.AM
	fault, mark string
}

func (f faulty) Prepare(ctx context.Context, s pretrain.Schema, b pretrain.Batch) (pretrain.Task, error) {
	if f.fault == "random" {
		b.Seeds = slices.Clone(b.Seeds)
		for i := range b.Seeds {
			b.Seeds[i] = rand.Uint64()
		}
	}
	task, err := f.AM.Prepare(ctx, s, b)
	if err == nil && f.fault == "leaky" {
		task.Sequences = b.Sequences
	}
	if err == nil && b.Step == 7 && (f.fault == "crash" || f.fault == "nan") && os.Mkdir(f.mark, 0o700) == nil {
		if fmt.Fprintln(os.Stderr, "its last words"); f.fault == "crash" {
			os.Exit(3)
		}
		task.Targets[0].Count = math.NaN()
	}
	return task, err
}

func faultyPlugin(t *testing.T, fault string) string {
	t.Helper()
	dir := t.TempDir()
	path := filepath.Join(dir, fault)
	if err := os.WriteFile(path, fmt.Appendf(nil, "#!/bin/sh\nexec %q %s %q\n", os.Args[0], fault, filepath.Join(dir, "struck")), 0o700); err != nil {
		t.Fatal(err)
	}
	return path
}

// losses returns every logged loss of each arm, exactly as it was written.
func losses(t *testing.T, out string) map[string][]string {
	t.Helper()
	byArm := map[string][]string{}
	for line := range strings.Lines(readFile(t, out, "metrics.jsonl")) {
		var point struct {
			Arm  string
			Loss json.Number
		}
		if err := json.Unmarshal([]byte(line), &point); err != nil {
			t.Fatal(err)
		}
		byArm[point.Arm] = append(byArm[point.Arm], string(point.Loss))
	}
	return byArm
}

func TestBuiltinsGiveTheSameLossesFromAPlugin(t *testing.T) {
	var names []string
	for _, f := range pretrain.Builtins() {
		names = append(names, f.Name, "remote-"+f.Name)
	}
	_, logs := logsExperiment(t, "")
	_, answers := answersExperiment(t)
	for _, file := range []string{logs, answers} {
		out := t.TempDir()
		writeFile(t, readFile(t, file)+"compare:\n  pretrain.0.objective: ["+strings.Join(names, ", ")+"]\n", file)
		if _, stderr := call(t, 0, "run", file, "--out", out, "--plugin", os.Args[0], "--set", "finetune.steps=1"); strings.Count(stderr, "done after 10 steps") != len(names) {
			t.Errorf("not every arm was trained:\n%s", stderr)
		}
		got := losses(t, out)
		for pair := range slices.Chunk(names, 2) {
			if len(got[pair[0]]) < 10 || !slices.Equal(got[pair[0]], got[pair[1]]) {
				t.Errorf("%s gave %v in process, and %v from a plugin", pair[0], got[pair[0]], got[pair[1]])
			}
		}
		contains(t, readFile(t, out, "run.json"), fmt.Sprintf(`"remote-mlm": "%x"`, sha256.Sum256([]byte(readFile(t, os.Args[0])))))
	}
}

func TestAPluginsFaultCostsNoWork(t *testing.T) {
	dir, file := logsExperiment(t, "")
	call(t, 0, "run", file, "--out", filepath.Join(dir, "sound"), "--set", "pretrain.0.objective=am")
	run := func(status int, fault, plugin string) string {
		_, stderr := call(t, status, "run", file, "--out", filepath.Join(dir, fault), "--set", "pretrain.0.objective=faulty", "--plugin", plugin)
		if status == 0 && readFile(t, dir, fault, "results.csv") != readFile(t, dir, "sound", "results.csv") {
			t.Errorf("a %s changed the results", fault)
		}
		return stderr
	}
	contains(t, run(0, "crash", faultyPlugin(t, "crash")), "warning:", "restart")
	plugin := faultyPlugin(t, "nan")
	contains(t, run(1, "nan", plugin), plugin, "NaN", "its last words")
	contains(t, run(0, "nan", plugin), "resuming pretrain-1-faulty at step 7")
}

func TestPluginCheckFailsBadPlugins(t *testing.T) {
	for fault, finding := range map[string]string{"random": "determinism", "leaky": "hidden"} {
		stdout, _ := call(t, 1, "plugin", "check", faultyPlugin(t, fault))
		contains(t, stdout, "faulty: FAILED", finding)
	}
}

func goCommand(t *testing.T, dir string, args ...string) {
	t.Helper()
	cmd := exec.Command("go", args...)
	cmd.Dir, cmd.Env = dir, append(os.Environ(), "CGO_ENABLED=0")
	if out, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("go %v: %v\n%s", args, err, out)
	}
}

func TestTheTutorialsPluginTrainsAndIsNotNeededToPredict(t *testing.T) {
	root, err := filepath.Abs("../..")
	if err != nil {
		t.Fatal(err)
	}
	module := t.TempDir()
	_, source, _ := strings.Cut(readFile(t, root, "docs", "plugins.md"), "```go\n")
	source, _, _ = strings.Cut(source, "```")
	writeFile(t, source, module, "main.go")
	writeFile(t, readFile(t, root, "go.sum"), module, "go.sum")
	const edscore = "github.com/edscore-go/edscore"
	goCommand(t, module, "mod", "init", "example.com/forecast")
	goCommand(t, module, "mod", "edit", "-require", edscore+"@v0.0.0", "-replace", edscore+"="+root)
	goCommand(t, module, "build", "-mod=mod", "-o", "forecast", ".")
	plugin := filepath.Join(module, "forecast")
	stdout, _ := call(t, 0, "plugin", "check", plugin)
	contains(t, stdout, "forecast: ok")

	dir, file := logsExperiment(t, "")
	args := []string{"run", file, "--out", filepath.Join(dir, "out"), "--set", "pretrain=[{objective: forecast, steps: 10, options: {horizon: 10}}]"}
	_, stderr := call(t, 1, args...)
	contains(t, stderr, "forecast")
	call(t, 0, append(args, "--plugin", plugin)...)
	if err := os.RemoveAll(module); err != nil {
		t.Fatal(err)
	}
	if stdout, _ = call(t, 0, "predict", "--model", filepath.Join(dir, "out", "model"), "--log", filepath.Join(dir, "log.csv")); len(records(t, stdout)) != 61 {
		t.Errorf("got:\n%s", stdout)
	}
}

// learns trains with a plugin's objective, and checks that its loss on held-out data falls.
func learns(t *testing.T, file, plugin, objective string, sets ...string) {
	t.Helper()
	args := []string{"run", file, "--out", t.TempDir(), "--plugin", plugin}
	for _, set := range append(sets, "pretrain.0.objective="+objective, "pretrain.0.steps=60") {
		args = append(args, "--set", set)
	}
	_, stderr := call(t, 0, args...)
	_, report, _ := strings.Cut(stderr, "held-out loss")
	var before, after float64
	if _, err := fmt.Sscanf(report, " %f before, %f after", &before, &after); err != nil || after >= before {
		t.Errorf("%s learned nothing (%v):\n%s", objective, err, stderr)
	}
}

func TestGoExamplesLearn(t *testing.T) {
	bin := t.TempDir()
	goCommand(t, "../..", "build", "-o", bin, "./examples/plugins/crops", "./examples/plugins/spanmask")
	_, logs := logsExperiment(t, "")
	learns(t, logs, filepath.Join(bin, "crops"), "crops")
	_, answers := answersExperiment(t)
	learns(t, answers, filepath.Join(bin, "spanmask"), "spanmask")
}

func TestPythonExampleLearns(t *testing.T) {
	python := os.Getenv("EDSCORE_PYTHON")
	if python == "" {
		t.Skip("set EDSCORE_PYTHON to a Python with the example's requirements, as .ci/run does")
	}
	program, err := filepath.Abs("../../examples/plugins/nextresponse/main.py")
	if err != nil {
		t.Fatal(err)
	}
	dir, file := logsExperiment(t, "")
	plugin := filepath.Join(dir, "nextresponse")
	if err := os.WriteFile(plugin, fmt.Appendf(nil, "#!/bin/sh\nexec %q %q\n", python, program), 0o700); err != nil {
		t.Fatal(err)
	}
	_, stderr := call(t, 1, "run", file, "--out", t.TempDir(), "--plugin", plugin, "--set", "pretrain.0.objective=nextresponse",
		"--set", "model.encoder=bilstm")
	contains(t, stderr, "causal attention", "model.encoder: performer")
	learns(t, file, plugin, "nextresponse", "model.encoder=performer")
}
