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

// numberIn reads a cell of one of a run's CSV files. An empty one is NaN.
func numberIn(cell string) float64 {
	number, err := strconv.ParseFloat(cell, 64)
	if err != nil {
		return math.NaN()
	}
	return number
}

// resultRow is a row of results.csv.
type resultRow struct {
	arm, method, item, fold, metric string
	value                           float64
}

func resultRows(t *testing.T, out string) []resultRow {
	t.Helper()
	table := records(t, readFile(t, out, "results.csv"))
	if header := strings.Join(table[0], ","); header != "arm,method,item,fold,metric,value" {
		t.Fatalf("results.csv has the columns %s", header)
	}
	var rows []resultRow
	for _, cells := range table[1:] {
		rows = append(rows, resultRow{cells[0], cells[1], cells[2], cells[3], cells[4], numberIn(cells[5])})
	}
	return rows
}

func TestRunLeavesWhatTheDesignSays(t *testing.T) {
	t.Parallel()
	dir, file := logsExperiment(t, `compare:
  pretrain:
    "../<b>none": []
    "=dpa": [{objective: dpa, steps: 10, batch: 8}]
  finetune.labels: [1, 0.5]
`)
	out := filepath.Join(dir, "out")
	stdout, stderr := call(t, 0, "run", file, "--out", out)
	contains(t, stdout, "=dpa/0.5", "Best baseline", "misses by")
	contains(t, stderr, "=dpa/1 pretrain-1-dpa: done", "=dpa/0.5 pretrain-1-dpa: already done")
	if n := strings.Count(stderr, "too few to tell"); n != 1 {
		t.Errorf("a warning was given %d times", n)
	}

	checkEveryMAE(t, out)
	checkRecord(t, out)
	contains(t, readFile(t, out, "metrics.jsonl"), `"stage":"pretrain-1-dpa","step":10,"loss":`)
	contains(t, readFile(t, out, "differences.csv"),
		",corrected_p,corrected_verdict\n", ",linear,mae,", ",arm =dpa/1,mae,")
	page := readFile(t, out, "report.html")
	contains(t, page, "&lt;b&gt;none", "MAE by pretrain", "MAE by finetune.labels", "Holm", "By history length", "<svg")
	if strings.Contains(page, "<b>none") {
		t.Error("an arm's name became markup")
	}
	for pattern, want := range map[string]int{
		"pretrained/*/pretrain-1-dpa/weights.safetensors": 2,
		"tensorboard/*/repeat-0/finetune-1/*tfevents*":    4,
	} {
		if files, _ := filepath.Glob(filepath.Join(out, pattern)); len(files) != want {
			t.Errorf("%s matches %q, want %d files", pattern, files, want)
		}
	}
}

// checkEveryMAE works out each fold's MAE in results.csv from predictions.csv.
func checkEveryMAE(t *testing.T, out string) {
	t.Helper()
	const arm, fold, score = 0, 1, 4
	predictions := records(t, readFile(t, out, "predictions.csv"))
	checked := 0
	for _, row := range resultRows(t, out) {
		if row.metric != "mae" || row.fold == "all" {
			continue
		}
		column := slices.Index(predictions[0], strings.Replace(row.method, "model", "prediction", 1))
		var sum, count float64
		for _, p := range predictions {
			if p[arm] == row.arm && p[fold] == row.fold {
				sum += math.Abs(numberIn(p[column]) - numberIn(p[score]))
				count++
			}
		}
		if !(math.Abs(sum/count-row.value) < 1e-5) {
			t.Errorf("%v, but predictions.csv gives %g", row, sum/count)
		}
		if strings.HasPrefix(row.arm, "=") {
			t.Errorf("the arm %s is a formula", row.arm)
		}
		checked++
	}
	if checked != 4*9*5 {
		t.Errorf("there are %d figures, want one for each of 4 arms, 9 methods and 5 folds", checked)
	}
}

// checkRecord checks run.json, whose best arm must have all the labels and then the least validation error.
func checkRecord(t *testing.T, out string) {
	t.Helper()
	best := resultRow{value: math.Inf(1)}
	for _, row := range resultRows(t, out) {
		isValidation := row.method == "model" && row.fold == "all" && row.metric == "validation_mae"
		if isValidation && strings.HasSuffix(row.arm, "/1") && row.value < best.value {
			best = row
		}
	}
	var run struct {
		Best   string
		Inputs map[string]string
		Ranks  []struct{ Tokens int }
	}
	if err := json.Unmarshal([]byte(readFile(t, out, "run.json")), &run); err != nil {
		t.Fatal(err)
	}
	if run.Best != strings.TrimPrefix(best.arm, "'") || len(run.Inputs["log.csv"]) != 64 || run.Ranks[0].Tokens == 0 {
		t.Errorf("run.json has %+v, and the best arm is %s", run, best.arm)
	}
}

func TestShuffledScoresTeachNothing(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	call(t, 0, "simulate", "--students", "200", "--exercises", "40", "--out", dir)
	file := writeFile(t, tinyLogs, dir, "tiny.yaml")
	stdout, _ := call(t, 0, "run", file, "--out", filepath.Join(dir, "true"))
	contains(t, stdout, "\nUse the model")

	rows := records(t, readFile(t, dir, "scores.csv"))[1:]
	shuffled := "student,score\n"
	for i, j := range rand.New(rand.NewPCG(1, 2)).Perm(len(rows)) {
		shuffled += rows[i][0] + "," + rows[j][2] + "\n"
	}
	writeFile(t, shuffled, dir, "scores.csv")
	stdout, _ = call(t, 0, "run", file, "--out", filepath.Join(dir, "shuffled"))
	contains(t, stdout, "It learned nothing")
}

func TestBadInputNamesItsPlaceAndWritesNothing(t *testing.T) {
	t.Parallel()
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
	level := writeFile(t, tinyLogs+"interval:\n  level: 90\n", dir, "level.yaml")
	_, stderr := call(t, 1, "run", level, "--out", out)
	contains(t, stderr, "level.yaml:11", "interval.level")
	_, stderr = call(t, 1, "run", file, "--out", out, "--device", "cuda:99")
	contains(t, stderr, "cuda:99")
	_, stderr = call(t, 2, "run", file, "--out", out, "--jobs", "0")
	contains(t, stderr, "--jobs must be at least 1")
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

	t.Chdir(dir) // the working directory, the title and how often it saves don't make it another run
	_, stderr = call(t, 0, "run", "tiny.yaml", "--out", "out", "--set", "checkpoint.every=3", "--set", "title=<Maths>")
	contains(t, readFile(t, out, "report.html"), "<h1>&lt;Maths&gt;</h1>")
	if strings.Contains(stderr, "done after") {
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
	t.Parallel()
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

// The benchmarks' experiments are read and checked here; `make results` trains them.
func TestPublicDataIsUnderstood(t *testing.T) {
	t.Parallel()
	data := absolute(t, sharedFolder+"/data")
	if missing(data) {
		t.Skip("there is no ../shared")
	}
	dir := t.TempDir()
	succeed(t, os.Symlink(data, filepath.Join(dir, "data")))
	succeed(t, os.CopyFS(filepath.Join(dir, "experiments"), os.DirFS(root+"/benchmarks/experiments")))
	for name, want := range map[string]string{
		"cloze": "exp_time gives away correctness",
		"ednet": "971 scores of 39 students",
		"oulad": "kind, days_late",
	} {
		stdout, _ := call(t, 0, "inspect", filepath.Join(dir, "experiments", name+".yaml"))
		contains(t, stdout, want)
	}
}

func TestTimesWithAndWithoutAZoneAreRefused(t *testing.T) {
	t.Parallel()
	dir, file := logsExperiment(t, "")
	call(t, 0, "inspect", file)
	writeFile(t, strings.ReplaceAll(readFile(t, dir, "scores.csv"), "Z,", ","), dir, "scores.csv")
	_, stderr := call(t, 1, "inspect", file)
	contains(t, stderr, "only one of the log's time and the tests' taken_at has a time zone", "set data.time_zone")
	call(t, 0, "inspect", file, "--set", "data.time_zone=UTC")
}

func TestARunRemovesAQuestion(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	from, err := filepath.Abs(savedScorer)
	succeed(t, err)
	file := writeFile(t, fmt.Sprintf("kind: sciedbert\nfrom: %q\nremove: [glass]\n", from), dir, "e.yaml")
	out, _ := call(t, 0, "run", file, "--out", filepath.Join(dir, "out"))
	contains(t, out, "The questions were removed")

	answers := writeFile(t, "item,text\nspoon,heat moves\nglass,heat moves\n", dir, "new.csv")
	before, _ := call(t, 0, "score", "--model", from, answers)
	after, _ := call(t, 0, "score", "--model", filepath.Join(dir, "out", "model"), answers)
	if rows := records(
		t,
		after,
	); !slices.Equal(rows[1], records(t, before)[1]) ||
		!strings.Contains(rows[2][5], "unknown item") {
		t.Errorf("before:\n%safter:\n%s", before, after)
	}
	for setting, want := range map[string]string{"remove=[cup]": `no question "cup"`, "remove=[glass, spoon]": "no question"} {
		_, errs := call(t, 1, "inspect", file, "--set", setting)
		contains(t, errs, want)
	}
}
