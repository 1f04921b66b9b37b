package main

import (
	"bytes"
	"flag"
	"io/fs"
	"math/rand/v2"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"testing"
	"time"
)

var kills = flag.Int("kills", 4, "how often TestKilledRunsEndTheSame kills each run")

// clockReadings matches the times in metrics.jsonl and in the report.
var clockReadings = regexp.MustCompile(`"time":"[^"]*","seconds":[^,}]*|data-label="Time">[^<]*`)

// outcome reads what must be the same, byte for byte, however a run was interrupted. That is all but its checkpoints,
// and its times. The event files hold times too, so only their folders are listed.
func outcome(t *testing.T, out string) map[string]string {
	t.Helper()
	files := map[string]string{}
	err := fs.WalkDir(os.DirFS(out), ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case name == "checkpoints":
			return fs.SkipDir
		case entry.IsDir():
		case strings.HasPrefix(name, "tensorboard/"):
			files[path.Dir(name)] += "an event file"
		case name == "metrics.jsonl" || name == "report.html":
			files[name] = clockReadings.ReplaceAllString(readFile(t, out, name), "")
		default:
			files[name] = readFile(t, out, name)
		}
		return nil
	})
	if err != nil || files["results.csv"] == "" || files["model/manifest.json"] == "" {
		t.Fatalf("%s is incomplete: %v", out, err)
	}
	return files
}

func sameOutcome(t *testing.T, got, want string) {
	t.Helper()
	files := outcome(t, got)
	for name, content := range outcome(t, want) {
		if files[name] != content {
			t.Errorf("%s differs from that of a run left alone", name)
		}
	}
}

// logged counts the steps that a run has logged, including those that it replays.
func logged(out string) int {
	data, _ := os.ReadFile(filepath.Join(out, "metrics.jsonl")) // absent at first
	return bytes.Count(data, []byte("\n"))
}

// interrupt starts the run, and signals it a moment after it has logged so many steps.
// It returns its stderr and its status.
func interrupt(t *testing.T, args []string, out string, steps int, delay time.Duration, sig os.Signal) (string, int) {
	t.Helper()
	_ = os.Remove(filepath.Join(out, "metrics.jsonl")) // so that only this process's lines count
	var stderr bytes.Buffer
	cmd := process(append(args, "--out", out)...)
	cmd.Stderr = &stderr
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	ended := make(chan error, 1)
	go func() { ended <- cmd.Wait() }()
	for logged(out) < steps && len(ended) == 0 {
		time.Sleep(time.Millisecond)
	}
	time.Sleep(delay)
	_ = cmd.Process.Signal(sig) // it may have ended
	<-ended
	return stderr.String(), cmd.ProcessState.ExitCode()
}

// plainLogs is logsExperiment with nothing added, and so has the shape of answersExperiment.
func plainLogs(t testing.TB) (dir, file string) { return logsExperiment(t, "") }

func TestKilledRunsEndTheSame(t *testing.T) {
	for name, c := range map[string]struct {
		setUp func(testing.TB) (dir, file string)
		stage string
	}{
		"logs":           {plainLogs, "objective: dpa"},
		"answers":        {answersExperiment, "objective: mlm"},
		"a mix, on logs": {plainLogs, "mix: [dpa, {objective: graded, weight: 0.5}]"},
	} {
		t.Run(name, func(t *testing.T) {
			dir, file := c.setUp(t)
			stage := firstStage(t, file, c.stage)
			args := setFlags(stage, "pretrain.0.steps=80", "finetune.steps=20", "checkpoint.every=3")
			args = append([]string{"run", file, "--plugin", os.Args[0]}, args...)
			alone, killed := filepath.Join(dir, "alone"), filepath.Join(dir, "killed")
			call(t, 0, append(args, "--out", alone)...)
			killRepeatedly(t, args, killed, logged(alone))
			call(t, 0, append(args, "--out", killed)...)
			sameOutcome(t, killed, alone)
		})
	}
}

// killRepeatedly kills a run that logs so many points once at a random moment in each stretch of it.
func killRepeatedly(t *testing.T, args []string, out string, points int) {
	t.Helper()
	statusKilled := -1
	if runtime.GOOS == "windows" {
		statusKilled = 1
	}
	rng := rand.New(rand.NewPCG(1, 2))
	var landed, resumed int
	for i := range *kills {
		steps := 1 + (i*points+rng.IntN(points))/(*kills)
		delay := time.Duration(rng.IntN(4000)) * time.Microsecond
		stderr, status := interrupt(t, args, out, steps, delay, os.Kill)
		resumed += strings.Count(stderr, "resuming ")
		if status == statusKilled {
			landed++
		} else if status != 0 {
			t.Fatal(stderr)
		}
	}
	t.Logf("%d kills landed, and %d restarts resumed in the middle of a stage", landed, resumed)
	if resumed == 0 {
		t.Error("no restart resumed")
	}
}

func TestCtrlCSavesAndResumes(t *testing.T) {
	dir, file := logsExperiment(t, "")
	args := []string{"run", file, "--set", "pretrain.0.steps=300"}
	alone, stopped := filepath.Join(dir, "alone"), filepath.Join(dir, "stopped")
	stderr, status := interrupt(t, args, stopped, 5, 0, os.Interrupt)
	contains(t, stderr, "the same command resumes")
	if status != 1 {
		t.Errorf("status %d", status)
	}
	_, stderr = call(t, 0, append(args, "--out", stopped)...)
	contains(t, stderr, "resuming pretrain-1-dpa at step ")
	call(t, 0, append(args, "--out", alone)...)
	sameOutcome(t, stopped, alone)
}
