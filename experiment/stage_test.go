package experiment

import (
	"encoding/json"
	"fmt"
	"math"
	"path/filepath"
	"strings"
	"testing"

	"github.com/edscore-go/edscore/pretrain"
	"github.com/edscore-go/edscore/registry"
)

// pointsOf reads the lines of metrics.jsonl that are of one stage of an arm.
func pointsOf(t *testing.T, out, arm, stage string) []metricsLine {
	t.Helper()
	var points []metricsLine
	for text := range strings.Lines(read(t, out, metricsFile)) {
		var line metricsLine
		must(t, json.Unmarshal([]byte(text), &line))
		if line.Arm == arm && line.Stage == stage {
			points = append(points, line)
		}
	}
	if len(points) == 0 {
		t.Fatalf("arm %s logged nothing for %s", arm, stage)
	}
	return points
}

const mixArms = `compare.pretrain={
  alone: [{objective: %[1]s, steps: 6}],
  one: [{mix: [%[1]s], steps: 6}],
  two: [{mix: [%[1]s, {objective: %[2]s, weight: 0.25}], steps: 6}]}`

func TestAMixIsComparedWithItsObjective(t *testing.T) {
	t.Parallel()
	for _, c := range []struct{ file, first, second string }{
		{logsFolder(t, tinyLogs), "dpa", "am"},
		{answersFolder(t, tinyAnswers), "mlm", "rtd"},
	} {
		arms := fmt.Sprintf(mixArms, c.first, c.second)
		run := mustRun(t, c.file, t.TempDir(), arms, "finetune.steps=2")

		one := pointsOf(t, run.out, "one", "pretrain-1-mix")
		for i, alone := range pointsOf(t, run.out, "alone", "pretrain-1-"+c.first) {
			if one[i].Loss != alone.Loss {
				t.Errorf("%s, step %d: alone the loss is %v, and in a mix %v", c.first, i+1, alone.Loss, one[i].Loss)
			}
		}
		for _, point := range pointsOf(t, run.out, "two", "pretrain-1-mix") {
			sum := 0.0
			for _, head := range point.Heads {
				sum += head.Weight * head.Loss
			}
			if math.Abs(sum-point.Loss) > 1e-4*point.Loss {
				t.Errorf("the heads' losses add up to %v, not %v", sum, point.Loss)
			}
			if !(point.LearningRate >= 0 && point.GradientNorm > 0 && point.Seconds > 0) || point.Time.IsZero() {
				t.Errorf("step %d has %+v", point.Step, *point.Metrics)
			}
		}
		wantParts(t, read(t, run.out, recordFile), `"weight": 0.25`)
		wantParts(t, read(t, run.out, reportFile), "head "+c.first+"/", "head "+c.second+"/",
			"Training accuracy", "Learning rate", "Gradient norm", `data-label="Time">0:`)
		events, err := filepath.Glob(filepath.Join(run.out, "tensorboard/two/repeat-0/pretrain-1-mix/*tfevents*"))
		if err != nil || len(events) != 1 {
			t.Errorf("the event files are %q (%v)", events, err)
		}
	}
}

func TestABadMixIsRefusedWithItsLine(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	for stage, want := range map[string]string{
		"{mix: []}":                                         "pretrain.0.mix: it is empty",
		"{objective: dpa, mix: [am]}":                       "pretrain.0.mix: a stage has an objective or a mix",
		"{mix: [am], options: {ratio: 0.5}}":                "pretrain.0.options: a mix has no options of its own",
		"{mix: [am, {objective: dpa, weight: 0}]}":          "pretrain.0.mix.1.weight: 0 is not above 0",
		"{mix: [{objective: dpa, weight: -1}]}":             "pretrain.0.mix.0.weight: -1 is not above 0",
		"{mix: [{objective: dpa, weight: .nan}]}":           "pretrain.0.mix.0.weight needs a finite number",
		"{mix: [{weight: 2}]}":                              "pretrain.0.mix.0: it names no objective",
		"{mix: [am, dap]}":                                  `pretrain.0.mix.1: unknown objective "dap"`,
		"{mix: [{objective: dpa, steps: 5}]}":               `unknown key "pretrain.0.mix.0.steps"`,
		"{mix: [{objective: dpa, options: {ratios: 0.5}}]}": "pretrain.0.mix.0: ",
	} {
		file := put(t, dir, "e.yaml", "kind: dpa\ndata: {log: log.csv}\npretrain: ["+stage+"]\n")
		_, err := Load(file, Options{})
		wantParts(t, fmt.Sprint(err), "e.yaml:3: "+want)
	}
}

func TestAChangedPluginInAMixIsAnotherStage(t *testing.T) {
	t.Parallel()
	file := logsFolder(t, tinyLogs)
	load := func(sha256 string) *arm {
		own := pretrain.Factory{
			Name: "own",
			Doc:  "Assessment modelling",
			New:  func(pretrain.Options) (pretrain.Objective, error) { return pretrain.AM{}, nil },
		}
		objectives := registry.New()
		must(t, objectives.AddPlugin("own", sha256, own))
		e, err := Load(file, Options{Registry: objectives, Set: []string{"pretrain=[{mix: [dpa, own]}]"}})
		must(t, err)
		return e.arms[0]
	}
	version := func(a *arm) string { return a.pipeline.(*logPipeline).Pretrain[0].Version }
	before := load("aaaa")
	after := load("bbbb")
	if before.plugins["own"] != "aaaa" || version(before) == version(after) {
		t.Errorf("the plugins are %v, and the versions %s and %s", before.plugins, version(before), version(after))
	}
}

func TestAKeyCanBeSetInsideABareName(t *testing.T) {
	t.Parallel()
	file := put(t, t.TempDir(), "e.yaml", "kind: dpa\ndata: {log: log.csv}\npretrain: [am, {mix: [dpa, am]}]\n")
	e, err := Load(file, Options{Set: []string{"pretrain.0.steps=5", "compare.pretrain.1.mix.1.weight=[0.5]"}})
	must(t, err)
	stages := e.arms[0].pipeline.(*logPipeline).Stages
	second := stages[1].Mix[1]
	if stages[0].Objective != "am" || stages[0].Steps != 5 || second.Objective != "am" || *second.Weight != 0.5 {
		t.Errorf("got %+v", stages)
	}
}
