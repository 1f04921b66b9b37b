package main

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// rubricSettings lacks the base and the split.
const rubricSettings = `kind: sciedbert
finetune: {encoder: frozen}
data: {train: train.csv, markup: none, columns: {question: Prompt, score: [Claim, Evidence]}}
`

// rubricRun trains on two criteria, of which the fourth row lacks one, and returns the folder with the run in out.
func rubricRun(t *testing.T) (dir string) {
	t.Helper()
	dir = t.TempDir()
	if err := os.CopyFS(filepath.Join(dir, "tiny"), os.DirFS("../../sciedbert/testdata/tiny")); err != nil {
		t.Fatal(err)
	}
	table := "id,item,Prompt,text,Claim,Evidence\n"
	for i := range 160 {
		claim := i % 2
		evidence := fmt.Sprint(i / 2 % 2 * 2)
		if i == 3 {
			evidence = ""
		}
		place := []string{"air", "metal"}[i/2%2]
		text := fmt.Sprintf("it is <b>%s</b> in the %s %d", []string{"cold", "heat"}[claim], place, i)
		if i%16 == 15 { // the rater slips
			claim = 0
		}
		table += fmt.Sprintf("%d,q1,Why is it hot?,%s,%d,%s\n", i, text, claim, evidence)
	}
	writeFile(t, table, dir, "train.csv")
	file := writeFile(t, rubricSettings+"base: tiny\nsplit: {test: 0.4}\n", dir, "e.yaml")
	call(t, 0, "run", file, "--out", filepath.Join(dir, "out"))
	return dir
}

func TestARubricFromFileToScores(t *testing.T) {
	t.Parallel()
	dir := rubricRun(t)
	contains(t, readFile(t, dir, "out", "results.csv"),
		"model,q1/Claim,all,qwk,", "model,q1/Evidence,all,qwk,1\n", "model,q1/total,all,qwk,",
		"probes.language.passed,0\n", "probes.negated.passed")
	contains(t, readFile(t, dir, "out", "report.html"),
		"160 rows read: 160 used", "<h2>Totals", "<h2>Junk", "student in distress",
		`<mark class="for"`, "&lt;b&gt;heat")

	// The model holds the question, so the file needs no column for it.
	model := filepath.Join(dir, "out", "model")
	file := writeFile(t, "id,item,text\nx,q1,ít is <b>heat</b> in the metal 7\n", dir, "new.csv")
	out, _ := call(t, 0, "score", "--model", model, file, "--explain", "--review-below", "1")
	rows := records(t, out)
	const header = "id,item,prediction,confidence,review,note," +
		"prediction_Claim,confidence_Claim,prediction_Evidence,confidence_Evidence,explanation"
	row := rows[1]
	if strings.Join(rows[0], ",") != header || row[2] != "3" || row[4] != "true" || row[6] != "1" || row[8] != "2" {
		t.Fatalf("%q", rows)
	}
	var spans []struct {
		Start, End int
		Text       string
		Effect     float64
	}
	if err := json.Unmarshal([]byte(rows[1][10]), &spans); err != nil {
		t.Fatal(err)
	}
	top := spans[0]
	if len(spans) != 7 || top.Text != "metal" || top.Start != 25 || top.End != 30 || !(top.Effect > 0) {
		t.Errorf("%+v", spans)
	}

	_, errs := call(t, 1, "inspect", filepath.Join(dir, "e.yaml"), "--set", "data.columns.score=[Claim, Evidense]")
	contains(t, errs, `"Evidense"`, `the nearest is "Evidence"`)
	_, errs = call(t, 1, "inspect", filepath.Join(dir, "e.yaml"), "--set", "data.columns.second_score=Claim")
	contains(t, errs, "a column for each")
}

func TestAnUpdateIsComparedWithTheModelBefore(t *testing.T) {
	t.Parallel()
	dir := rubricRun(t)
	file := writeFile(t, rubricSettings+"seed: 5\nfrom: out/model\nsplit: {test: 0.5}\n", dir, "update.yaml")
	verdict, errs := call(t, 0, "run", file, "--out", filepath.Join(dir, "next"))
	contains(t, verdict, "answers that neither learned from")
	contains(t, errs, "test answers that the previous model learned from are left out")
	contains(t, readFile(t, dir, "next", "differences.csv"), "main,previous,qwk,")
	testedBefore := map[string]bool{}
	for _, row := range records(t, readFile(t, dir, "out", "predictions.csv")) {
		testedBefore[row[2]] = true
	}
	for _, row := range records(t, readFile(t, dir, "next", "predictions.csv")) {
		if !testedBefore[row[2]] {
			t.Errorf("answer %s is tested, though the previous model learned from it", row[2])
		}
	}
}
