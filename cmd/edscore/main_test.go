package main

import (
	"bytes"
	"encoding/csv"
	"errors"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/edscore-go/edscore/internal/simulate"
)

// TestMain lets the test binary stand in for the command, and for a plugin.
func TestMain(m *testing.M) {
	switch {
	case os.Getenv("EDSCORE_PLUGIN") != "":
		servePlugin()
	case os.Getenv("EDSCORE_TEST_MAIN") != "":
		main()
	default:
		os.Exit(m.Run())
	}
}

// process prepares the command as a process of its own.
func process(args ...string) *exec.Cmd {
	cmd := exec.Command(os.Args[0], args...)
	cmd.Env = append(os.Environ(), "EDSCORE_TEST_MAIN=1")
	return cmd
}

// call runs the command in this process, and checks its exit status.
func call(t testing.TB, status int, args ...string) (stdout, stderr string) {
	t.Helper()
	var out, errs bytes.Buffer
	if got := execute(t.Context(), args, strings.NewReader(""), &out, &errs); got != status {
		t.Fatalf("edscore %s: status %d, want %d\n%s%s", strings.Join(args, " "), got, status, &out, &errs)
	}
	return out.String(), errs.String()
}

func contains(t testing.TB, text string, parts ...string) {
	t.Helper()
	oneLine := strings.Join(strings.Fields(text), " ") // a sentence may have been broken to fit a terminal
	for _, part := range parts {
		if !strings.Contains(text, part) && !strings.Contains(oneLine, part) {
			t.Errorf("no %q in:\n%.3000s", part, text)
		}
	}
}

func readFile(t testing.TB, path ...string) string {
	t.Helper()
	data, err := os.ReadFile(filepath.Join(path...))
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func writeFile(t testing.TB, text string, path ...string) string {
	t.Helper()
	name := filepath.Join(path...)
	if err := os.WriteFile(name, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return name
}

func missing(path ...string) bool {
	_, err := os.Stat(filepath.Join(path...))
	return errors.Is(err, fs.ErrNotExist)
}

func records(t testing.TB, text string) [][]string {
	t.Helper()
	rows, err := csv.NewReader(strings.NewReader(text)).ReadAll()
	if err != nil {
		t.Fatal(err)
	}
	return rows
}

const tinyLogs = `kind: dpa
seed: 1
data: {log: log.csv, scores: scores.csv}
model:
  {window: 32, embedding: 8, layers: 1, hidden: 8, heads: 1, feed_forward: 16, head_width: 4, random_features: 8,
   generator: {hidden: 8, feed_forward: 16}}
pretrain:
  - {objective: dpa, steps: 10, batch: 8}
finetune: {steps: 4, every: 2, batch: 8, cutoffs: 1}
`

// logsExperiment simulates 60 students and returns an experiment on them that takes a moment.
func logsExperiment(t testing.TB, more string) (dir, file string) {
	t.Helper()
	dir = t.TempDir()
	world := simulate.New(3, 40)
	world.Latest = 60
	if _, err := world.Write(t.Context(), dir, 60, 60); err != nil {
		t.Fatal(err)
	}
	return dir, writeFile(t, tinyLogs+more, dir, "tiny.yaml")
}

// answersExperiment returns an experiment on the demo's answers and a tiny BERT.
func answersExperiment(t testing.TB) (dir, file string) {
	t.Helper()
	root, err := filepath.Abs("../..")
	if err != nil {
		t.Fatal(err)
	}
	dir = t.TempDir()
	return dir, writeFile(t, strings.ReplaceAll(`kind: sciedbert
seed: 1
base: ROOT/sciedbert/testdata/tiny
data: {train: ROOT/internal/demo/answers.csv, items: glass}
pretrain:
  - {objective: mlm, steps: 10, batch: 8, corpus: ROOT/internal/demo/unscored.csv}
finetune: {steps: 4}
`, "ROOT", root), dir, "tiny.yaml")
}

func TestUsage(t *testing.T) {
	t.Parallel()
	for _, args := range []string{
		"",
		"train",
		"run",
		"run a.yaml",
		"run a.yaml --out x --fast",
		"predict",
		"plugin",
		"plugin check",
		"simulate --students 0 --out x",
	} {
		stdout, stderr := call(t, 2, strings.Fields(args)...)
		if stdout != "" || !strings.Contains(stderr, "Usage:") {
			t.Errorf("edscore %s printed %q and %q", args, stdout, stderr)
		}
	}
	stdout, _ := call(t, 0, "--help")
	contains(t, stdout, "demo", "predict", "doctor")
}

func TestDoctorAndObjectives(t *testing.T) {
	stdout, _ := call(t, 0, "doctor")
	contains(t, stdout, "cpu       works; a new run trains in", "threads", "plugins")
	stdout, _ = call(t, 0, "objectives", "--json")
	contains(t, stdout, `"name": "dpa60"`, `"source": "built-in"`, `"name": "ratio"`)
	t.Setenv("EDSCORE_PLUGIN_PATH", filepath.Join(t.TempDir(), "absent"))
	stdout, _ = call(t, 1, "doctor")
	contains(t, stdout, "FAILED", "absent")
}

func TestThreadsFollowGOMAXPROCS(t *testing.T) {
	cmd := process("doctor")
	cmd.Env = slices.DeleteFunc(cmd.Env, func(v string) bool { return strings.HasPrefix(v, "OMP_NUM_THREADS=") })
	cmd.Env = append(cmd.Env, "GOMAXPROCS=1")
	out, err := cmd.Output()
	if err != nil {
		t.Fatal(err)
	}
	contains(t, strings.Join(strings.Fields(string(out)), " "), "kernels, on 1 threads", "threads 1 of")
}
