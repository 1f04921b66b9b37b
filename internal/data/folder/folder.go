// Package folder writes files so that a failure never leaves half of one in place,
// and reads and writes the folder that a model is.
package folder

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"hash"
	"hash/crc32"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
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

// CopyOf is the content of another file.
func CopyOf(fsys fs.FS, name string) Content {
	return func(w io.Writer) error {
		file, err := fsys.Open(name)
		if err != nil {
			return err
		}
		defer file.Close()
		_, err = io.Copy(w, file)
		return err
	}
}

func newChecksum() hash.Hash32 { return crc32.New(crc32.MakeTable(crc32.Castagnoli)) }

func formatChecksum(sum hash.Hash32) string { return fmt.Sprintf("%08x", sum.Sum32()) }

// WriteFile writes a file through to the disk and returns its checksum.
func WriteFile(path string, content Content) (string, error) {
	file, err := os.Create(path)
	if err != nil {
		return "", err
	}
	sum := newChecksum()
	err = content(io.MultiWriter(file, sum))
	if err == nil {
		err = file.Sync()
	}
	return formatChecksum(sum), errors.Join(err, file.Close())
}

// Checksum returns a file's CRC-32C in hexadecimal. It finds damage, not tampering.
func Checksum(fsys fs.FS, name string) (string, error) {
	sum := newChecksum()
	err := CopyOf(fsys, name)(sum)
	return formatChecksum(sum), err
}

// SHA256 returns a file's SHA-256 in hexadecimal.
func SHA256(path string) (string, error) {
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer file.Close()
	sum := sha256.New()
	_, err = io.Copy(sum, file)
	return fmt.Sprintf("%x", sum.Sum(nil)), err
}

// workName is the folder, inside its destination, where Replace has files written.
const workName = ".partial"

// Replace has fill write some files, and moves them into dir only once all are whole. Other files there are left alone.
// marker is the name of one that fill writes. dir must be new or empty, or already hold a file of that name.
func Replace(dir, marker string, fill func(dir string) error) error {
	if err := checkOurs(dir, marker); err != nil {
		return err
	}
	work := filepath.Join(dir, workName)
	if err := errors.Join(os.RemoveAll(work), os.MkdirAll(work, 0o755)); err != nil {
		return err
	}
	defer os.RemoveAll(work)
	if err := fill(work); err != nil {
		return err
	}
	// The marker goes first, so that after a crash the folder is still known as ours.
	if err := os.Rename(filepath.Join(work, marker), filepath.Join(dir, marker)); err != nil {
		return err
	}
	entries, err := os.ReadDir(work)
	for _, e := range entries {
		err = errors.Join(err, os.Rename(filepath.Join(work, e.Name()), filepath.Join(dir, e.Name())))
	}
	return err
}

// checkOurs refuses a folder that has files, and lacks the marker.
func checkOurs(dir, marker string) error {
	entries, err := os.ReadDir(dir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	hasFiles := slices.ContainsFunc(entries, func(e fs.DirEntry) bool { return e.Name() != workName })
	hasMarker := slices.ContainsFunc(entries, func(e fs.DirEntry) bool { return e.Name() == marker })
	if hasFiles && !hasMarker {
		return fmt.Errorf("%s holds other files and no %s; choose a new or empty folder", dir, marker)
	}
	return nil
}

var unsafeRun = regexp.MustCompile(`[^\pL\pN_-]+`)

// SafeName makes a name from a user's file into one folder's name that leads nowhere else.
// A name that had to be changed gets a checksum, so that different names stay different.
func SafeName(name string) string {
	const longest = 48
	safe := []rune(unsafeRun.ReplaceAllString(name, "-"))
	if string(safe) == name && name != "" && len(safe) <= longest {
		return name
	}
	safe = safe[:min(len(safe), longest)]
	return fmt.Sprintf("%s-%08x", string(safe), crc32.ChecksumIEEE([]byte(name)))
}
