package main

import (
	"encoding/json"
	"fmt"
	"math"
	"math/rand/v2"
	"path/filepath"
	"strings"
	"testing"
)

const figures = "testdata/figures"

// figuresOf returns the top-level numbers of evaluate's JSON, rounded to three decimals, and its warnings.
func figuresOf(t *testing.T, file string, args ...string) (map[string]float64, string) {
	t.Helper()
	out, warnings := call(t, 0, append([]string{"evaluate", file, "--json"}, args...)...)
	var all map[string]any
	if err := json.Unmarshal([]byte(out), &all); err != nil {
		t.Fatal(err)
	}
	numbers := map[string]float64{}
	for key, value := range all {
		if x, ok := value.(float64); ok {
			numbers[key] = math.Round(x*1000) / 1000
		}
	}
	return numbers, warnings
}

func TestTotalsAreNoAnswers(t *testing.T) {
	t.Parallel()
	clean := readFile(t, figures, "random.csv")
	header, body, _ := strings.Cut(clean, "\n")
	withoutIDs := ""
	for line := range strings.Lines(clean) {
		_, scores, _ := strings.Cut(line, ",")
		withoutIDs += scores
	}
	for name, text := range map[string]string{
		"total":           clean + "Total,502,492\n",
		"sum":             clean + "Sum,502,492\n",
		"average":         clean + "Average,2.51,2.46\n",
		"unlabelled":      clean + ",502,492\n",
		"both unlabelled": clean + ",502,492\n,2.51,2.46\n",
		"in German":       clean + "Summe,502,492\n",
		"no ids":          withoutIDs + "502,492\n",
		"joined files":    clean + "Total,502,492\n" + header + "\n" + body + "Total,502,492\n",
	} {
		file := writeFile(t, text, t.TempDir(), "s.csv")
		got, warnings := figuresOf(t, file, "--system", "machine", "--human", "human")
		if got["qwk"] != -0.027 || int(got["n"])%200 != 0 || !strings.Contains(warnings, "a row of totals") {
			t.Errorf("%s: QWK %v on %v rows, with the warnings %q", name, got["qwk"], got["n"], warnings)
		}
	}
	// A group may be called Average.
	file := writeFile(t, "band,h,m\n"+strings.Repeat("High,3,3\nAverage,2,1\n", 6), t.TempDir(), "s.csv")
	if got, _ := figuresOf(t, file, "--system", "m", "--human", "h"); got["n"] != 12 {
		t.Errorf("%v of 12 rows were kept", got["n"])
	}
}

func TestOneHalfPointLeavesTheStep(t *testing.T) {
	t.Parallel()
	file := filepath.Join(figures, "one-half-point.csv")
	got, _ := figuresOf(t, file, "--system", "m", "--human", "h")
	if got["exact"] != 0.9 || got["kappa"] != 0.866 || got["step"] != 1 {
		t.Errorf("got %v", got)
	}
	got, _ = figuresOf(t, file, "--system", "m", "--human", "h", "--step", "0.5")
	if got["exact"] != 0.58 || got["step"] != 0.5 {
		t.Errorf("with --step 0.5, got %v", got)
	}
	call(t, 2, "evaluate", file, "--system", "m", "--human", "h", "--step", "0")
}

func TestARatersCodeIsRefused(t *testing.T) {
	t.Parallel()
	args := []string{"evaluate", filepath.Join(figures, "rater-99.csv"), "--system", "m", "--human", "h"}
	for _, more := range [][]string{nil, {"--scale", "1:4"}} {
		_, errs := call(t, 1, append(args, more...)...)
		contains(t, errs, "rater-99.csv:", `h "99"`, "data.missing")
	}
	got, _ := figuresOf(t, args[1], append(args[2:], "--scale", "1:4", "--set", "data.missing=99")...)
	if got["qwk"] != 0.905 {
		t.Errorf("without the 99, QWK is %v", got["qwk"])
	}
}

func TestLabelsMatchInAnyCase(t *testing.T) {
	t.Parallel()
	got, _ := figuresOf(t, filepath.Join(figures, "label-case.csv"), "--system", "m", "--human", "h")
	if got["accuracy"] != 0.833 {
		t.Errorf("accuracy is %v", got["accuracy"])
	}
	file := writeFile(t, "h,m,school\n1,1,north\n2,2,NORTH\n1,2,south\n", t.TempDir(), "s.csv")
	evaluated(t, map[string]any{"groups.north.n": 2.0}, file, "--system", "m", "--human", "h", "--group", "school")
}

func TestItemsAreNotPooledInSilence(t *testing.T) {
	t.Parallel()
	text := "item,sex,school,h,h2,m\n"
	rng := rand.New(rand.NewPCG(1, 2))
	for i := range 300 {
		mean := i%3*2 + 1 // which the machine guesses for every answer to the item
		human := mean + rng.IntN(3) - 1
		text += fmt.Sprintf("q%d,%c,s%d,%d,%d,%d\n", i%3, "fm"[i%2], i%5, human, human+i%10/9, mean)
	}
	file := writeFile(t, text, t.TempDir(), "s.csv")
	columns := []string{"--system", "m", "--human", "h,h2"}
	got, warnings := figuresOf(t, file, columns...)
	if got["qwk"] != 0 || !strings.Contains(warnings, `--item "" pools them`) {
		t.Errorf("QWK is %v with the warnings %q", got["qwk"], warnings)
	}
	if pooled, _ := figuresOf(t, file, append(columns, "--item", "")...); pooled["qwk"] < 0.8 {
		t.Errorf("pooled, QWK is %v", pooled["qwk"])
	}
	evaluated(t, map[string]any{
		"qwk":                     0.0,
		"n":                       300.0,
		"human_exact":             0.9,
		"items.q1.qwk":            0.0,
		"items.q1.qwk_high":       0.0,
		"items.q1.n":              100.0,
		"items.q2.system_mean":    5.0,
		"items.q2.system_sd":      0.0,
		"groups.sex=f.n":          150.0,
		"groups.school=s4.n":      60.0,
		"items.q0.groups.sex=m.n": 50.0,
	}, file, append(columns, "--item", "item", "--group", "sex,school")...)
	out, _ := call(t, 0, append([]string{"evaluate", file, "--item", "item"}, columns...)...)
	contains(t, out, `"q2"`, "Means over the 3 items", "MISSES the bar", "macro_f1", "human_kappa")
}

// trainOn returns an experiment on a table of answers and a tiny BERT.
func trainOn(t *testing.T, table, more string) (file, out string) {
	t.Helper()
	base, err := filepath.Abs("../../sciedbert/testdata/tiny")
	if err != nil {
		t.Fatal(err)
	}
	dir := t.TempDir()
	writeFile(t, table, dir, "a.csv")
	experiment := "kind: sciedbert\nbase: " + base + "\ndata: {train: a.csv}\nfinetune: {steps: 8}\n" + more
	return writeFile(t, experiment, dir, "e.yaml"), filepath.Join(dir, "out")
}

// resultsOf returns a run's overall figures, by arm, method and metric.
func resultsOf(t *testing.T, out string) map[string]float64 {
	t.Helper()
	results := map[string]float64{}
	for _, row := range resultRows(t, out) {
		if row.item == "all" && row.fold == "all" {
			results[row.arm+" "+row.method+" "+row.metric] = row.value
		}
	}
	return results
}

func TestACodeAmongTrainingScoresIsRefused(t *testing.T) {
	t.Parallel()
	file, out := trainOn(t, readFile(t, figures, "train-99.csv"), "")
	_, errs := call(t, 1, "run", file, "--out", out)
	contains(t, errs, `a.csv:2: score "99"`, "data.missing", "data.scale")
	_, errs = call(t, 1, "run", file, "--out", out, "--set", "data.scale=[0,2]")
	contains(t, errs, "off the scale of 0 to 2")
	stdout, _ := call(t, 0, "run", file, "--out", out, "--set", "data.missing=99")
	contains(t, stdout, "don't rely on it yet")
	if resultsOf(t, out)["main model qwk"] > 0.4 {
		t.Errorf("random scores were predicted:\n%s", stdout)
	}

	dir, logs := logsExperiment(t, "")
	writeFile(t, readFile(t, dir, "scores.csv")+"s1,2030-01-01T00:00:00Z,9999\n", dir, "scores.csv")
	_, errs = call(t, 1, "inspect", logs)
	contains(t, errs, `scores.csv:62: score "9999"`, "data.missing", "data.scale")
	stdout, _ = call(t, 0, "inspect", logs, "--set", "data.missing=9999", "--set", "data.scale=[0,990]")
	contains(t, stdout, "60 used, 1 dropped")
}

// rubric writes answers that earn a point for each of "heat" and "metal", by 40 students to two items.
func rubric() string {
	table := "id,item,student,text,score\n"
	for i := range 240 {
		score := i % 3
		ideas := []string{"cold", "heat", "heat metal"}[score]
		table += fmt.Sprintf("%d,q%d,s%d,%s the soup %d,%d\n", i, i%2, i%40, ideas, i, score)
	}
	return table
}

func TestALastFitIsReportedAsUntested(t *testing.T) {
	t.Parallel()
	file, out := trainOn(t, rubric(), "split: {test: 0}\n")
	stdout, _ := call(t, 0, "run", file, "--out", out)
	contains(t, stdout, "untested")
	results := resultsOf(t, out)
	if _, has := results["main model qwk"]; has || results["main model validation_qwk"] < 0.5 {
		t.Errorf("got %v", results)
	}
	contains(t, readFile(t, out, "report.html"), "untested", "and 0 test")
	stdout, _ = call(t, 0, "score", "--model", filepath.Join(out, "model"), filepath.Join(out, "..", "a.csv"))
	contains(t, stdout, "\n239,q1,2,")
}

func TestRepeatsAverageSeedsOnTheSameSplits(t *testing.T) {
	t.Parallel()
	dir, logs := logsExperiment(t, "")
	answers, _ := trainOn(t, rubric(), "")
	for _, c := range []struct {
		file, metric, format string
		// fixed is a baseline's figure that nothing random changes, which shows that the splits are the same.
		fixed, varying string
	}{
		{logs, "mae", "%.2f", "main linear mae", "main model mae"},
		{answers, "qwk", "%.3f", "main majority accuracy", "main model confidence"},
	} {
		once := filepath.Join(dir, c.metric+"1")
		thrice := filepath.Join(dir, c.metric+"3")
		call(t, 0, "run", c.file, "--out", once)
		stdout, _ := call(t, 0, "run", c.file, "--out", thrice, "--set", "repeats=3")
		one := resultsOf(t, once)
		three := resultsOf(t, thrice)
		sameSplits := one[c.fixed] != 0 && one[c.fixed] == three[c.fixed] && three[c.fixed+"_sd"] == 0
		if !sameSplits || three[c.varying] == one[c.varying] {
			t.Errorf("one repeat has %v, and three have %v", one, three)
		}
		contains(t, stdout, "means over 3 repeats", fmt.Sprintf(c.format, three["main network "+c.metric]))
		for _, name := range []string{"predictions.csv", "model/manifest.json"} {
			if readFile(t, once, name) != readFile(t, thrice, name) {
				t.Errorf("%s is not the first repeat's", name)
			}
		}
	}
}

func TestArmsWithOtherTestsAreNoRivals(t *testing.T) {
	t.Parallel()
	dir, _ := logsExperiment(t, "")
	easier := "student,taken_at,score\n"
	for _, row := range records(t, readFile(t, dir, "scores.csv"))[1:] {
		easier += fmt.Sprintf("%s,%s,%g\n", row[0], row[1], numberIn(row[2])/100)
	}
	writeFile(t, easier, dir, "easier.csv")
	for compared, want := range map[string]struct{ best, warning string }{
		"data.scores: [scores.csv, easier.csv]": {"scores.csv", "other outcomes or another test set"},
		"seed: [1, 2, 3]":                       {"1", "repeats gives the mean"},
	} {
		out := filepath.Join(t.TempDir(), "out")
		file := writeFile(t, tinyLogs+"compare:\n  "+compared+"\n", dir, "c.yaml")
		_, stderr := call(t, 0, "run", file, "--out", out)
		contains(t, stderr, want.warning)
		contains(t, readFile(t, out, "run.json"), `"best": "`+want.best+`"`)
		if differences := readFile(t, out, "differences.csv"); strings.Contains(differences, ",arm ") {
			t.Errorf("%s: the arms were compared:\n%s", compared, differences)
		}
	}
}

func TestWhatAKindDoesNotUseIsNamed(t *testing.T) {
	t.Parallel()
	dir, logs := logsExperiment(t, "")
	var log strings.Builder
	for i, row := range records(t, readFile(t, dir, "log.csv")) {
		fmt.Fprintf(&log, "%s,own-%d\n", strings.Join(row, ","), i)
	}
	writeFile(t, log.String(), dir, "log.csv")
	stdout, _ := call(t, 0, "inspect", logs,
		"--set", "data.columns.group=school",
		"--set", "data.features.own-0=categorical",
		"--set", "data.columns.text=essay")
	contains(t, stdout,
		"data.columns.text is not used by kind dpa",
		`no column "school", so the results are not`,
		"the feature own-0 is not used")

	answers, _ := trainOn(t, rubric(), "")
	stdout, _ = call(t, 0, "inspect", answers,
		"--set", "data.columns.fold=id",
		"--set", "data.scales.q9=[0,2]")
	contains(t, stdout,
		"data.columns.fold is not used by kind sciedbert",
		`data.scales names: "q9"`)
}
