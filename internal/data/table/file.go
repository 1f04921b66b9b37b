package table

import (
	"archive/zip"
	"bufio"
	"bytes"
	"compress/bzip2"
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
)

// File is a file on disk or a member of an archive, which can be read once.
type File struct {
	// Name is the path. A member's is its archive's path, a slash and its own name.
	Name string
	// Page is set once a reply of a learning record store has been read to its end.
	Page Page

	in        *bufio.Reader
	disk      *os.File // nil unless the content can be read at any offset
	pipe      bool     // the rest of the content may not have been written yet
	size      int64
	expansion *expansion
	// partition has the columns that its folders give it.
	partition []constant
}

// NewFile makes a File of content that isn't compressed.
func NewFile(ctx context.Context, name string, content io.Reader) *File {
	return &File{Name: name, in: bufio.NewReader(content), expansion: newExpansion(ctx)}
}

// Extension gives the file's extension in lower case, ignoring that of its compression.
func (f *File) Extension() string { return extension(f.Name) }

// Stem gives the file's name without its folder and extensions.
func (f *File) Stem() string {
	name := unpackedName(filepath.Base(f.Name))
	return strings.TrimSuffix(name, filepath.Ext(name))
}

func (f *File) startsWith(magic string) bool {
	// Byte by byte, so that a short first line on a pipe doesn't block.
	for n := 1; n <= len(magic); n++ {
		if head, _ := f.in.Peek(n); string(head) != magic[:n] {
			return false
		}
	}
	return true
}

// randomAccess serves the formats that keep their index at the end.
func (f *File) randomAccess() (io.ReaderAt, int64, error) {
	if f.disk != nil {
		f.expansion.packed = f.size
		return f.disk, f.size, nil
	}
	data, err := io.ReadAll(f.in)
	if err != nil {
		return nil, 0, f.readError(err)
	}
	f.in = bufio.NewReader(bytes.NewReader(data))
	f.size = int64(len(data))
	if f.expansion.packed == 0 {
		f.expansion.packed = f.size
	}
	return bytes.NewReader(data), f.size, nil
}

// openZip refuses an archive that declares too much. The library holds each member to
// the size that it declares.
func (f *File) openZip() (*zip.Reader, error) {
	content, size, err := f.randomAccess()
	if err != nil {
		return nil, err
	}
	archive, err := zip.NewReader(content, size)
	if err != nil {
		return nil, f.readError(err)
	}
	left := uint64(expansionLimit(size))
	for _, m := range archive.File {
		if m.UncompressedSize64 > left {
			return nil, f.readError(errExpansion)
		}
		left -= m.UncompressedSize64
	}
	return archive, nil
}

func (f *File) readError(err error) error {
	switch {
	case err == nil:
		return nil
	case f.expansion.ctx.Err() != nil:
		return f.expansion.ctx.Err()
	case errors.Is(err, errExpansion), errors.Is(err, errUTF8), errors.Is(err, errJSON):
		return fmt.Errorf("%s: %w", f.Name, err)
	}
	return fmt.Errorf("%s: the file is damaged or cut short (%w); export or copy it again", f.Name, err)
}

// unpackedName drops the extension of a file's compression.
func unpackedName(name string) string {
	if ext := filepath.Ext(name); strings.EqualFold(ext, ".gz") || strings.EqualFold(ext, ".bz2") {
		return strings.TrimSuffix(name, ext)
	}
	return name
}

func (f *File) decompress() error {
	var content io.Reader
	switch {
	case f.startsWith("\x1f\x8b"):
		unzipped, err := gzip.NewReader(f.in)
		if err != nil {
			return f.readError(err)
		}
		content = unzipped
	case f.startsWith("BZh"):
		content = bzip2.NewReader(f.in)
	default:
		return nil
	}
	f.in = bufio.NewReader(unpackedReader{content, f.expansion})
	f.disk = nil
	return nil
}
