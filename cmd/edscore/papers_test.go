package main

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/edscore-go/edscore/internal/demo"
)

// armsOfTables runs one paper's tables on a folder of data, with some settings changed. It returns how many arms each
// table had, in the tables' order.
func armsOfTables(t *testing.T, paper, data string, settings ...string) []int {
	t.Helper()
	r := newReader(t, fmt.Sprintf("#!/bin/sh\nexec '%s' \"$@\"\n", os.Args[0]))
	out := t.TempDir()
	flags := "--set '" + strings.Join(settings, "' --set '") + "'"
	r.run(t, fmt.Sprintf("PATH=~/.local/bin:$PATH examples/papers/run.sh %s '%s' '%s' %s", paper, data, out, flags))

	tables, err := filepath.Glob(filepath.Join(out, paper+"-table?", "results.csv"))
	succeed(t, err)
	var counts []int
	for _, table := range tables {
		arms := map[string]bool{}
		for _, row := range records(t, readFile(t, table))[1:] {
			arms[row[0]] = true
		}
		counts = append(counts, len(arms))
	}
	return counts
}

func TestTheDPAPapersTablesRun(t *testing.T) {
	t.Parallel()
	data, _ := logsExperiment(t, "")
	arms := armsOfTables(t, "dpa", data,
		"model.window=16",
		"model.embedding=8",
		"model.hidden=8",
		"model.layers=1",
		"model.heads=1",
		"model.feed_forward=8",
		"model.head_width=4",
		"model.random_features=4",
		"model.generator.layers=1",
		"pretrain.0.batch=4",
		"pretrain.0.steps=1",
		"finetune.steps=2",
	)
	if want := []int{15, 16, 12, 5}; !slices.Equal(arms, want) {
		t.Errorf("Tables 4 to 7 have %v arms, want %v", arms, want)
	}
}

func TestTheSciEdBERTPapersTablesRun(t *testing.T) {
	t.Parallel()
	data := t.TempDir()
	succeed(t, os.CopyFS(data, demo.Files))
	succeed(t, os.Rename(filepath.Join(data, "answers.csv"), filepath.Join(data, "scored.csv")))
	succeed(t, os.Mkdir(filepath.Join(data, "prose"), 0o700))
	writeFile(t, "Heat moves from hot to cold.", data, "prose", "heat.txt")

	// Setting the base ends Table 2's comparison of two bases.
	base := "base=" + absolute(t, root+"/sciedbert/testdata/tiny")
	arms := armsOfTables(t, "sciedbert", data, base, "pretrain.0.steps=1", "finetune.steps=2")
	if want := []int{2, 3}; !slices.Equal(arms, want) {
		t.Errorf("Tables 1 and 2 have %v arms, want %v", arms, want)
	}
}
