package plugins

import (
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
