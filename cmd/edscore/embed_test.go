package main

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/edscore-go/edscore/dpa"
	"github.com/edscore-go/edscore/internal/ml/mltest"
	"github.com/edscore-go/edscore/sciedbert"
)

// embedded runs embed, and returns the first cell and the vector of each row.
func embedded(t *testing.T, first string, args ...string) (whose []string, vectors [][]float32) {
	t.Helper()
	stdout, _ := call(t, 0, append([]string{"embed", "--model"}, args...)...)
	rows := records(t, stdout)
	if last := len(rows[0]) - 1; rows[0][0] != first || rows[0][1] != "e0" || rows[0][last] != fmt.Sprint("e", last-1) {
		t.Fatalf("the header is %q", rows[0])
	}
	for _, row := range rows[1:] {
		whose = append(whose, row[0])
		var vector []float32
		for _, cell := range row[1:] {
			vector = append(vector, float32(numberIn(cell)))
		}
		vectors = append(vectors, vector)
	}
	return whose, vectors
}

func TestEmbedHistories(t *testing.T) {
	t.Parallel()
	dir, file := logsExperiment(t, "")
	log := writeFile(t, strings.Replace(readFile(t, dir, "log.csv"), "exercise", "thing", 1), dir, "log.csv")
	out := filepath.Join(dir, "out")
	call(t, 0, "run", file, "--out", out, "--set", "data.columns.exercise=thing")

	// The encoder reads the log by the run's settings.
	students, vectors := embedded(t, "student", filepath.Join(out, "pretrained"), log)
	if len(students) < 20 || slices.Equal(vectors[0], vectors[1]) {
		t.Fatalf("got %v", vectors)
	}
	_, fromModel := embedded(t, "student", filepath.Join(out, "model"), log)
	mltest.Near(t, "the model's encoder", slices.Concat(fromModel...), slices.Concat(vectors...))

	embedder, err := dpa.OpenEmbedder(filepath.Join(out, "pretrained"))
	if err != nil {
		t.Fatal(err)
	}
	defer embedder.Close()
	rows := []dpa.Interaction{{Exercise: "q1", Correct: new(1.0)}, {Exercise: "q2", Correct: new(0.0)}}
	got, err := embedder.Embed(t.Context(), []dpa.History{{}, {Interactions: rows}})
	if err != nil {
		t.Fatal(err)
	}
	short := writeFile(t, "student,thing,correct\n=a,q1,1\n=a,q2,0\n", dir, "short.csv")
	students, vectors = embedded(t, "student", filepath.Join(out, "pretrained"), short)
	mltest.Near(t, "from Go", got[1], vectors[0])
	if students[0] != "'=a" {
		t.Errorf("the student is %q", students[0])
	}
}

func TestEmbedAnswers(t *testing.T) {
	t.Parallel()
	dir, file := answersExperiment(t)
	out := filepath.Join(dir, "out")
	call(t, 0, "run", file, "--out", out, "--set", "split.folds=2") // of which only the first's encoder is saved
	answers := writeFile(t, "id,text\na,heat moves\nb,<p>heat moves</p>\nc,the ice melts\nd,\n", dir, "new.csv")
	for _, source := range []string{filepath.Join(out, "model"), filepath.Join(out, "pretrained")} {
		ids, vectors := embedded(t, "id", source, answers)
		mltest.Near(t, "with markup", vectors[1], vectors[0])
		if !slices.Equal(ids, []string{"a", "b", "c", "d"}) || slices.Equal(vectors[0], vectors[2]) {
			t.Errorf("%s: got %v for %q", source, vectors, ids)
		}
		embedder, err := sciedbert.OpenEmbedder(t.Context(), source)
		if err != nil {
			t.Fatal(err)
		}
		defer embedder.Close()
		got, err := embedder.Embed(t.Context(), []sciedbert.Answer{{Text: "the ice melts"}})
		if err != nil {
			t.Fatal(err)
		}
		mltest.Near(t, "from Go", got[0], vectors[2])
	}
}
