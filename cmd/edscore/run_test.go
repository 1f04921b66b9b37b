package main

import (
	"encoding/json"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/gofrs/flock"
)

func TestRunLeavesWhatTheDesignSays(t *testing.T) {
	dir, file := logsExperiment(t, `compare:
  pretrain:
    "../<b>none": []
    "=dpa": [{objective: dpa, steps: 10, batch: 8}]
  finetune.labels: [1, 0.5]
`)
	out := filepath.Join(dir, "out")
	stdout, stderr := call(t, 0, "run", file, "--out", out)
	contains(t, stdout, "=dpa/0.5", "linear", "misses by")
	contains(t, stderr, "=dpa/1 pretrain-1-dpa: done", "=dpa/0.5 pretrain-1-dpa: already done")
	if n := strings.Count(stderr, "too few to tell"); n != 1 {
		t.Errorf("a warning was given %d times", n)
	}

	// Every MAE follows from predictions.csv, and the model is the arm with all labels and the least validation error.
	predictions, best, least := records(t, readFile(t, out, "predictions.csv")), "", math.Inf(1)
	number := func(s string) float64 { x, _ := strconv.ParseFloat(s, 64); return x }
	results, checked := records(t, readFile(t, out, "results.csv")), 0
	for _, row := range results {
		if row[1] == "model" && row[3] == "all" && row[4] == "validation_mae" && strings.HasSuffix(row[0], "/1") && number(row[5]) < least {
			best, least = strings.TrimPrefix(row[0], "'"), number(row[5])
		}
		if row[4] != "mae" || row[3] == "all" {
			continue
		}
		column, sum, n := slices.Index(predictions[0], strings.Replace(row[1], "model", "prediction", 1)), 0.0, 0.0
		for _, p := range predictions {
			if p[0] == row[0] && p[1] == row[3] {
				sum, n = sum+math.Abs(number(p[column])-number(p[4])), n+1
			}
		}
		if checked++; !(math.Abs(sum/n-number(row[5])) < 1e-5) || row[0][0] == '=' {
			t.Errorf("%v, but predictions.csv gives %g", row, sum/n)
		}
	}
	if checked != 4*9*5 || strings.Join(results[0], ",") != "arm,method,item,fold,metric,value" {
		t.Errorf("%d figures under %v", checked, results[0])
	}
	var run struct {
		Best   string
		Inputs map[string]string
		Ranks  []struct{ Tokens int }
	}
	if err := json.Unmarshal([]byte(readFile(t, out, "run.json")), &run); err != nil || run.Best != best || len(run.Inputs["log.csv"]) != 64 || run.Ranks[0].Tokens == 0 {
		t.Errorf("run.json has %+v (%v), and the best arm is %s", run, err, best)
	}
	contains(t, readFile(t, out, "metrics.jsonl"), `"stage":"pretrain-1-dpa","step":10,"loss":`)
	contains(t, readFile(t, out, "differences.csv"), ",linear,mae,", ",arm =dpa/1,mae,")
	page := readFile(t, out, "report.html")
	contains(t, page, "&lt;b&gt;none", "Error against the share of labels", "By history length", "<svg")
	if encoders, _ := filepath.Glob(filepath.Join(out, "pretrained", "*", "pretrain-1-dpa", "weights.safetensors")); len(encoders) != 2 || strings.Contains(page, "<b>none") {
		t.Errorf("pre-trained encoders %v, or an arm's name became markup", encoders)
	}
}

func TestShuffledScoresTeachNothing(t *testing.T) {
	dir := t.TempDir()
	call(t, 0, "simulate", "--students", "200", "--exercises", "40", "--out", dir)
	file := writeFile(t, tinyLogs, dir, "tiny.yaml")
	if stdout, _ := call(t, 0, "run", file, "--out", filepath.Join(dir, "true")); !strings.Contains(stdout, "\nUse the ") {
		t.Errorf("the true scores gave:\n%s", stdout)
	}
	rows, text := records(t, readFile(t, dir, "scores.csv"))[1:], "student,score\n"
	for i, j := range rand.New(rand.NewPCG(1, 2)).Perm(len(rows)) {
		text += rows[i][0] + "," + rows[j][2] + "\n"
	}
	writeFile(t, text, dir, "scores.csv")
	stdout, _ := call(t, 0, "run", file, "--out", filepath.Join(dir, "shuffled"))
	contains(t, stdout, "Nothing was learned")
}

func TestBadInputNamesItsPlaceAndWritesNothing(t *testing.T) {
	dir, file := logsExperiment(t, "")
	out := filepath.Join(dir, "out")
	writeFile(t, "student,score\ns1,500\ns2,ill\n", dir, "bad.csv")
	for set, want := range map[string][]string{
		"data.scores=bad.csv":                 {"bad.csv:3", "score", `"ill" is not a number`},
		"data.log=absent.csv":                 {"absent.csv"},
		"data.columns.student=pupil":          {"--set data.columns.student", "pupil"},
		"finetune.lables=0.5":                 {"lables", "labels"},
		"model.hidden=7":                      {"--set model.hidden", "even"},
		"finetune.labels=0":                   {"finetune.labels", "can't be 0"},
		"pretrain.0.steps=0":                  {"pretrain.0.steps", "pretrain: []"},
		"kind=gpt":                            {"dpa or sciedbert"},
		"pretrain.0.objective=dap":            {"dap", "dpa"},
		"pretrain.0.options.ratio=2":          {"ratio"},
		"pretrain.0.options.mask=[shoe_size]": {"shoe_size"},
		"pretrain=[am, {objective: am, options: {tower: small}}]": {"another size of tower"},
	} {
		_, stderr := call(t, 1, "run", file, "--out", out, "--set", set)
		contains(t, stderr, want...)
	}
	_, stderr := call(t, 1, "run", writeFile(t, tinyLogs+"interval:\n  level: 90\n", dir, "level.yaml"), "--out", out)
	contains(t, stderr, "level.yaml:11", "interval.level")
	_, stderr = call(t, 1, "run", file, "--out", out, "--device", "cuda:99")
	contains(t, stderr, "cuda:99")
	if !missing(out) {
		t.Error("--out was made")
	}
}

func TestOutIsNeverTakenFromAnotherUse(t *testing.T) {
	dir, file := logsExperiment(t, "")
	_, stderr := call(t, 1, "run", file, "--out", dir)
	contains(t, stderr, "holds other files")
	_, stderr = call(t, 1, "simulate", "--students", "5", "--out", dir)
	contains(t, stderr, "not empty")

	out := filepath.Join(dir, "out")
	call(t, 0, "run", file, "--out", out)
	results := readFile(t, out, "results.csv")
	_, stderr = call(t, 1, "run", file, "--out", out, "--set", "pretrain.0.steps=11")
	contains(t, stderr, "steps: was 10, now 11")

	lock := flock.New(filepath.Join(out, ".lock"))
	if err := lock.Lock(); err != nil {
		t.Fatal(err)
	}
	_, stderr = call(t, 1, "run", file, "--out", out)
	contains(t, stderr, "another run is using")
	_ = lock.Close()

	t.Chdir(dir) // neither the working directory nor how often it saves makes it another run
	if _, stderr = call(t, 0, "run", "tiny.yaml", "--out", "out", "--set", "checkpoint.every=3"); strings.Contains(stderr, "done after") {
		t.Errorf("a finished run trained again:\n%s", stderr)
	}
	writeFile(t, readFile(t, dir, "scores.csv")+"nobody,2025-01-01T00:00:00Z,10\n", dir, "scores.csv")
	_, stderr = call(t, 1, "run", file, "--out", out)
	contains(t, stderr, "inputs.scores.csv: was")
	if readFile(t, out, "results.csv") != results {
		t.Error("results.csv changed")
	}
}

func TestInspect(t *testing.T) {
	dir, file := logsExperiment(t, "")
	writeFile(t, readFile(t, dir, "scores.csv")+"s1,2030-01-01T00:00:00Z,\n", dir, "scores.csv")
	stdout, _ := call(t, 0, "inspect", file)
	contains(t, stdout, "61 rows read: 60 used, 1 dropped", "scores.csv:62", "elapsed_time", "60 scores of 60 students")
	stdout, _ = call(t, 0, "inspect", file, "--json")
	var got struct {
		Data []struct {
			Tables []struct{ Read, Used, Dropped int }
		}
	}
	if err := json.Unmarshal([]byte(stdout), &got); err != nil || fmt.Sprint(got.Data[0].Tables[1]) != "{61 60 1}" {
		t.Errorf("got %+v, %v", got, err)
	}
}

// The shared experiments are read and checked here; `make results` trains them.
func TestSharedExperimentsAreUnderstood(t *testing.T) {
	const dir = "../../../shared/experiments"
	if _, err := os.Stat(dir); err != nil {
		t.Skip("there is no ../shared")
	}
	for name, want := range map[string]string{"cloze": "exp_time gives away correctness", "ednet": "971 scores of 39 students", "oulad": "kind, days_late"} {
		stdout, _ := call(t, 0, "inspect", filepath.Join(dir, name+".yaml"))
		contains(t, stdout, want)
	}
}

func TestTimesWithAndWithoutAZoneGetAWarning(t *testing.T) {
	const warning = "only one of the log's time and the tests' taken_at has a time zone"
	dir, file := logsExperiment(t, "")
	alike, _ := call(t, 0, "inspect", file)
	writeFile(t, strings.ReplaceAll(readFile(t, dir, "scores.csv"), "Z,", ","), dir, "scores.csv")
	unlike, _ := call(t, 0, "inspect", file)
	settled, _ := call(t, 0, "inspect", file, "--set", "data.time_zone=UTC")
	if contains(t, unlike, warning); strings.Contains(alike+settled, warning) {
		t.Error("times that can be compared got the warning")
	}
}
