package main

import (
	"fmt"
	"math"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/edscore-go/edscore/dpa"
	"github.com/edscore-go/edscore/internal/simulate"
)

func TestPredict(t *testing.T) {
	t.Parallel()
	dir, file := logsExperiment(t, "")
	original := readFile(t, dir, "log.csv")
	log := writeFile(t, strings.Replace(original, "elapsed_time", "secs", 1), dir, "log.csv")
	model := filepath.Join(dir, "out", "model")
	call(t, 0, "run", file, "--out", filepath.Dir(model), "--set", "data.columns.elapsed_time=secs")

	// A new process, reading the file with the model's own mapping, agrees with the SDK on the students themselves.
	output, err := process("predict", "--model", model, "--log", log).Output()
	if err != nil {
		t.Fatal(err)
	}
	predictor, err := dpa.Open(model)
	if err != nil {
		t.Fatal(err)
	}
	defer predictor.Close()
	rows := records(t, string(output))
	if len(rows) != 61 || strings.Join(rows[0], ",") != "student,taken_at,prediction,low,high,interactions,note" {
		t.Fatalf("%d rows under %v", len(rows), rows[0])
	}
	for i, row := range rows[1:] {
		h, _ := simulate.New(3, 40).Student(i)
		want, err := predictor.Predict(t.Context(), []dpa.History{h})
		if err != nil {
			t.Fatal(err)
		}
		got, _ := strconv.ParseFloat(row[2], 64)
		if row[0] != h.Student || math.Abs(got-want[0].Value) > 1e-3 || row[5] != fmt.Sprint(want[0].Interactions) {
			t.Errorf("got %v, want %+v", row, want[0])
		}
	}

	renamed := writeFile(t, original, dir, "other.csv")
	_, stderr := call(t, 1, "predict", "--model", model, "--log", renamed)
	contains(t, stderr, "other.csv", "secs")
	const set = "data.columns.elapsed_time=elapsed_time"
	stdout, _ := call(t, 0, "predict", "--model", model, "--log", renamed, "--set", set)
	if stdout != string(output) {
		t.Error("another name for a column changed the predictions")
	}

	at := writeFile(t, "student,taken_at\ns2,2040-01-01\n=new,2040-01-01\ns2,2001-01-01\n", dir, "at.csv")
	stdout, _ = call(t, 0, "predict", "--model", model, "--log", log, "--at", at)
	rows = records(t, stdout)
	if len(rows) != 4 || rows[1][5] == "0" || rows[2][0] != "'=new" || rows[2][2] != rows[3][2] {
		t.Fatalf("got %v", rows)
	}
	contains(t, rows[2][6], "not in the log")
	contains(t, rows[3][6], "no history")

	_, stderr = call(t, 1, "predict", "--model", dir, "--log", log)
	contains(t, stderr, "not a model")
}
