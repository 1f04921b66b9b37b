package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/edscore-go/edscore/internal/released"
)

func flagsOf(prefix string, commands []*cobra.Command) (lines []string) {
	for _, cmd := range commands {
		name := prefix + cmd.Name()
		lines = append(lines, name)
		cmd.Flags().VisitAll(func(f *pflag.Flag) {
			lines = append(lines, fmt.Sprintf("%s --%s %s", name, f.Name, f.Value.Type()))
		})
		lines = append(lines, flagsOf(name+" ", cmd.Commands())...)
	}
	return lines
}

func TestReleasedFlagsRemain(t *testing.T) {
	released.Check(t, "testdata/released-flags.txt", flagsOf("", commands()))
}

// columnsOf lists a table's columns with their places, since scripts count on those too.
func columnsOf(t *testing.T, name, table string) (lines []string) {
	for i, column := range records(t, table)[0] {
		lines = append(lines, fmt.Sprintf("%s column %d %s", name, i+1, column))
	}
	return lines
}

// fieldsOf lists the dotted path of every field in some JSON values.
func fieldsOf(t *testing.T, name, text string) (lines []string) {
	var walk func(path string, value any)
	walk = func(path string, value any) {
		switch value := value.(type) {
		case []any:
			for _, element := range value {
				walk(path, element)
			}
		case map[string]any:
			for key, field := range value {
				if !strings.Contains(key, "/") { // a file's path
					lines = append(lines, path+"."+key)
					walk(path+"."+key, field)
				}
			}
		}
	}
	decoder := json.NewDecoder(strings.NewReader(text))
	for {
		var value any
		err := decoder.Decode(&value)
		if errors.Is(err, io.EOF) {
			return lines
		}
		if err != nil {
			t.Fatalf("%s: %v", name, err)
		}
		walk(name+" ", value)
	}
}

// confusionCell matches the metrics whose presence depends on what a model predicts.
var confusionCell = regexp.MustCompile(`^confusion\.\d\.\d$`)

func TestReleasedOutputsRemain(t *testing.T) {
	stdout := func(args ...string) string {
		out, _ := call(t, 0, args...)
		return out
	}
	var lines []string
	run := func(kind, dir, file string) (model string) {
		out := filepath.Join(dir, "out")
		stdout("run", file, "--out", out)
		for _, name := range []string{"results.csv", "predictions.csv"} {
			lines = append(lines, columnsOf(t, kind+" "+name, readFile(t, out, name))...)
		}
		for _, row := range records(t, readFile(t, out, "results.csv"))[1:] {
			metric := confusionCell.ReplaceAllString(row[4], "confusion.HUMAN.MODEL")
			lines = append(lines, fmt.Sprintf("%s results.csv has %s %s", kind, row[1], metric))
		}
		for _, name := range []string{"run.json", "metrics.jsonl"} {
			lines = append(lines, fieldsOf(t, kind+" "+name, readFile(t, out, name))...)
		}
		lines = append(lines, fieldsOf(t, kind+" inspect", stdout("inspect", file, "--json"))...)
		return filepath.Join(out, "model")
	}
	dir, file := logsExperiment(t, "")
	predictions := stdout("predict", "--model", run("dpa", dir, file), "--log", filepath.Join(dir, "log.csv"))
	dir, file = answersExperiment(t)
	scores := stdout("score", "--model", run("sciedbert", dir, file), root+"/internal/demo/unscored.csv")
	rated := writeFile(t, "m,h,h2,g\n1,1,2,a\n3,4,3,b\n6,5,6,a\n2,2,2,b\n", dir, "rated.csv")
	agreement := stdout("evaluate", rated, "--system", "m", "--human", "h,h2", "--group", "g", "--json")

	lines = append(lines, columnsOf(t, "predict", predictions)...)
	lines = append(lines, columnsOf(t, "score", scores)...)
	lines = append(lines, fieldsOf(t, "evaluate", agreement)...)
	timings := stdout(strings.Fields("bench dpa --batch 1 --steps 1 --passes 1 --window 32 --layers 1")...)
	lines = append(lines, fieldsOf(t, "bench", timings)...)
	released.Check(t, "testdata/released-outputs.txt", lines)
}
