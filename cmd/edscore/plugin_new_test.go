package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

// shellBlocks returns the contents of a Markdown page's blocks of shell commands.
func shellBlocks(page string) (blocks []string) {
	for _, match := range regexp.MustCompile("(?s)```sh\n(.*?)```").FindAllStringSubmatch(page, -1) {
		blocks = append(blocks, match[1])
	}
	return blocks
}

// runAsUser runs commands in dir, and returns what they print. Their edscore trains a model that takes a moment.
func runAsUser(t *testing.T, dir, commands string) string {
	t.Helper()
	small := setFlags("model.window=16", "pretrain.0.steps=5", "pretrain.0.batch=4", "finetune.steps=2")
	const layout = `edscore() { [ $1 != run ] || set -- "$@" %s; %q "$@"; }`
	function := fmt.Sprintf(layout, strings.Join(small, " "), os.Args[0])
	cmd := exec.CommandContext(t.Context(), "sh", "-ec", function+"\n"+commands)
	cmd.Dir = dir
	cmd.Env = append(process().Env, "CGO_ENABLED=0", "GOWORK=off")
	printed, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%s\n%v\n%s", commands, err, printed)
	}
	return string(printed)
}

func wantArms(t *testing.T, out string, want ...string) {
	t.Helper()
	var arms []string
	for _, row := range records(t, readFile(t, out, "results.csv"))[1:] {
		arms = append(arms, row[0])
	}
	arms = slices.Compact(arms)
	if !slices.Equal(arms, want) {
		t.Errorf("the arms are %v, want %v", arms, want)
	}
}

// The guide starts with plugin new, in Go. TensorBoard is not started, since it runs until it is stopped.
func TestTheGuideToWritingAnObjectiveRuns(t *testing.T) {
	t.Parallel()
	blocks := shellBlocks(readFile(t, "../../docs/plugins.md"))
	blocks = slices.DeleteFunc(blocks, func(block string) bool { return strings.Contains(block, "tensorboard") })
	home := t.TempDir()
	printed := runAsUser(t, home, strings.Join(blocks, ""))
	contains(t, printed, "ok example.com/forecast", "forecast: ok")

	dir := filepath.Join(home, "forecast")
	for command := range strings.Lines(shellBlocks(readFile(t, dir, "README.md"))[0]) {
		contains(t, strings.Join(blocks, ""), command)
	}
	wantArms(t, filepath.Join(dir, "out"), "dpa", "forecast", "mix")
	events, _ := filepath.Glob(filepath.Join(dir, "out/tensorboard/mix/*/pretrain-1-mix/*tfevents*"))
	if len(events) == 0 {
		t.Error("the run left no event file for the mix")
	}

	// The model needs no plugin, and the experiment does.
	model, log := filepath.Join(dir, "out/model"), filepath.Join(dir, "data/log.csv")
	stdout, _ := call(t, 0, "predict", "--model", model, "--log", log)
	if len(records(t, stdout)) != 201 {
		t.Errorf("got:\n%s", stdout)
	}
	_, stderr := call(t, 1, "run", filepath.Join(dir, "experiment.yaml"), "--out", t.TempDir())
	contains(t, stderr, `unknown objective "forecast"`, "load the plugin")
}

func TestANewPluginInPythonRuns(t *testing.T) {
	t.Parallel()
	python := examplePython(t)
	dir := filepath.Join(t.TempDir(), "last answers")
	stdout, _ := call(t, 0, "plugin", "new", dir, "--lang", "python")
	install, commands, _ := strings.Cut(shellBlocks(readFile(t, dir, "README.md"))[0], "\n")
	contains(t, stdout, install, "./last-answers")

	// That Python stands in for the environment that the first command would install.
	writeLauncher(t, filepath.Join(dir, ".venv/bin/python"), python)
	contains(t, runAsUser(t, dir, commands), "Ran 3 tests", "last-answers: ok")
	wantArms(t, filepath.Join(dir, "out"), "dpa", "last-answers", "mix")

	_, stderr := call(t, 1, "plugin", "check", filepath.Join(dir, "last-answers"), "--option", "horizon=0")
	contains(t, stderr, "horizon must be at least 1")
}

func TestPluginNewNeedsALanguageThatItHas(t *testing.T) {
	t.Parallel()
	dir := filepath.Join(t.TempDir(), "new")
	for _, flags := range [][]string{nil, {"--lang", "rust"}} {
		_, stderr := call(t, 2, append([]string{"plugin", "new", dir}, flags...)...)
		contains(t, stderr, "--lang must be go or python")
	}
	if !missing(dir) {
		t.Error("the folder was made")
	}
}
