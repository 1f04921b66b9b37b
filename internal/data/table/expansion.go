package table

import (
	"fmt"
	"io"
)

var errExpansion = fmt.Errorf("it expands past the limit of %d MiB plus %d times its size; "+
	"if it is real data, unpack it or save it as CSV", freeExpansion>>20, maxExpansion)

// expansionLimit is the most bytes that a compressed file of some size may unpack to.
func expansionLimit(size int64) int64 { return freeExpansion + maxExpansion*size }

// expansion counts the bytes read from one file and the bytes unpacked from them, to stop a decompression bomb.
type expansion struct{ packed, unpacked int64 }

// packedReader counts the bytes of the file itself.
type packedReader struct {
	io.Reader
	*expansion
}

func (r packedReader) Read(p []byte) (int, error) {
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
	r.unpacked += int64(n)
	if r.unpacked > expansionLimit(r.packed) {
		return 0, errExpansion
	}
	return n, err
}
