package main

import (
	"encoding/json"
	"fmt"
	"math"
	"path/filepath"
	"strings"
	"testing"
)

// evaluated checks figures of evaluate's JSON, by their dotted keys. A want of nil is null.
func evaluated(t *testing.T, want map[string]any, file string, args ...string) {
	t.Helper()
	out, _ := call(t, 0, append([]string{"evaluate", file, "--json"}, args...)...)
	var all any
	if err := json.Unmarshal([]byte(out), &all); err != nil {
		t.Fatal(err)
	}
	for key, value := range want {
		got := all
		found := false
		for part := range strings.SplitSeq(key, ".") {
			object, _ := got.(map[string]any)
			got, found = object[part]
		}
		x, isNumber := got.(float64)
		if !found || isNumber != (value != nil) || (isNumber && math.Abs(x-value.(float64)) > 1e-6) {
			t.Errorf("%s is %v, want %v", key, got, value)
		}
	}
}

func TestEvaluateMatchesRSMTool(t *testing.T) {
	t.Parallel()
	const dir = "../../../shared/data/rsmtool"
	if missing(dir) {
		t.Skip("rsmtool's test data is not in ../shared")
	}
	want := map[string]any{
		"qwk":                  0.779769684191,
		"smd":                  0.023512461330,
		"degradation":          -0.053563649142,
		"prmse":                0.669688500262,
		"groups.Esperanto.dsm": -0.033158820731,
	}
	file := filepath.Join(dir, "predictions_scaled_with_subgroups.csv")
	evaluated(t, want, file, "--system", "score", "--human", "h1,h2", "--group", "L1", "--scale", "1:6")
	for name, prmse := range map[string]float64{"prmse_data.csv": 0.5409673, "prmse_data_sparse_matrix.csv": 0.538748} {
		file := filepath.Join(dir, name)
		evaluated(t, map[string]any{"prmse": prmse}, file, "--system", "system", "--human", "h1,h2,h3,h4")
	}
}

func TestEvaluateNumbers(t *testing.T) {
	t.Parallel()
	file := writeFile(t, "h;m\n1;1\n2;4\n4;2\n4;4\n3;\n", t.TempDir(), "s.csv")
	want := map[string]any{"n": 4.0, "qwk": 11.0 / 27, "exact": 0.5, "smd": 0.0, "degradation": nil, "prmse": nil}
	evaluated(t, want, file, "--system", "m", "--human", "h")
	out, errs := call(t, 0, "evaluate", file, "--system", "m", "--human", "h")
	contains(t, out, "0.4074", "MISSES the bar: at least 0.70", "human \\ system")
	contains(t, errs, "1 rows lack a score")
}

func TestEvaluateLabels(t *testing.T) {
	t.Parallel()
	file := writeFile(t, "h,m,g\nyes,yes,a\nno,yes,a\nno,no,b\nyes,yes,b\n", t.TempDir(), "s.csv")
	want := map[string]any{
		"accuracy":          0.75,
		"kappa":             0.5,
		"qwk":               nil,
		"smd":               nil,
		"groups.a.accuracy": 0.5,
		"groups.a.dsm":      nil,
	}
	evaluated(t, want, file, "--system", "m", "--human", "h", "--group", "g")
	_, errs := call(t, 1, "evaluate", file, "--system", "m", "--human", "h", "--scale", "0:1")
	contains(t, errs, "--scale is for numbers")
}

func TestEvaluateRefusesBadInput(t *testing.T) {
	t.Parallel()
	file := writeFile(t, "h,m\n1,1\n2,two\n", t.TempDir(), "s.csv")
	_, errs := call(t, 1, "evaluate", file, "--system", "m", "--human", "h")
	contains(t, errs, `s.csv:3: m "two" is not a number`)
	_, errs = call(t, 1, "evaluate", file, "--system", "machine", "--human", "h")
	contains(t, errs, `no column "machine"`)
	call(t, 2, "evaluate", file, "--system", "m")
	call(t, 2, "evaluate", file, "--system", "m", "--human", "")
	call(t, 2, "evaluate", file, "--system", "m", "--human", "h", "--scale", "6:1")
}

func TestEvaluateFitsATerminal(t *testing.T) {
	t.Parallel()
	table := "question,school,h,h2,m\n"
	for i := range 200 {
		table += fmt.Sprintf("why the spoon gets hot %d,school %d,%d,%[3]d,%d\n", i%2, i%3, 100+i%19, 100+i%7)
	}
	file := writeFile(t, table, t.TempDir(), "s.csv")
	args := []string{"evaluate", file, "--system", "m", "--human", "h,h2", "--group", "school"}
	pooled, _ := call(t, 0, args...)
	byItem, _ := call(t, 0, append(args, "--item", "question")...)
	fitsATerminal(t, pooled+byItem)
	contains(t, pooled, `human \ system`, "118", "MISSES the bar")
	contains(t, byItem, `"why the spoon gets hot 1"`, "human_qwk", "bars missed")
}

func TestEvaluateWritesTheReportOfARun(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	rows := "h,good,bad\n"
	for i := range 90 {
		rows += fmt.Sprintf("%d,%d,%d\n", i%3, i%3, i/3%3)
	}
	file := writeFile(t, rows, dir, "s.csv")
	for system, advice := range map[string]string{"good": "Use the model to score", "bad": "Don&#39;t use"} {
		call(t, 0, "evaluate", file, "--system", system, "--human", "h", "--report", filepath.Join(dir, "r.html"))
		contains(t, readFile(t, dir, "r.html"), advice)
	}
	call(t, 1, "evaluate", file, "--system", "good", "--human", "h", "--report", file)
	if readFile(t, file) != rows {
		t.Error("the report took the place of the ratings")
	}
}
