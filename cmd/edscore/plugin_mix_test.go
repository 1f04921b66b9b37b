package main

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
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
