package main

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/edscore-go/edscore/dpa/predict"
)

// figureOf returns a figure of the model over all folds, from a run's results.csv.
func figureOf(t *testing.T, out, item, metric string) float64 {
	t.Helper()
	for _, row := range resultRows(t, out) {
		if row.method == "model" && row.item == item && row.fold == "all" && row.metric == metric {
			return row.value
		}
	}
	t.Fatalf("results.csv has no %s for %s", metric, item)
	return 0
}

func TestWhoIsAtRisk(t *testing.T) {
	t.Parallel()
	dir, file := logsExperiment(t, "outcome: yes-no\nsplit: {test: {year: 2025}}\n")
	students := "student,taken_at,at_risk,late,year,track,gender\n"
	for i, row := range records(t, readFile(t, dir, "scores.csv"))[1:] {
		risk, track := "no", "day"
		if i%2 == 0 {
			risk, track = "yes", "evening"
		}
		late := i%3 == 0
		students += fmt.Sprintf("%s,%s,%s,%t,%d,%s,<b>%d\n", row[0], row[1], risk, late, 2024+i/40, track, i/2%2)
	}
	for i := range 6 {
		students += fmt.Sprintf("absent%d,2024-06-01T00:00:00Z,yes,false,2024,evening,<b>0\n", i)
	}
	at := writeFile(t, students, dir, "scores.csv")
	out := filepath.Join(dir, "out")
	sets := []string{
		"--set", "data.columns.score=[at_risk, late]", "--set", "data.columns.group=gender",
		"--set", "data.student_features.track=categorical",
	}
	call(t, 0, append([]string{"run", file, "--out", out}, sets...)...)
	if figureOf(t, out, "at_risk", "auc") != 1 || figureOf(t, out, "at_risk", "recall_top_50") != 1 ||
		figureOf(t, out, "at_risk", "groups.gender.<b>0.brier") > 0.05 || figureOf(t, out, "late", "brier") < 0.15 {
		t.Errorf("the track tells who is at risk, and nothing who is late:\n%s", readFile(t, out, "results.csv"))
	}
	if rows := records(t, readFile(t, out, "predictions.csv")); len(rows) != 1+2*20 || rows[1][1] != "test" {
		t.Errorf("there are %d predictions, such as %q", len(rows)-1, rows[1])
	}
	contains(t, readFile(t, out, "report.html"),
		"Do the probabilities hold?", "If you flag", "How early can you ask?", "gender: &lt;b&gt;0",
		"What drives the model", "chance of &#34;late&#34;")

	if strings.Contains(readFile(t, out, "report.html"), "absent0") {
		t.Error("the report names a student")
	}

	model := filepath.Join(out, "model")
	ask := []string{"predict", "--model", model, "--log", filepath.Join(dir, "log.csv"), "--at", at}
	stdout, _ := call(t, 0, append(ask, "--explain")...)
	rows := records(t, stdout)
	var factors []predict.Factor
	if err := json.Unmarshal([]byte(rows[2][7]), &factors); err != nil {
		t.Fatal(err)
	}
	if factors[0].Name != "track" || factors[0].Effect > -0.5 || rows[1][3] != "" {
		t.Errorf("got %q", rows[2])
	}
	if late, _ := call(t, 0, append(ask, "--outcome", "late")...); records(t, late)[1][2] == rows[1][2] {
		t.Error("both outcomes have the same prediction")
	}

	for set, want := range map[string]string{
		"data.student_features.gender=categorical": "never an input",
		"data.features.gender=categorical":         "never an input",
		"split.test.year=2030":                     "no row with a score has",
		"data.columns.score=gender":                "scores.csv:2",
	} {
		_, stderr := call(t, 1, append(append([]string{"inspect", file}, sets...), "--set", set)...)
		contains(t, strings.Join(strings.Fields(stderr), " "), want)
	}
}

func TestALogWithNoScoresGivesABaseAndTheNextAnswer(t *testing.T) {
	t.Parallel()
	dir, file := logsExperiment(t, "")
	first := filepath.Join(dir, "first")
	call(t, 0, "run", file, "--out", first, "--set", "data.scores=null")
	if auc := figureOf(t, first, "all", "auc"); auc < 0.65 {
		t.Errorf("the next answer's AUC is %v", auc)
	}
	next := []string{"next", "--model", filepath.Join(first, "model"), "--log", filepath.Join(dir, "log.csv")}
	stdout, _ := call(t, 0, next...)
	rows := records(t, stdout)
	log := records(t, readFile(t, dir, "log.csv"))
	header := strings.Join(rows[0], ",")
	if len(rows) != len(log) || header != "student,exercise,correct,probability,note" || rows[2][1] != log[2][2] {
		t.Fatalf("%d rows for %d, such as %q", len(rows), len(log), rows[:3])
	}
	// A student who has done nothing has the chance that the first student had on their first exercise.
	candidates := writeFile(t, "student,exercise\n=new,"+rows[1][1]+"\n", dir, "candidates.csv")
	stdout, _ = call(t, 0, append(next, "--candidates", candidates)...)
	if got := records(t, stdout); len(got) != 2 || got[1][0] != "'=new" || got[1][3] != rows[1][3] {
		t.Errorf("got %q, want the chance %s", got, rows[1][3])
	}
	stdout, _ = call(t, 0, append(next, "--mastery")...)
	contains(t, stdout, "student,part,mastery,low,high,answers,note\ns1,1,0.")
	stdout, _ = call(t, 0, append(next, "--choose", "2")...)
	if got := records(
		t,
		stdout,
	); got[1][0] != "s1" || got[2][0] != "s1" || got[3][0] == "s1" ||
		got[1][1] == got[2][1] {
		t.Errorf("chose %q", got[:4])
	}
	unknown := writeFile(t, "student,exercise,part\nnobody,typo,knitting\n", dir, "unknown.csv")
	stdout, _ = call(t, 0, append(next, "--candidates", unknown)...)
	contains(t, stdout, "no history", "the exercise is unseen", "knitting")

	second := filepath.Join(dir, "second")
	call(t, 0, "run", file, "--out", second, "--set", "base=first/pretrained", "--set", "pretrain=[]")
	if !missing(second, "pretrained") || figureOf(t, second, "all", "mae_at_50") <= 0 {
		t.Error("a run from a base must fine-tune, and not pre-train")
	}
	next[2] = filepath.Join(second, "model")
	_, stderr := call(t, 1, next...)
	contains(t, stderr, "next_answer")

	third := filepath.Join(dir, "third")
	stdout, _ = call(t, 0, "run", file, "--out", third, "--set", "data.scores=null", "--set", "next_answer=false")
	contains(t, stdout, "Pre-training is done")
}
