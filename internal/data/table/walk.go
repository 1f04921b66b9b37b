package table

import (
	"archive/tar"
	"archive/zip"
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// File is a file on disk or a member of an archive, which can be read once.
type File struct {
	// Name is the path. A member's is its archive's path, a slash and its own name.
	Name string

	in     *bufio.Reader
	disk   *os.File // nil unless the content can be read at any offset
	pipe   bool     // the rest of the content may not have been written yet
	size   int64
	budget *budget
	// partition has the columns that its folders give it.
	partition []constant
}

// NewFile makes a File of content that isn't compressed.
func NewFile(name string, content io.Reader) *File {
	return &File{Name: name, in: bufio.NewReader(content)}
}

// Extension gives the file's extension in lower case, ignoring that of its compression.
func (f *File) Extension() string { return extension(f.Name) }

// Stem gives the file's name without its folder and extensions.
func (f *File) Stem() string {
	name := unpackedName(filepath.Base(f.Name))
	return strings.TrimSuffix(name, filepath.Ext(name))
}

// Walk calls visit for each file that Expand finds, and for each member of those that are
// archives. Nothing is unpacked to disk. skipped lists the files of unknown types.
func Walk(paths []string, visit func(*File) error) (skipped []string, err error) {
	w := walker{visit: visit, root: commonFolder(paths)}
	var files []string
	if files, w.skipped, err = Expand(paths); err != nil {
		return nil, err
	}
	for _, path := range files {
		if err := w.path(path); err != nil {
			return nil, err
		}
	}
	return w.skipped, nil
}

type walker struct {
	visit   func(*File) error
	skipped []string
	// root is the folder that holds all the paths.
	root string
}

func (w *walker) path(path string) error {
	f, source := &File{Name: "stdin", budget: &budget{}}, os.Stdin
	if path != Stdin {
		var err error
		if source, err = os.Open(path); err != nil {
			return err
		}
		defer func() { _ = source.Close() }()
		f.Name, f.partition = path, partitionBelow(w.root, path)
		if info, err := source.Stat(); err == nil && info.Mode().IsRegular() {
			f.disk, f.size = source, info.Size()
		}
	}
	if info, err := source.Stat(); err == nil {
		f.pipe = !info.Mode().IsRegular()
	}
	f.in = bufio.NewReaderSize(counted{source, f.budget}, int(min(max(f.size, 4<<10), 256<<10)))
	if err := f.decompress(); err != nil {
		return err
	}
	switch f.Extension() {
	case ".tar", ".tgz":
		return w.tar(f)
	case ".zip":
		return w.zip(f)
	}
	return w.visit(f)
}

func (w *walker) tar(f *File) error {
	archive := tar.NewReader(f.in)
	for {
		header, err := archive.Next()
		if errors.Is(err, io.EOF) {
			_, err = io.Copy(io.Discard, f.in) // gzip's checksum comes last
			return f.readError(err)
		} else if err != nil {
			return f.readError(err)
		}
		if err := refuseVersioned(f.Name, strings.Split(header.Name, "/")...); err != nil {
			return err
		}
		if header.Typeflag == tar.TypeReg && w.wanted(f, header.Name) {
			if err := w.member(f, header.Name, archive); err != nil {
				return err
			}
		}
	}
}

func (w *walker) zip(f *File) error {
	archive, err := f.openZip()
	if err != nil {
		return err
	}
	for _, m := range archive.File {
		if err := refuseVersioned(f.Name, strings.Split(m.Name, "/")...); err != nil {
			return err
		}
		if !m.Mode().IsRegular() || !w.wanted(f, m.Name) {
			continue
		}
		const encrypted = 1
		if m.Flags&encrypted != 0 {
			return fmt.Errorf("%s: the archive is encrypted; unpack it with its password, and name the folder", f.Name)
		}
		content, err := m.Open()
		if err != nil {
			return f.readError(err)
		}
		err = w.member(f, m.Name, content)
		_ = content.Close()
		if err != nil {
			return err
		}
	}
	return nil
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
	left := uint64(allowance(size))
	for _, m := range archive.File {
		if m.UncompressedSize64 > left {
			return nil, f.readError(errExpansion)
		}
		left -= m.UncompressedSize64
	}
	return archive, nil
}

func (w *walker) wanted(archive *File, name string) bool {
	if slices.ContainsFunc(strings.Split(name, "/"), clutter) {
		return false
	}
	ext := extension(name)
	if !slices.Contains(dataExtensions, ext) || ext == ".zip" || ext == ".tar" || ext == ".tgz" {
		w.skipped = append(w.skipped, archive.Name+"/"+name)
		return false
	}
	return true
}

func (w *walker) member(archive *File, name string, content io.Reader) error {
	f := NewFile(archive.Name+"/"+name, metered{content, archive.budget})
	f.budget = archive.budget
	f.partition = slices.Concat(archive.partition, partitionOf(name))
	if err := f.decompress(); err != nil {
		return err
	}
	return w.visit(f)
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
		if f.budget != nil {
			f.budget.in = f.size
		}
		return f.disk, f.size, nil
	}
	data, err := io.ReadAll(f.in)
	if err != nil {
		return nil, 0, f.readError(err)
	}
	f.in, f.size = bufio.NewReader(bytes.NewReader(data)), int64(len(data))
	return bytes.NewReader(data), f.size, nil
}

func (f *File) readError(err error) error {
	switch {
	case err == nil:
		return nil
	case errors.Is(err, errExpansion), errors.Is(err, errUTF8), errors.Is(err, errJSON):
		return fmt.Errorf("%s: %w", f.Name, err)
	}
	return fmt.Errorf("%s: the file is damaged or cut short (%w); export or copy it again", f.Name, err)
}
