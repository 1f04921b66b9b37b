package main

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/edscore-go/edscore/pretrain"
	"github.com/edscore-go/edscore/training"
)

// loggedPoint is a line of metrics.jsonl.
type loggedPoint struct {
	Arm, Stage string
	training.Point
	training.Metrics
}

func loggedPoints(t *testing.T, out string) (points []loggedPoint) {
	t.Helper()
	for line := range strings.Lines(readFile(t, out, "metrics.jsonl")) {
		var point loggedPoint
		if err := json.Unmarshal([]byte(line), &point); err != nil {
			t.Fatal(err)
		}
		points = append(points, point)
	}
	return points
}

// wantSameLosses holds every logged loss of one arm to another's, exactly.
func wantSameLosses(t *testing.T, out, arm, other string) {
	t.Helper()
	losses := map[string][]float64{}
	for _, point := range loggedPoints(t, out) {
		losses[point.Arm] = append(losses[point.Arm], point.Loss)
	}
	if len(losses[arm]) < 10 || !slices.Equal(losses[arm], losses[other]) {
		t.Errorf("%s gave %v, and %s gave %v", arm, losses[arm], other, losses[other])
	}
}

// setFlags gives each setting its --set.
func setFlags(settings ...string) (flags []string) {
	for _, setting := range settings {
		flags = append(flags, "--set", setting)
	}
	return flags
}

// runWithPlugin runs an experiment with a plugin and some settings, and returns its stderr.
func runWithPlugin(t *testing.T, status int, file, out, plugin string, settings ...string) string {
	t.Helper()
	args := append([]string{"run", file, "--out", out, "--plugin", plugin}, setFlags(settings...)...)
	_, stderr := call(t, status, args...)
	return stderr
}

func TestBuiltinsGiveTheSameLossesFromAPlugin(t *testing.T) {
	t.Parallel()
	var names []string
	for _, f := range pretrain.Builtins() {
		names = append(names, f.Name, "remote-"+f.Name)
	}
	hash := sha256.Sum256([]byte(readFile(t, os.Args[0])))
	_, logs := logsExperiment(t, "")
	_, answers := answersExperiment(t)
	onText := slices.DeleteFunc(
		slices.Clone(names),
		func(name string) bool { return strings.HasSuffix(name, "future") },
	)
	for file, names := range map[string][]string{logs: names, answers: onText} {
		out := t.TempDir()
		writeFile(t, readFile(t, file)+"compare:\n  pretrain.0.objective: ["+strings.Join(names, ", ")+"]\n", file)
		stderr := runWithPlugin(t, 0, file, out, os.Args[0], "finetune.steps=1")
		if strings.Count(stderr, "done after 10 steps") != len(names) {
			t.Errorf("not every arm was trained:\n%s", stderr)
		}
		for pair := range slices.Chunk(names, 2) {
			wantSameLosses(t, out, pair[0], pair[1])
		}
		contains(t, readFile(t, out, "run.json"), fmt.Sprintf(`"remote-mlm": "%x"`, hash))
	}
}

func TestAPluginsFaultCostsNoWork(t *testing.T) {
	t.Parallel()
	dir, file := logsExperiment(t, "")
	const stage = "pretrain=[{mix: [dpa, %s], steps: 10, batch: 8}]"
	call(t, 0, "run", file, "--out", filepath.Join(dir, "sound"), "--set", fmt.Sprintf(stage, "am"))
	run := func(status int, fault, plugin string) string {
		stderr := runWithPlugin(t, status, file, filepath.Join(dir, fault), plugin, fmt.Sprintf(stage, "faulty"))
		if status == 0 && readFile(t, dir, fault, "results.csv") != readFile(t, dir, "sound", "results.csv") {
			t.Errorf("a %s changed the results", fault)
		}
		return stderr
	}
	contains(t, run(0, "crash", faultyPlugin(t, "crash")), "warning:", "restart")
	plugin := faultyPlugin(t, "nan")
	contains(t, run(1, "nan", plugin), "term faulty of the mix", plugin, "NaN", "its last words")
	contains(t, run(0, "nan", plugin), "resuming pretrain-1-mix at step 7")
}

func TestPluginCheckFailsBadPlugins(t *testing.T) {
	t.Parallel()
	for fault, finding := range map[string]string{"random": "determinism", "leaky": "hidden"} {
		stdout, _ := call(t, 1, "plugin", "check", faultyPlugin(t, fault))
		contains(t, stdout, "faulty: FAILED", finding)
	}
}

func TestPluginCheckTakesOptions(t *testing.T) {
	t.Parallel()
	check := func(status int, flags ...string) (stdout, stderr string) {
		return call(t, status, append([]string{"plugin", "check", os.Args[0]}, flags...)...)
	}
	stdout, _ := check(0, "--objective", "remote-am", "--option", "mask=[part, exp_time]", "--option", "ratio=0.3")
	contains(t, stdout, "remote-am: ok", `minimal log: refused`, `no feature "part"`)
	if strings.Contains(stdout, "remote-mlm") {
		t.Errorf("other objectives were checked:\n%s", stdout)
	}
	_, stderr := check(1, "--objective", "remote-am", "--option", "rate=0.3")
	contains(t, stderr, `unknown option "rate"; it takes mask, ratio, tower`)
	_, stderr = check(1, "--option", "ratio=0.3")
	contains(t, stderr, "say which of its objectives to check: remote-mlm")
	_, stderr = check(1, "--objective", "am")
	contains(t, stderr, `no objective "am"; it has remote-mlm`)
	_, stderr = check(2, "--option", "ratio")
	contains(t, stderr, "write it as name=value")
}

// buildExample builds one of the example plugins in Go, from the checkout at dir.
func buildExample(t *testing.T, dir, name string) string {
	t.Helper()
	plugin := filepath.Join(t.TempDir(), name)
	cmd := exec.CommandContext(t.Context(), "go", "build", "-buildvcs=false", "-o", plugin, "./examples/plugins/"+name)
	cmd.Dir = dir
	cmd.Env = append(os.Environ(), "CGO_ENABLED=0")
	if out, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("building %s: %v\n%s", name, err, out)
	}
	return plugin
}

// examplePython returns a Python that has the example plugin's requirements, or skips the test.
func examplePython(t *testing.T) string {
	t.Helper()
	python := os.Getenv("EDSCORE_PYTHON")
	if python == "" {
		t.Skip("set EDSCORE_PYTHON to a Python with the example's requirements, as .ci/run does")
	}
	return python
}

// learns trains with a plugin, and checks that the stage's loss on held-out data falls. It returns the run's folder.
func learns(t *testing.T, file, plugin string, settings ...string) (out string) {
	t.Helper()
	out = t.TempDir()
	stderr := runWithPlugin(t, 0, file, out, plugin, append(settings, "pretrain.0.steps=60")...)
	_, report, _ := strings.Cut(stderr, "held-out loss")
	var before, after float64
	_, err := fmt.Sscanf(report, " %f before, %f after", &before, &after)
	if err != nil || after >= before {
		t.Errorf("%v learned nothing (%v):\n%s", settings, err, stderr)
	}
	return out
}

// examplesLearn trains with each example plugin of the checkout at dir. Those for logs are also mixed with dpa.
func examplesLearn(t *testing.T, dir string) {
	_, logs := logsExperiment(t, "")
	_, answers := answersExperiment(t)
	t.Run("crops", func(t *testing.T) {
		plugin := buildExample(t, dir, "crops")
		learns(t, logs, plugin, "pretrain.0.objective=crops")
		learns(t, logs, plugin, "pretrain=[{mix: [dpa, crops], batch: 8}]")
	})
	t.Run("spanmask", func(t *testing.T) {
		learns(t, answers, buildExample(t, dir, "spanmask"), "pretrain.0.objective=spanmask")
	})
	t.Run("nextresponse", func(t *testing.T) {
		program, err := filepath.Abs(filepath.Join(dir, "examples/plugins/nextresponse/main.py"))
		if err != nil {
			t.Fatal(err)
		}
		plugin := writeLauncher(t, filepath.Join(t.TempDir(), "nextresponse"), examplePython(t), "-B", program)
		learns(t, logs, plugin, "pretrain.0.objective=nextresponse", "model.encoder=performer")
		learns(t, logs, plugin, "pretrain=[{mix: [dpa, nextresponse], batch: 8}]", "model.encoder=performer")
	})
}

func TestExamplePluginsLearn(t *testing.T) { examplesLearn(t, "../..") }

func TestReleasedPluginsLearn(t *testing.T) { examplesLearn(t, releasedCheckout(t)) }

func releasedCheckout(t *testing.T) string {
	t.Helper()
	release := os.Getenv("EDSCORE_RELEASE")
	if release == "" {
		t.Skip("set EDSCORE_RELEASE to a checkout of a release, as scripts/compat.sh does")
	}
	return release
}
