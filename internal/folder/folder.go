// Package folder writes files and folders so that a crash leaves the old one or the
// new one but never half of either, and reads and writes the folder that a model is.
package folder

import (
	"errors"
	"fmt"
	"hash"
	"hash/crc32"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
)

// Content writes a file's bytes.
type Content func(io.Writer) error

// Bytes is content that is already in memory.
func Bytes(data []byte) Content {
	return func(w io.Writer) error {
		_, err := w.Write(data)
		return err
	}
}

func newChecksum() hash.Hash32 { return crc32.New(crc32.MakeTable(crc32.Castagnoli)) }

// WriteFile writes a file through to the disk and returns its checksum.
func WriteFile(path string, content Content) (string, error) {
	file, err := os.Create(path)
	if err != nil {
		return "", err
	}
	sum := newChecksum()
	if err = content(io.MultiWriter(file, sum)); err == nil {
		err = file.Sync()
	}
	return fmt.Sprintf("%08x", sum.Sum32()), errors.Join(err, file.Close())
}

// Checksum returns a file's CRC-32C in hexadecimal. It finds damage, not tampering.
func Checksum(fsys fs.FS, name string) (string, error) {
	file, err := fsys.Open(name)
	if err != nil {
		return "", err
	}
	defer file.Close()
	sum := newChecksum()
	_, err = io.Copy(sum, file)
	return fmt.Sprintf("%08x", sum.Sum32()), err
}

// Replace has fill write a new folder beside dir, then puts it in dir's place. An
// existing dir must be empty or hold a file named mark, so that nothing else is ever cleared.
func Replace(dir, mark string, fill func(dir string) error) error {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return err
	}
	entries, err := os.ReadDir(dir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if _, err := os.Stat(filepath.Join(dir, mark)); len(entries) > 0 && err != nil {
		return fmt.Errorf("%s holds other files and no %s; choose a new or empty folder", dir, mark)
	}
	work := filepath.Join(filepath.Dir(dir), "."+filepath.Base(dir)+".partial")
	next := filepath.Join(work, "new")
	if err := errors.Join(os.RemoveAll(work), os.MkdirAll(next, 0o755)); err != nil {
		return err
	}
	defer os.RemoveAll(work)
	if err := fill(next); err != nil {
		return err
	}
	if err := os.Rename(dir, filepath.Join(work, "old")); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return os.Rename(next, dir)
}

var unsafeRun = regexp.MustCompile(`[^\pL\pN_-]+`)

// SafeName makes a name from a user's file into one folder's name that leads nowhere else.
// A name that had to be changed gets a checksum, so that different names stay different.
func SafeName(name string) string {
	safe := []rune(unsafeRun.ReplaceAllString(name, "-"))
	if string(safe) == name && name != "" && len(safe) <= 48 {
		return name
	}
	return fmt.Sprintf("%s-%08x", string(safe[:min(len(safe), 48)]), crc32.ChecksumIEEE([]byte(name)))
}
