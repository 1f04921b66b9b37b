package main

import (
	"bytes"
	"flag"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

var kills = flag.Int("kills", 4, "how often TestKilledRunsEndTheSame kills each run")

// outcome reads what must be the same, byte for byte, however a run was interrupted.
func outcome(t *testing.T, out string) map[string]string {
	t.Helper()
	files := map[string]string{}
	err := fs.WalkDir(os.DirFS(out), ".", func(name string, entry fs.DirEntry, err error) error {
		if name == "checkpoints" {
			return fs.SkipDir
		}
		if err == nil && !entry.IsDir() {
			files[name] = readFile(t, out, name)
		}
		return err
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

// interrupt starts the run, and signals it a moment after it has logged so many steps. It returns its stderr and status.
func interrupt(t *testing.T, args []string, out string, steps int, delay time.Duration, signal os.Signal) (string, int) {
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
	_ = cmd.Process.Signal(signal) // it may have ended
	<-ended
	return stderr.String(), cmd.ProcessState.ExitCode()
}

func TestKilledRunsEndTheSame(t *testing.T) {
	for kind, setUp := range map[string]func(testing.TB) (string, string){
		"logs":    func(t testing.TB) (string, string) { return logsExperiment(t, "") },
		"answers": answersExperiment,
	} {
		t.Run(kind, func(t *testing.T) {
			dir, file := setUp(t)
			args := []string{"run", file, "--set", "pretrain.0.steps=80", "--set", "finetune.steps=20", "--set", "checkpoint.every=3"}
			alone, killed := filepath.Join(dir, "alone"), filepath.Join(dir, "killed")
			call(t, 0, append(args, "--out", alone)...)
			rng, total, resumed, hit := rand.New(rand.NewPCG(1, 2)), logged(alone), 0, 0
			for i := range *kills { // one at a random moment in each stretch of the run
				steps := 1 + (i*total+rng.IntN(total))/(*kills)
				stderr, status := interrupt(t, args, killed, steps, time.Duration(rng.IntN(4000))*time.Microsecond, os.Kill)
				if resumed += strings.Count(stderr, "resuming "); status == -1 {
					hit++
				} else if status != 0 {
					t.Fatal(stderr)
				}
			}
			call(t, 0, append(args, "--out", killed)...)
			sameOutcome(t, killed, alone)
			if t.Logf("%d kills landed, and %d restarts resumed in the middle of a stage", hit, resumed); resumed == 0 {
				t.Error("no restart resumed")
			}
		})
	}
}

func TestCtrlCSavesAndResumes(t *testing.T) {
	dir, file := logsExperiment(t, "")
	args := []string{"run", file, "--set", "pretrain.0.steps=300"}
	alone, stopped := filepath.Join(dir, "alone"), filepath.Join(dir, "stopped")
	stderr, status := interrupt(t, args, stopped, 5, 0, os.Interrupt)
	if contains(t, stderr, "the same command resumes"); status != 1 {
		t.Errorf("status %d", status)
	}
	_, stderr = call(t, 0, append(args, "--out", stopped)...)
	contains(t, stderr, "resuming pretrain-1-dpa at step ")
	call(t, 0, append(args, "--out", alone)...)
	sameOutcome(t, stopped, alone)
}
