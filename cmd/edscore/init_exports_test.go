package main

import (
	"path/filepath"
	"strings"
	"testing"
)

func TestWhatInitDraftsRunsAsItIs(t *testing.T) {
	t.Parallel()
	exports, err := filepath.Abs("../../internal/data/input/testdata/exports")
	if err != nil {
		t.Fatal(err)
	}
	base := filepath.Join(exports, "../../../../../sciedbert/testdata/tiny")
	for files, want := range map[string][]string{
		"canvas-analysis.csv":            {"format: canvas # guess"},
		"google-forms.csv":               {"format: google-forms"},
		"microsoft-forms.xlsx":           {"format: microsoft-forms"},
		"blackboard.xls":                 {"format: blackboard"},
		"qualtrics.csv":                  {"text: Q1 # guess"},
		"edx-ora.csv":                    {"item: Problem Name", "score: Final Score Points Earned"},
		"random-slots-*.csv":             {"format: moodle"},
		"rubric.csv":                     {"score: [claim, evidence, reasoning] # guess"},
		"gradescope.csv":                 {"format: wide"},
		"moodle-penalty.csv":             {"format: moodle"},
		"datashop-kcs.txt":               {"format: datashop"},
		"xapi-raw-only/log.jsonl":        {"format: xapi"},
		"order-id.csv":                   {"order: order_id"},
		"clicks.csv":                     {"exercise: Event.context", "time: timecreated"},
		"init-log.csv init-students.csv": {"score: at_risk", "{column: time, unit: d}", "{column: taken_at, unit: d}", "yes-no"},
	} {
		t.Run(files, func(t *testing.T) {
			t.Parallel()
			file := filepath.Join(t.TempDir(), "e.yaml")
			args := []string{"init", "--out", file}
			for name := range strings.FieldsSeq(files) {
				args = append(args, filepath.Join(exports, name))
			}
			call(t, 0, args...)
			drafted := readFile(t, file)
			contains(t, drafted, want...)
			small := setFlags("model.window=16", "pretrain=[{objective: future, steps: 2}]", "finetune.steps=2")
			if strings.Contains(drafted, "kind: sciedbert") {
				small = setFlags("base=" + base)
			}
			call(t, 0, append([]string{"run", file, "--out", file + ".out"}, small...)...)
		})
	}
	_, stderr := call(t, 1, "init", filepath.Join(exports, "sequences.csv"))
	contains(t, stderr, "as lists")
}
