//go:build libtorch

package main

import (
	"bytes"
	"encoding/json"
	"fmt"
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

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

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
	cmd.Env = append(cmd.Env,
		fmt.Sprint("RANK=", rank),
		"WORLD_SIZE=2",
		"MASTER_ADDR=127.0.0.1",
		fmt.Sprint("MASTER_PORT=", port),
		"GLOO_SOCKET_IFNAME=lo",
	)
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
	_ = cmd.Wait() // the status says how it ended
	if cmd.ProcessState.ExitCode() != status {
		t.Fatalf("%s, want status %d:\n%s", cmd.ProcessState, status, cmd.Stdout)
	}
	return fmt.Sprint(cmd.Stdout)
}

func runTwo(t *testing.T, args []string, out string) string {
	t.Helper()
	ranks := launch(t, args, out)
	printed := ends(t, ranks[0], 0)
	other := ends(t, ranks[1], 0)
	if strings.Contains(other, "Report") || !missing(out+"-other") {
		t.Errorf("rank 1 wrote something:\n%s", other)
	}
	return printed
}

// wantNearMetrics holds what one run logged to what another did, allowing for rounding.
func wantNearMetrics(t *testing.T, out, reference string) {
	t.Helper()
	got, want := loggedPoints(t, out), loggedPoints(t, reference)
	// Rounding can tip a prediction or a ReLU, which moves an accuracy or a gradient much more than a loss.
	isSensitive := func(p cmp.Path) bool {
		return strings.HasSuffix(p.String(), "Accuracy") || strings.HasSuffix(p.String(), "GradientNorm")
	}
	options := cmp.Options{
		cmpopts.IgnoreFields(training.Metrics{}, "Time", "Seconds"),
		cmp.FilterPath(func(p cmp.Path) bool { return !isSensitive(p) }, cmpopts.EquateApprox(1e-4, 1e-4)),
		cmp.FilterPath(isSensitive, cmpopts.EquateApprox(0.01, 0.02)),
	}
	if diff := cmp.Diff(want, got, options); diff != "" || len(got) < 60 {
		t.Errorf("%d points:\n%s", len(got), diff)
	}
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

// runOnTwoRanks has torchrun start the ranks, if EDSCORE_TORCHRUN names it.
func runOnTwoRanks(t *testing.T, args []string, out string) {
	t.Helper()
	torchrun := os.Getenv("EDSCORE_TORCHRUN")
	if torchrun == "" {
		contains(t, runTwo(t, args, out), "summing gradients took", "Report:")
		return
	}
	launcher := []string{"--nproc-per-node=2", "--master-addr=127.0.0.1", "--no-python", os.Args[0]}
	cmd := exec.Command(torchrun, slices.Concat(launcher, args, []string{"--out", out})...)
	cmd.Env = append(process().Env, "GLOO_SOCKET_IFNAME=lo")
	if printed, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, printed)
	}
}

// wideModel has gradients enough to fill several buckets. Its short window keeps it quick.
var wideModel = []string{"model.layers=4", "model.feed_forward=16384", "model.window=4", "finetune.cutoffs=0"}

func TestTwoRanksMatchOneProcess(t *testing.T) {
	// In a wide model, large steps and the Performer's ReLUs would turn rounding into another course of training.
	smoothly := []string{"finetune.learning_rate=1e-5", "model.encoder=transformer"}
	for name, c := range map[string]struct {
		setUp    func(testing.TB) (dir, file string)
		stage    string
		settings []string
	}{
		"logs":                  {plainLogs, "objective: dpa", nil},
		"logs, an idle rank":    {plainLogs, "objective: dpa", []string{"finetune.batch=1"}},
		"logs, recomputing":     {plainLogs, "objective: dpa", []string{"model.recompute=true"}},
		"logs, several buckets": {plainLogs, "objective: dpa", slices.Concat(wideModel, smoothly)},
		"logs, a mix":           {plainLogs, "mix: [dpa, graded, {objective: causal, weight: 0.5}]", nil},
		"logs, an own loss":     {plainLogs, "objective: own-am", nil},
		"text":                  {answersExperiment, "objective: mlm", nil},
		"text with a generator": {answersExperiment, "objective: rtd", nil},
	} {
		t.Run(name, func(t *testing.T) {
			dir, file := c.setUp(t)
			args := slices.Concat(
				[]string{"run", file, "--precision", "fp32", "--plugin", os.Args[0]},
				setFlags(firstStage(t, file, c.stage), "pretrain.0.steps=50", "finetune.steps=10", "model.dropout=0"),
				setFlags("pretrain.0.learning_rate=1e-4"), // so that rounding tips none of the generator's samples
				setFlags(c.settings...),
			)
			one, two := filepath.Join(dir, "one"), filepath.Join(dir, "two")
			call(t, 0, append(args, "--out", one)...)
			runOnTwoRanks(t, args, two)
			outcome(t, two)
			wantNearMetrics(t, two, one)
			tokens, total := rankTokens(t, two), rankTokens(t, one)[0]
			if len(tokens) != 2 || tokens[0]+tokens[1] != total || tokens[1] < 0.4*total {
				t.Errorf("the ranks trained on %v tokens, and one process on %v", tokens, total)
			}
		})
	}
}

func TestALostRankFailsTheOtherAndTheRunResumes(t *testing.T) {
	dir, file := logsExperiment(t, "")
	args := []string{"run", file, "--set", "pretrain.0.steps=200", "--set", "checkpoint.every=7"}
	alone, broken := filepath.Join(dir, "alone"), filepath.Join(dir, "broken")
	for i, fault := range []struct {
		rank    int
		signal  syscall.Signal
		timeout string
	}{
		{1, syscall.SIGKILL, "1h"},
		{0, syscall.SIGKILL, "1h"},
		{1, syscall.SIGSTOP, "5s"}, // a stopped process is a machine that went silent
	} {
		_ = os.Remove(filepath.Join(broken, "metrics.jsonl")) // so that only this attempt's lines count
		ranks := launch(t, append(args, "--rank-timeout", fault.timeout), broken)
		deadline := time.Now().Add(time.Minute)
		for logged(broken) < 30*(i+1) && time.Now().Before(deadline) {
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
		args := []string{"run", file, "--set", fmt.Sprint("model.recompute=", recompute)}
		args = append(args, setFlags(wideModel...)...)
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
	err := torch.Do(func() error {
		store.Open()
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
	start := func(rank, restarts int, timeout string) *exec.Cmd {
		args := []string{"run", file, "--out", filepath.Join(dir, fmt.Sprint("out", rank)), "--rank-timeout", timeout}
		restartCount := fmt.Sprint("TORCHELASTIC_RESTART_COUNT=", restarts)
		return startRank(t, rank, store.Port, args, "TORCHELASTIC_USE_AGENT_STORE=True", restartCount)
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

func TestJobsAreRefusedUnderALauncher(t *testing.T) {
	dir, file := logsExperiment(t, "")
	out := filepath.Join(dir, "out")
	for _, rank := range launch(t, []string{"run", file, "--jobs", "2"}, out) {
		contains(t, ends(t, rank, 1), "leave out --jobs")
	}
	if !missing(out) {
		t.Error("--out was made")
	}
}
