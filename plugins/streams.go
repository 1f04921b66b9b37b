package plugins

import (
	"bytes"
	"io"
	"strings"
	"sync"
)

const (
	tailBytes = 4096
	tailLines = 30
)

// tail keeps the end of what is written to it. It is safe for concurrent use.
type tail struct {
	mu   sync.Mutex
	data []byte
}

func (t *tail) Write(p []byte) (int, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.data = append(t.data, last(p, tailBytes)...)
	t.data = last(t.data, tailBytes)
	return len(p), nil
}

func (t *tail) String() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	lines := strings.Split(strings.TrimSpace(strings.ToValidUTF8(string(t.data), "")), "\n")
	return strings.Join(last(lines, tailLines), "\n")
}

func last[T any](xs []T, n int) []T { return xs[max(0, len(xs)-n):] }

// maxLine is far longer than any handshake.
const maxLine = 4096

// firstLine sends a stream's first line one way and the rest another.
type firstLine struct {
	line []byte
	sent bool
	to   *io.PipeWriter
	rest io.Writer
}

func (w *firstLine) Write(p []byte) (int, error) {
	if w.sent {
		return w.rest.Write(p)
	}
	start, rest, ended := bytes.Cut(p, []byte("\n"))
	w.line = append(w.line, start...)
	if !ended && len(w.line) <= maxLine {
		return len(p), nil
	}
	w.sent = true
	w.line = append(w.line, '\n')
	if _, err := w.to.Write(w.line); err != nil {
		return 0, err
	}
	_, err := w.rest.Write(rest)
	return len(p), err
}
