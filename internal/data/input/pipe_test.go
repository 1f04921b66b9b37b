package input

import (
	"context"
	"iter"
	"os"
	"testing"
	"time"
)

// Each piece is written only once the answer before it has come out, so a reader that looks ahead gets stuck.
func TestRowsOfAPipeComeAsTheyArrive(t *testing.T) {
	type piece struct {
		written string
		want    Answer
	}
	for name, pieces := range map[string][]piece{
		"csv": {
			{"id,text,score\na,one,\n", Answer{ID: "a", Text: "one"}},
			{"b,\"two\nlines\",\"1,234\"\r\n", Answer{ID: "b", Text: "two\nlines"}},
		},
		"one column": {{"text\na\n", Answer{ID: "1", Text: "a"}}},
		"tabs and quotes": {
			{"id\ttext\na\t\"x, \"\"y\"\"\"\n", Answer{ID: "a", Text: `x, "y"`}},
			{"b\t\"a\" is b\n", Answer{ID: "b", Text: `"a" is b`}},
		},
		"json lines with a late key": {
			{`{"text": "one"}` + "\n", Answer{ID: "1", Text: "one"}},
			{`{"text": "two", "item": "q", "id": "b"}` + "\n", Answer{ID: "b", Item: "q", Text: "two"}},
		},
	} {
		t.Run(name, func(t *testing.T) {
			r, w, err := os.Pipe()
			must(0, err)
			defer r.Close()
			defer w.Close()
			defer func(stdin *os.File) { os.Stdin = stdin }(os.Stdin)
			os.Stdin = r
			stuck := time.AfterFunc(30*time.Second, func() { _ = w.Close() })
			next, stop := iter.Pull2(StreamAnswers(context.Background(), Data{}, []string{"-"}, Kept{}))
			defer stop()
			for _, p := range pieces {
				must(w.WriteString(p.written))
				got, err, _ := next()
				equal(t, p.want, must(got, err))
			}
			if !stuck.Stop() {
				t.Error("a row came only when the pipe was closed")
			}
		})
	}
}
