package main

import (
	"encoding/json"
	"fmt"
	"math"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/edscore-go/edscore/internal/monitor"
)

func monitored(t *testing.T, args ...string) (r monitor.Result) {
	t.Helper()
	out, _ := call(t, 0, append([]string{"monitor", "--json", "--report", ""}, args...)...)
	succeed(t, json.Unmarshal([]byte(out), &r))
	return r
}

// madeUpAnswers has a point for "heat" and one for "metal". If strays is set, every fifth answer is about foxes.
func madeUpAnswers(first, n int, strays bool) string {
	table := "id,item,text,score\n"
	for i := first; i < first+n; i++ {
		text := fmt.Sprint("it is ", []string{"cold", "heat"}[i%2], " in the ", []string{"air", "metal"}[i/2%2], " ", i)
		if strays && i%5 == 0 {
			text = "foxes hunt rabbits that eat grass"
		}
		table += fmt.Sprintf("pupil%d,q1,%s,%d\n", i, text, i%2+i/2%2)
	}
	return table
}

func TestMonitorComparesAnswersWithThoseOfTheTest(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	base, err := filepath.Abs(root + "/sciedbert/testdata/tiny")
	succeed(t, err)
	writeFile(t, madeUpAnswers(100, 160, false), dir, "train.csv")
	test := writeFile(t, madeUpAnswers(300, 100, false), dir, "last-term.csv")
	const experiment = "kind: sciedbert\nfinetune: {encoder: frozen}\ndata: {train: train.csv, test: last-term.csv}\n"
	file := writeFile(t, experiment, dir, "e.yaml")
	call(t, 0, "run", file, "--out", filepath.Join(dir, "out"), "--set", "base="+base)
	model := filepath.Join(dir, "out", "model")

	r := monitored(t, "--model", model, test, "--human", "score")
	if r.Alarm || r.Baseline != "test" || len(r.Distributions) != 5 || r.Agreement.QWK != 1 {
		t.Errorf("on the test answers themselves: %+v", r)
	}
	for _, d := range r.Distributions {
		if !slices.EqualFunc(d.Expected, d.Observed, func(a, b float64) bool { return math.Abs(a-b) < 1e-9 }) {
			t.Errorf("the model's summary is not that of its test answers: %+v", d)
		}
	}
	strays := writeFile(t, madeUpAnswers(500, 100, true), dir, "new.csv")
	contains(t, fmt.Sprint(monitored(t, "--model", model, strays).Alarms), "20% of the answers have a share of unknown")
	_, errs := call(t, 1, "monitor", "--model", model, test, "--human", "scor")
	contains(t, errs, `the nearest is "score"`)
	_, errs = call(t, 1, "monitor", "--model", model, writeFile(t, "item,text\n", dir, "none.csv"))
	contains(t, errs, "no answers")

	report := filepath.Join(dir, "monitor.html")
	scored := writeFile(t, madeUpAnswers(700, 100, false), dir, "scored.csv")
	quiet, _ := call(t, 0, "monitor", "--model", model, scored, "--human", "score", "--report", "")
	alarmed, _ := call(t, 0, "monitor", "--model", model, strays, "--baseline", test, "--report", report)
	said := quiet + alarmed
	page := readFile(t, report)
	contains(t, quiet, "No alarm: the 100 new answers", "Bars missed")
	contains(t, alarmed, "Alarm: the model may not hold")
	contains(t, page, "verdict bad", "<svg")
	if all := page + said; strings.Contains(all, "pupil") || strings.Contains(all, "foxes") {
		t.Error("a student's id or text is in the output")
	}
}

func TestMonitorComparesStudentsWithThoseOfTheTest(t *testing.T) {
	t.Parallel()
	dir, file := logsExperiment(t, "")
	call(t, 0, "run", file, "--out", filepath.Join(dir, "out"))
	model := filepath.Join(dir, "out", "model")
	log := filepath.Join(dir, "log.csv")
	r := monitored(t, "--model", model, log, "--at", filepath.Join(dir, "scores.csv"), "--human", "score")
	if r.Alarm || r.Baseline != "test" || r.Cases != 60 || r.Accuracy.N != 60 || len(r.Changes) != 5 {
		t.Errorf("on the students of the test: %+v", r)
	}
	renamed := writeFile(t, strings.ReplaceAll(readFile(t, log), ",q1", ",new"), dir, "renamed.csv")
	contains(t, fmt.Sprint(monitored(t, "--model", model, renamed).Alarms), "unknown exercises", "not trained on")
	_, errs := call(t, 1, "monitor", "--model", model, log, "--human", "score")
	contains(t, errs, "--at")

	const released = root + "/dpa/testdata/format-1"
	contains(t, fmt.Sprint(monitored(t, "--model", released, log).Notes), "no summary of the students")
	if r := monitored(t, "--model", released, log, "--baseline", log); r.Baseline != "file" || len(r.Changes) != 5 {
		t.Errorf("with a baseline: %+v", r)
	}
}

// init writes each column's name under its table, and a model keeps that.
func TestHumanOutranksTheColumnOfScoresThatAModelKeeps(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	log := writeFile(t, "student,exercise,correct\na,q1,1\nb,q1,0\n", dir, "log.csv")
	at := writeFile(t, "student,mock,final\na,1,500\nb,2,\n", dir, "at.csv")
	const kept = "data.scores.columns.score=mock"
	r := monitored(t, "--model", savedPredictor, log, "--at", at, "--set", kept, "--human", "final")
	if r.Accuracy.N != 1 {
		t.Errorf("one student has a final score, and the accuracy is %+v", r.Accuracy)
	}
}

func TestMonitorSeesAModelThatHasStoppedWorking(t *testing.T) {
	dir, model := courseModel(t, 160)
	log := filepath.Join(dir, "log.csv")
	alarms := func(args ...string) string {
		t.Helper()
		stdout, _ := call(t, 0, append([]string{"monitor", "--model", model, "--json", "--report", ""}, args...)...)
		var result struct{ Alarms []string }
		if err := json.Unmarshal([]byte(stdout), &result); err != nil {
			t.Fatal(err)
		}
		return strings.Join(result.Alarms, "\n")
	}
	truth := func(failed func(i int) int) string {
		rows := "student,taken_at,passed,failed\n"
		for i := range 160 {
			rows += fmt.Sprintf("s%d,20,%d,%d\n", i, i%2, failed(i))
		}
		return writeFile(t, rows, dir, "truth.csv")
	}
	both := []string{log, "--human", "passed,failed", "--at"}
	if got := alarms(append(both, truth(func(i int) int { return 1 - i%2 }))...); got != "" {
		t.Errorf("on its own students: %s", got)
	}
	shuffled := alarms(append(both, truth(func(i int) int { return i / 2 % 2 }))...)
	contains(t, shuffled, `The AUC for "failed"`, "no better than chance", `The Brier score for "failed"`)
	reversed := alarms(log, "--human", "failed", "--at", truth(func(i int) int { return i % 2 }))
	contains(t, reversed, "The order is reversed")
	if strings.Contains(shuffled+reversed, "passed") {
		t.Errorf("the other outcome is blamed: %s", shuffled+reversed)
	}

	undated := alarms(log)
	if !strings.HasPrefix(undated, "--at is missing") || strings.Contains(undated, "\n") {
		t.Errorf("with no --at: %s", undated)
	}

	rng := rand.New(rand.NewPCG(1, 1))
	guessing := map[string][]courseRow{}
	for i := range 160 {
		guessing[fmt.Sprint("s", i)] = courseWork(rng, 40, 0.5)
	}
	contains(t, alarms(writeFile(t, courseCSV(guessing), dir, "guessing.csv")), `The AUC for "next-answer"`)
}
