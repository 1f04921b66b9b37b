package table

import (
	"fmt"
	"io"
)

var errExpansion = fmt.Errorf("it expands past the limit of %d MiB plus %d times its size; if it is real data, unpack it or save it as CSV",
	freeExpansion>>20, maxExpansion)

func allowance(size int64) int64 { return freeExpansion + maxExpansion*size }

// budget compares the bytes taken from one file with the bytes unpacked from them.
type budget struct{ in, out int64 }

// counted earns a budget.
type counted struct {
	io.Reader
	*budget
}

func (c counted) Read(p []byte) (int, error) {
	n, err := c.Reader.Read(p)
	c.in += int64(n)
	return n, err
}

// metered spends a budget.
type metered struct {
	io.Reader
	*budget
}

func (m metered) Read(p []byte) (int, error) {
	n, err := m.Reader.Read(p)
	if m.out += int64(n); m.out > allowance(m.in) {
		return 0, errExpansion
	}
	return n, err
}
