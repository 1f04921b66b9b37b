package main

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/edscore-go/edscore/internal/ml/mltest"
)

// firstStage sets the pretrain list to one stage that has the given keys. A corpus is added for text.
func firstStage(t testing.TB, file, keys string) string {
	t.Helper()
	return "pretrain=" + stageList(t, file, keys)
}

func stageList(t testing.TB, file, keys string) string {
	t.Helper()
	if strings.Contains(readFile(t, file), "kind: sciedbert") {
		corpus, err := filepath.Abs("../../internal/demo/unscored.csv")
		if err != nil {
			t.Fatal(err)
		}
		keys += fmt.Sprintf(", corpus: %q", corpus)
	}
	return "[{steps: 10, batch: 8, " + keys + "}]"
}

func TestAMixOfOneGivesThatObjectivesLosses(t *testing.T) {
	t.Parallel()
	_, logs := logsExperiment(t, "")
	_, answers := answersExperiment(t)
	for _, file := range []string{logs, answers} {
		out := t.TempDir()
		alone, mixed := stageList(t, file, "objective: rtd"), stageList(t, file, "mix: [remote-rtd]")
		arms := fmt.Sprintf("compare={pretrain: {alone: %s, mixed: %s}}", alone, mixed)
		runWithPlugin(t, 0, file, out, os.Args[0], arms)
		wantSameLosses(t, out, "alone", "mixed")
	}
}

func TestSoftTargetsAndRankingsAreLearnedInAMix(t *testing.T) {
	t.Parallel()
	_, logs := logsExperiment(t, "")
	_, answers := answersExperiment(t)
	for file, want := range map[string][]string{
		logs:    {"graded/soft", "graded/rank", "rtd/generator/response", "rtd/original", "score"},
		answers: {"graded/soft", "graded/rank", "rtd/generator/token", "rtd/original", "level"},
	} {
		stage := firstStage(t, file, "learning_rate: 0.004, mix: [graded, {objective: rtd, weight: 0.02}]")
		points := loggedPoints(t, learns(t, file, os.Args[0], stage))
		var names []string
		for _, head := range append(points[0].Heads, points[len(points)-1].Heads[0]) {
			names = append(names, head.Name)
		}
		if !slices.Equal(names, want) {
			t.Errorf("the heads of the first point and of the last are %v, want %v", names, want)
		}
		first, last := points[0].Heads[1], points[59].Heads[1]
		if last.Loss > first.Loss/2 || *last.Accuracy < 0.8 {
			t.Errorf("the ranking's loss went from %g to %g, and its accuracy is %g",
				first.Loss, last.Loss, *last.Accuracy)
		}
	}
}

func TestATermThatTheEncoderCannotHonourIsNamed(t *testing.T) {
	t.Parallel()
	_, logs := logsExperiment(t, "")
	_, answers := answersExperiment(t)
	const mix = "mix: [ae, causal]"
	stderr := runWithPlugin(t, 1, logs, t.TempDir(), os.Args[0], firstStage(t, logs, mix), "model.encoder=bilstm")
	contains(t, stderr, "(term causal) needs causal attention", "model.encoder: performer")
	stderr = runWithPlugin(t, 1, answers, t.TempDir(), os.Args[0], firstStage(t, answers, mix))
	contains(t, stderr, "(term causal): the objective asks for causal attention")
}

func TestAPluginsOwnCrossEntropyGivesTheBuiltInLosses(t *testing.T) {
	t.Parallel()
	_, logs := logsExperiment(t, "")
	_, answers := answersExperiment(t)
	for _, file := range []string{logs, answers} {
		out := t.TempDir()
		writeFile(t, readFile(t, file)+"compare:\n  pretrain.0.objective: [am, own-am]\n", file)
		runWithPlugin(t, 0, file, out, os.Args[0], "finetune.steps=1")
		losses := map[string][]float32{}
		for _, point := range loggedPoints(t, out) {
			losses[point.Arm] = append(losses[point.Arm], float32(point.Loss))
		}
		if len(losses["am"]) < 10 {
			t.Fatalf("the losses are %v", losses)
		}
		mltest.Near(t, "losses", losses["own-am"], losses["am"])
	}
}

// EDSCORE_PYTHON_TORCH names a Python that has the example's requirements, as in make test-real.
func TestTheMarginExample(t *testing.T) {
	t.Parallel()
	python := os.Getenv("EDSCORE_PYTHON_TORCH")
	if python == "" {
		t.Skip("set EDSCORE_PYTHON_TORCH")
	}
	dir := t.TempDir()
	if err := os.CopyFS(dir, os.DirFS("../../examples/plugins")); err != nil {
		t.Fatal(err)
	}
	writeLauncher(t, filepath.Join(dir, "margin/.venv/bin/python"), python)
	plugin := filepath.Join(dir, "margin/margin")
	stdout, _ := call(t, 0, "plugin", "check", plugin)
	contains(t, stdout, "margin: ok")
	_, logs := logsExperiment(t, "")
	learns(t, logs, plugin, "pretrain.0.objective=margin")
}
