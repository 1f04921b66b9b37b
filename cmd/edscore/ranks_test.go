package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/edscore-go/edscore/internal/ml/torch"
	"github.com/edscore-go/edscore/training"
)

func freePort(t *testing.T) int {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer listener.Close()
	return listener.Addr().(*net.TCPAddr).Port
}

// startRank starts one of two ranks on loopback.
func startRank(t *testing.T, rank, port int, args []string, env ...string) *exec.Cmd {
	t.Helper()
	cmd := process(args...)
	cmd.Env = append(cmd.Env, fmt.Sprint("RANK=", rank), "WORLD_SIZE=2", "MASTER_ADDR=127.0.0.1", fmt.Sprint("MASTER_PORT=", port), "GLOO_SOCKET_IFNAME=lo")
	cmd.Env = append(cmd.Env, env...)
	cmd.Stdout = new(bytes.Buffer)
	cmd.Stderr = cmd.Stdout
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = cmd.Process.Kill() })
	return cmd
}

// launch starts two ranks. Only rank 0 gets the real folder, as if they were on two machines.
func launch(t *testing.T, args []string, out string, forRank1 ...string) (ranks [2]*exec.Cmd) {
	t.Helper()
	port := freePort(t)
	for rank, more := range [][]string{{"--out", out}, append(forRank1, "--out", out+"-other")} {
		ranks[rank] = startRank(t, rank, port, slices.Concat(args, more))
	}
	return ranks
}

// ends waits for a rank, checks its exit status, and returns what it printed.
func ends(t *testing.T, cmd *exec.Cmd, status int) string {
	t.Helper()
	if _ = cmd.Wait(); cmd.ProcessState.ExitCode() != status {
		t.Fatalf("%s, want status %d:\n%s", cmd.ProcessState, status, cmd.Stdout)
	}
	return fmt.Sprint(cmd.Stdout)
}

func runTwo(t *testing.T, args []string, out string) string {
	t.Helper()
	ranks := launch(t, args, out)
	printed := ends(t, ranks[0], 0)
	if other := ends(t, ranks[1], 0); strings.Contains(other, "Report") || !missing(out+"-other") {
		t.Errorf("rank 1 wrote something:\n%s", other)
	}
	return printed
}

// loggedLosses returns the losses of training, each followed by its validation error if it has one.
func loggedLosses(t *testing.T, out string) (all []float64) {
	t.Helper()
	for line := range strings.Lines(readFile(t, out, "metrics.jsonl")) {
		var point training.Point
		if err := json.Unmarshal([]byte(line), &point); err != nil {
			t.Fatal(err)
		}
		all = append(all, point.Loss)
		if point.Validation != nil {
			all = append(all, *point.Validation)
		}
	}
	return all
}

func rankTokens(t *testing.T, out string) (tokens []float64) {
	t.Helper()
	var run struct{ Ranks []struct{ Tokens float64 } }
	if err := json.Unmarshal([]byte(readFile(t, out, "run.json")), &run); err != nil {
		t.Fatal(err)
	}
	for _, rank := range run.Ranks {
		tokens = append(tokens, rank.Tokens)
	}
	return tokens
}

// EDSCORE_TORCHRUN may name torchrun, which then starts the ranks.
func TestTwoRanksMatchOneProcess(t *testing.T) {
	logs := func(t testing.TB) (string, string) { return logsExperiment(t, "") }
	for name, c := range map[string]struct {
		setUp func(testing.TB) (string, string)
		set   string
	}{
		"logs":                  {logs, "pretrain.0.objective=dpa"},
		"logs, an idle rank":    {logs, "finetune.batch=1"},
		"logs, recomputing":     {logs, "model.recompute=true"},
		"logs, several buckets": {logs, "model.layers=4 model.feed_forward=16384 pretrain.0.learning_rate=1e-4 finetune.learning_rate=1e-5"},
		"text":                  {answersExperiment, "pretrain.0.objective=mlm"},
		"text with a generator": {answersExperiment, "pretrain.0.objective=rtd"},
	} {
		t.Run(name, func(t *testing.T) {
			dir, file := c.setUp(t)
			args := []string{"run", file, "--precision", "fp32", "--set", "pretrain.0.steps=50", "--set", "finetune.steps=10", "--set", "model.dropout=0"}
			for set := range strings.FieldsSeq(c.set) {
				args = append(args, "--set", set)
			}
			one, two := filepath.Join(dir, "one"), filepath.Join(dir, "two")
			call(t, 0, append(args, "--out", one)...)
			if torchrun := os.Getenv("EDSCORE_TORCHRUN"); torchrun == "" {
				contains(t, runTwo(t, args, two), "summing gradients took", "Report:")
			} else {
				cmd := exec.Command(torchrun, slices.Concat([]string{"--nproc-per-node=2", "--master-addr=127.0.0.1", "--no-python", os.Args[0]}, args, []string{"--out", two})...)
				cmd.Env = append(process().Env, "GLOO_SOCKET_IFNAME=lo")
				if printed, err := cmd.CombinedOutput(); err != nil {
					t.Fatalf("%v\n%s", err, printed)
				}
			}
			outcome(t, two)
			got, want, worst := loggedLosses(t, two), loggedLosses(t, one), 0.0
			for i := range min(len(got), len(want)) {
				worst = max(worst, math.Abs(got[i]-want[i])/max(1, want[i]))
			}
			if t.Logf("%d losses differ by at most %.2g", len(got), worst); len(got) != len(want) || len(got) < 60 || worst > 1e-4 {
				t.Errorf("got  %v\nwant %v", got, want)
			}
			if tokens := rankTokens(t, two); len(tokens) != 2 || tokens[0]+tokens[1] != rankTokens(t, one)[0] || tokens[1] < 0.4*(tokens[0]+tokens[1]) {
				t.Errorf("the ranks trained on %v tokens, and one process on %v", tokens, rankTokens(t, one))
			}
		})
	}
}

func TestALostRankFailsTheOtherAndTheRunResumes(t *testing.T) {
	dir, file := logsExperiment(t, "")
	args := []string{"run", file, "--set", "pretrain.0.steps=200", "--set", "checkpoint.every=7"}
	alone, broken := filepath.Join(dir, "alone"), filepath.Join(dir, "broken")
	for i, fault := range []struct {
		rank   int
		signal syscall.Signal
	}{{1, syscall.SIGKILL}, {0, syscall.SIGKILL}, {1, syscall.SIGSTOP}} { // a stopped process is a machine that went silent
		_ = os.Remove(filepath.Join(broken, "metrics.jsonl")) // so that only this attempt's lines count
		timeout := map[bool]string{true: "5s", false: "1h"}[fault.signal == syscall.SIGSTOP]
		ranks := launch(t, append(args, "--rank-timeout", timeout), broken)
		for deadline := time.Now().Add(time.Minute); logged(broken) < 30*(i+1) && time.Now().Before(deadline); {
			time.Sleep(time.Millisecond)
		}
		if err := ranks[fault.rank].Process.Signal(fault.signal); err != nil {
			t.Fatal(err)
		}
		contains(t, ends(t, ranks[1-fault.rank], 1), "another rank has ended or is not answering")
		_ = ranks[fault.rank].Process.Kill()
		ends(t, ranks[fault.rank], -1)
	}
	contains(t, runTwo(t, args, broken), "resuming pretrain-1-dpa at step ")
	runTwo(t, args, alone)
	sameOutcome(t, broken, alone)
}

func TestRanksMustBeAlike(t *testing.T) {
	dir, file := logsExperiment(t, "")
	for _, rank := range launch(t, []string{"run", file}, filepath.Join(dir, "out"), "--set", "seed=2") {
		contains(t, ends(t, rank, 1), "rank 1 has other data or settings than rank 0")
	}
	t.Setenv("WORLD_SIZE", "2")
	_, stderr := call(t, 1, "run", file, "--out", filepath.Join(dir, "out"))
	contains(t, stderr, `RANK is ""`, "MASTER_ADDR")
}

func TestGradientsAreSentDuringTheBackwardPassUnlessItRecomputes(t *testing.T) {
	share := regexp.MustCompile(`pretrain-1-dpa: summing .*; (\d+)% of them were sent during`)
	for _, recompute := range []bool{false, true} {
		dir, file := logsExperiment(t, "")
		args := []string{"run", file, "--set", "model.feed_forward=16384", "--set", "model.layers=4", "--set", fmt.Sprint("model.recompute=", recompute)}
		printed := runTwo(t, args, filepath.Join(dir, "out"))
		if m := share.FindStringSubmatch(printed); m == nil || (m[1] == "0") != recompute {
			t.Errorf("with recompute %v:\n%s", recompute, printed)
		}
	}
}

// The test's own store stands for torchrun's, which outlives the ranks and keeps their keys.
func TestRanksMeetWhateverTheirRestartCounts(t *testing.T) {
	dir, file := logsExperiment(t, "")
	store := torch.Rendezvous{Host: "127.0.0.1", Port: freePort(t), Serve: true, Timeout: time.Minute}
	if err := torch.Do(func() error { store.Open(); return nil }); err != nil {
		t.Fatal(err)
	}
	start := func(rank, restarts int, timeout string) *exec.Cmd {
		args := []string{"run", file, "--out", filepath.Join(dir, fmt.Sprint("out", rank)), "--rank-timeout", timeout}
		return startRank(t, rank, store.Port, args, "TORCHELASTIC_USE_AGENT_STORE=True", fmt.Sprint("TORCHELASTIC_RESTART_COUNT=", restarts))
	}
	contains(t, ends(t, start(1, 0, "1s"), 1), "rank 0 did not come")
	contains(t, ends(t, start(0, 0, "1s"), 1), "rank 1 did not come") // what rank 1 left behind is not taken for it
	for _, restarts := range [][2]int{{1, 0}, {1, 1}, {1, 1}} {
		first, second := start(0, restarts[0], "1m"), start(1, restarts[1], "1m")
		contains(t, ends(t, first, 0), "Report:")
		ends(t, second, 0)
	}
}

func TestEveryRankTakesThePrecisionOfTheRunThatItResumes(t *testing.T) {
	for _, precision := range []string{"fp32", "bf16"} {
		dir, file := logsExperiment(t, "")
		out := filepath.Join(dir, "out")
		call(t, 0, "run", file, "--out", out, "--precision", precision)
		contains(t, runTwo(t, []string{"run", file}, out), "already done")
		contains(t, readFile(t, out, "run.json"), `"precision": "`+precision+`"`)
	}
}
