package table

import (
	"cmp"
	"context"
	"fmt"
	"io"

	"github.com/edscore-go/edscore/internal/data/meter"
)

var errExpansion = fmt.Errorf("it expands past the limit of %d MiB plus %d times its size; "+
	"if it is real data, unpack it or save it as CSV", freeExpansion>>20, maxExpansion)

// expansionLimit is the most bytes that a compressed file of some size may unpack to.
func expansionLimit(size int64) int64 { return freeExpansion + maxExpansion*size }

// expansion counts the bytes read from one file and the bytes unpacked from them, to stop a decompression bomb.
// It also stops a read that has been cancelled.
type expansion struct {
	ctx              context.Context
	meter            meter.Meter
	packed, unpacked int64
}

func newExpansion(ctx context.Context) *expansion {
	return &expansion{ctx: ctx, meter: meter.From(ctx)}
}

// decoded counts what a format that is read from memory has expanded to.
func (e *expansion) decoded(bytes int64) error {
	e.unpacked += bytes
	if e.unpacked > expansionLimit(e.packed) {
		return errExpansion
	}
	return cmp.Or(e.ctx.Err(), e.meter(bytes))
}

// packedReader counts the bytes of the file itself.
type packedReader struct {
	io.Reader
	*expansion
}

func (r packedReader) Read(p []byte) (int, error) {
	if err := r.ctx.Err(); err != nil {
		return 0, err
	}
	n, err := r.Reader.Read(p)
	r.packed += int64(n)
	return n, err
}

// unpackedReader counts the bytes that come out of a decompressor, and fails once they pass the limit.
type unpackedReader struct {
	io.Reader
	*expansion
}

func (r unpackedReader) Read(p []byte) (int, error) {
	n, err := r.Reader.Read(p)
	if err := r.decoded(int64(n)); err != nil {
		return 0, err
	}
	return n, err
}
