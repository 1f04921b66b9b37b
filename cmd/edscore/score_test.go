package main

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

const savedScorer = "../../sciedbert/testdata/format-1"

func TestScoreKeepsEveryRowInOrder(t *testing.T) {
	t.Parallel()
	const good = "the soup is hot and heat moves and metal conducts"
	file := "id,item,text\nblank,spoon,\nlost,fork,heat\nlong,glass," + strings.Repeat("cold ", 200) + "\n"
	for i := range 2*rowsAtOnce + 5 {
		file += fmt.Sprintf("%d,%s,%s\n", i, []string{"spoon", "glass"}[i%2], good)
	}
	out, _ := call(t, 0, "score", "--model", savedScorer, writeFile(t, file, t.TempDir(), "new.csv"))
	rows := records(t, out)
	if len(rows) != 2*rowsAtOnce+9 || strings.Join(rows[0], ",") != "id,item,prediction,confidence,review,note" {
		t.Fatalf("%d rows under %v", len(rows), rows[0])
	}
	contains(t, strings.Join(rows[1], "|"), "blank|spoon|0|", "|true|the answer is empty")
	contains(t, strings.Join(rows[2], "|"), `lost|fork|||true|unknown item "fork"`)
	contains(t, strings.Join(rows[3], "|"), "|true|", "too long")
	for i, row := range rows[4:] {
		if row[0] != fmt.Sprint(i) || row[2] != "2" || (row[5] != "") != (row[4] == "true") {
			t.Fatalf("row %d is %v", i, row)
		}
	}
}

func TestScoreUsesTheMappingOfTraining(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	base, err := filepath.Abs("../../sciedbert/testdata/tiny")
	if err != nil {
		t.Fatal(err)
	}
	train := writeFile(t, "Essay,Mark\n"+strings.Repeat("metal conducts,yes\nwood is cold,no\n", 20), dir, "train.csv")
	const experiment = `kind: sciedbert
data: {train: train.csv, columns: {text: Essay, score: Mark}}
finetune: {steps: 5}
`
	file := writeFile(t, experiment, dir, "e.yaml")
	verdict, _ := call(t, 0, "run", file, "--out", filepath.Join(dir, "out"), "--set", "base="+base)
	contains(t, verdict, "untested") // it has only two different answers
	model := filepath.Join(dir, "out", "model")
	out, _ := call(t, 0, "score", "--model", model, train)
	rows := records(t, out)
	if !slices.Equal(rows[1][:3], []string{"1", "", "yes"}) || !slices.Equal(rows[2][:3], []string{"2", "", "no"}) {
		t.Errorf("got %v", rows[:3])
	}

	other := writeFile(t, "Reply,Class\nmetal conducts,7b\n", dir, "other.csv")
	out, errs := call(t, 1, "score", "--model", model, other)
	contains(t, errs, "Essay")
	if out != "" {
		t.Errorf("a failure printed %q", out)
	}
	out, _ = call(t, 0, "score", "--model", model, other, "--set", "data.columns.text=Reply")
	contains(t, out, "1,,yes,")
	_, errs = call(t, 1, "score", "--model", dir, other)
	contains(t, errs, "not a model")
	call(t, 2, "score", "--model", model)
}

func TestDemoSaysWhatItCouldNotFetch(t *testing.T) {
	t.Setenv("HF_HUB_CACHE", t.TempDir())
	t.Setenv("HF_HUB_OFFLINE", "1")
	var said strings.Builder
	cmd := demoCommand()
	dir := t.TempDir()
	cmd.SetContext(t.Context())
	cmd.SetOut(&said)
	cmd.SetErr(&said)
	if err := demoAnswers(cmd, dir, "cpu"); err != nil || !missing(dir, "answers") {
		t.Errorf("got error %v, or a run", err)
	}
	contains(t, said.String(), "model-written and model-labelled", "all-MiniLM-L6-v2", "could not be fetched")
}
