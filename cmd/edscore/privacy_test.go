package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

const privateLogs = `kind: dpa
data: {log: log, scores: scores.csv}
pretrain: [{objective: am, steps: 2, batch: 4}]
model: {layers: 1, hidden: 8, heads: 1, feed_forward: 8, embedding: 8, head_width: 4, random_features: 8}
finetune: {steps: 2, batch: 4}
`

func TestALogsReportAndModelNameNoStudent(t *testing.T) {
	dir := t.TempDir()
	if err := os.Mkdir(filepath.Join(dir, "log"), 0o755); err != nil {
		t.Fatal(err)
	}
	scores := "student,score\n"
	for i := range 40 {
		student := fmt.Sprint("secret", i)
		rows := "student,exercise,correct\n,q1,1\n"
		for j := range 16 {
			rows += fmt.Sprintf("%s,q%d,%d\n", student, j%3, min(1, (i+j)%(2+i%4)))
		}
		if i < 2 {
			rows += fmt.Sprintf("%s,essay by %[1]s,%d\n", student, i)
		}
		writeFile(t, rows, dir, "log", student+".csv")
		scores += fmt.Sprintf("%s,%d\n", student, 50+10*(i%4))
	}
	writeFile(t, scores, dir, "scores.csv")
	for _, preset := range []string{"default", "paper"} {
		file := writeFile(t, privateLogs+"preset: "+preset+"\n", dir, "e.yaml")
		out := filepath.Join(dir, preset)
		call(t, 0, "run", file, "--out", out)
		for _, name := range []string{
			"report.html", "model/manifest.json", "model/input.json", "pretrained/pretrain-1-am/manifest.json",
		} {
			if _, after, found := strings.Cut(readFile(t, out, name), "secret"); found {
				t.Errorf("%s: %s has secret%.60s", preset, name, after)
			}
		}
		contains(t, readFile(t, out, "report.html"), "scores.csv", "40 dropped")
		// A rare exercise is still recognised.
		model := filepath.Join(out, "model")
		predicted, _ := call(t, 0, "predict", "--model", model, "--log", filepath.Join(dir, "log"))
		if strings.Contains(predicted, "unseen") {
			t.Errorf("%s: %s", preset, predicted)
		}
	}
}
