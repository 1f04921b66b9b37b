package input

import (
	"bytes"
	"compress/gzip"
	"context"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/edscore-go/edscore/dpa"
	"github.com/edscore-go/edscore/internal/data/history"
	"github.com/edscore-go/edscore/internal/data/settings"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func equal(t *testing.T, want, got any) {
	t.Helper()
	if d := cmp.Diff(want, got); d != "" {
		t.Errorf("(-want +got)\n%s", d)
	}
}

func refused(t *testing.T, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("got %v, want an error with %q", err, want)
	}
}

// write saves a file in a new folder, and gives its path as a list.
func write(t testing.TB, name, content string) []string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	must(0, os.WriteFile(path, []byte(content), 0o600))
	return []string{path}
}

func gzipped(content string) string {
	var b bytes.Buffer
	w := gzip.NewWriter(&b)
	must(w.Write([]byte(content)))
	must(0, w.Close())
	return b.String()
}

func data(yaml string) (d Data) {
	must(0, must(settings.Parse("e.yaml", []byte(yaml), nil)).Decode(&d))
	return d
}

// histories reads a log whole, with its students in order of name.
func histories(d Data) (all []history.History, s Summary, err error) {
	log, s, err := ReadLog(context.Background(), d, slog.New(slog.DiscardHandler), dpa.OpenLog)
	if err != nil {
		return nil, s, err
	}
	for _, student := range slices.Sorted(slices.Values(log.Students())) {
		all = append(all, log.History(student))
	}
	return all, s, nil
}

func drops(s Summary) map[string]int {
	counts := map[string]int{}
	for _, d := range s.Drops {
		counts[d.Reason] = d.Rows
	}
	return counts
}

func warned(t *testing.T, s Summary, want string) {
	t.Helper()
	if !strings.Contains(fmt.Sprint(s.Warnings), want) {
		t.Errorf("no warning has %q: %q", want, s.Warnings)
	}
}

// inFolder saves pairs of a name and its content, and gives settings whose paths start there.
func inFolder(t *testing.T, yaml string, files ...string) Data {
	t.Helper()
	dir := t.TempDir()
	for i := 0; i < len(files); i += 2 {
		must(0, os.WriteFile(filepath.Join(dir, files[i]), []byte(files[i+1]), 0o600))
	}
	return data(yaml).Resolve(dir)
}

// scoresOf reads d.Scores as numbers, without the students' features.
func scoresOf(d Data) ([]history.Score, Summary, error) {
	return readScores(context.Background(), d, (*boundTable).number)
}

// withStdin gives standard input some content until the test ends.
func withStdin(t *testing.T, content string) {
	t.Helper()
	original := os.Stdin
	file := must(os.Open(write(t, "stdin", content)[0]))
	os.Stdin = file
	t.Cleanup(func() {
		os.Stdin = original
		must(0, file.Close())
	})
}
