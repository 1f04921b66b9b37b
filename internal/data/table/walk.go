package table

import (
	"archive/tar"
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
)

// Walk calls visit for each file that Expand finds, and for each member of those that are
// archives. Nothing is unpacked to disk. skipped lists the files of unknown types.
func Walk(ctx context.Context, paths []string, visit func(*File) error) (skipped []string, err error) {
	files, skipped, err := Expand(paths)
	if err != nil {
		return nil, err
	}
	w := walker{ctx: ctx, visit: visit, skipped: skipped, root: commonFolder(paths)}
	for _, path := range files {
		if err := w.path(path); err != nil {
			return nil, err
		}
	}
	return w.skipped, nil
}

type walker struct {
	ctx     context.Context
	visit   func(*File) error
	skipped []string
	// root is the folder that holds all the paths.
	root string
}

func (w *walker) path(path string) error {
	if path == Stdin {
		return w.file(&File{Name: "stdin"}, os.Stdin)
	}
	source, err := os.Open(path)
	if err != nil {
		return err
	}
	defer source.Close()
	f := &File{Name: path, partition: partitionBelow(w.root, path)}
	if info, err := source.Stat(); err == nil && info.Mode().IsRegular() {
		f.disk = source
		f.size = info.Size()
	}
	return w.file(f, source)
}

// file visits f, whose content is in source, or if it is an archive its members.
func (w *walker) file(f *File, source *os.File) error {
	if info, err := source.Stat(); err == nil {
		f.pipe = !info.Mode().IsRegular()
	}
	f.expansion = newExpansion(w.ctx)
	bufferSize := min(max(f.size, 4<<10), 256<<10) // a log may be a million small files
	f.in = bufio.NewReaderSize(packedReader{source, f.expansion}, int(bufferSize))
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
		}
		if err != nil {
			return f.readError(err)
		}
		if err := refuseVersioned(f.Name, strings.Split(header.Name, "/")...); err != nil {
			return err
		}
		if header.Typeflag != tar.TypeReg {
			continue
		}
		if !holdsData(header.Name) {
			w.skip(f, header.Name)
			continue
		}
		if err := w.member(f, header.Name, archive); err != nil {
			return err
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
		if !m.Mode().IsRegular() {
			continue
		}
		if !holdsData(m.Name) {
			w.skip(f, m.Name)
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

// holdsData says whether a member of an archive is to be read. An archive inside another is not.
func holdsData(member string) bool {
	ext := extension(member)
	isArchive := ext == ".zip" || ext == ".tar" || ext == ".tgz"
	return slices.Contains(dataExtensions, ext) && !isArchive && !inClutter(member)
}

func inClutter(member string) bool { return slices.ContainsFunc(strings.Split(member, "/"), isClutter) }

// skip lists a member as skipped, unless it is clutter that nobody would miss.
func (w *walker) skip(archive *File, member string) {
	if !inClutter(member) {
		w.skipped = append(w.skipped, archive.Name+"/"+member)
	}
}

func (w *walker) member(archive *File, name string, content io.Reader) error {
	f := NewFile(w.ctx, archive.Name+"/"+name, unpackedReader{content, archive.expansion})
	f.expansion = archive.expansion
	f.partition = slices.Concat(archive.partition, partitionOf(name))
	if err := f.decompress(); err != nil {
		return err
	}
	return w.visit(f)
}
