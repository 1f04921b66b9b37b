package table

import (
	"context"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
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

// rowsOf gives the header and then the rows.
func rowsOf(f *File, o Options) ([][]string, error) {
	r, err := f.Table(o)
	if err != nil {
		return nil, err
	}
	defer r.Close()
	rows := [][]string{r.Header}
	for r.Next() {
		cells := make([]string, len(r.Header))
		for i := range cells {
			cells[i] = r.Text(i)
		}
		rows = append(rows, cells)
	}
	return rows, r.Err()
}

func parse(content string, o Options) ([][]string, error) {
	return rowsOf(NewFile(context.Background(), "t.csv", strings.NewReader(content)), o)
}

func long(n int) string { return strings.Repeat("x", n+1) }

func fuzzFormat(f *testing.F, name string, seeds ...string) {
	f.Helper()
	for _, seed := range seeds {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, content string) {
		rows, err := rowsOf(NewFile(context.Background(), name, strings.NewReader(content)), idText)
		if err != nil && !strings.HasPrefix(err.Error(), name) {
			t.Errorf("the error doesn't name the file: %v", err)
		}
		mayBeBinary := strings.HasPrefix(content, "P") // as Parquet and a workbook begin
		lines := strings.Count(content, "\n") + strings.Count(content, "\r") + 1
		if !mayBeBinary && len(rows) > 1+lines {
			t.Errorf("%d rows from fewer lines", len(rows))
		}
	})
}

var idText = Options{Need: [][]string{{"id"}, {"text"}}}
