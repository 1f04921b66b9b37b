// Package store keeps what is slow to read, or too large for memory, in files that are
// reused while their source is unchanged: tables of integers, and small computed values.
package store

import (
	"bufio"
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime"

	"github.com/gofrs/flock"

	"github.com/edscore-go/edscore/internal/data/folder"
	"github.com/edscore-go/edscore/internal/version"
)

// format changes when a file's layout does, or what is made of the same source.
const format = 3

// Place says where something is kept. The zero Place is memory, and keeps nothing.
type Place struct {
	Dir string
	// Version names the state of the source. A file made from another is made again.
	Version string
}

// content is a file's bytes. Those of a mapped file last as long as the content is reachable.
type content struct{ data []byte }

// open returns the named file. It is written first if it is absent, stale or damaged.
func (p Place) open(name string, write folder.Content) (*content, error) {
	if p.Dir == "" {
		var buffer bytes.Buffer
		err := write(&buffer)
		return &content{buffer.Bytes()}, err
	}
	if err := os.MkdirAll(p.Dir, 0o700); err != nil {
		return nil, err
	}
	path := filepath.Join(p.Dir, name)
	lock := flock.New(path + ".lock") // the processes of one machine wait for the first
	if err := lock.Lock(); err != nil {
		return nil, err
	}
	defer lock.Close()
	if !p.holds(name) {
		if err := p.replace(path, write); err != nil {
			return nil, err
		}
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return mapFile(file)
}

// seal is the text that is written beside a file once the file is whole. It has the file's checksum, and a hash
// of the versions of all that the file was made from.
func (p Place) seal(checksum string) []byte {
	madeBy := sha256.Sum256(fmt.Appendln(nil, format, version.String(), p.Version))
	return fmt.Appendf(nil, "%s %x\n", checksum, madeBy)
}

// holds says whether the named file is there, whole and up to date.
func (p Place) holds(name string) bool {
	seal, err := os.ReadFile(filepath.Join(p.Dir, name+".seal"))
	if err != nil {
		return false
	}
	sum, err := folder.Checksum(os.DirFS(p.Dir), name)
	return err == nil && bytes.Equal(seal, p.seal(sum))
}

// replace never writes into the old file, which another process may have mapped.
func (p Place) replace(path string, write folder.Content) error {
	if err := errors.Join(os.RemoveAll(path+".seal"), os.RemoveAll(path)); err != nil {
		return err
	}
	sum, err := folder.WriteFile(path, func(w io.Writer) error {
		buffered := bufio.NewWriterSize(w, 1<<20)
		if err := write(buffered); err != nil {
			return err
		}
		return buffered.Flush()
	})
	if err != nil {
		_ = os.Remove(path) // it may never have been made
		return err
	}
	return os.WriteFile(path+".seal", p.seal(sum), 0o600)
}

// scratch returns what write wrote, from a file that has no name and so is never left behind.
func (p Place) scratch(write folder.Content) (*content, error) {
	if p.Dir == "" {
		return p.open("", write)
	}
	file, err := os.CreateTemp(p.Dir, "scratch")
	if err != nil {
		return nil, err
	}
	if err := os.Remove(file.Name()); err != nil { // Windows removes no file that is open
		defer os.Remove(file.Name())
	}
	defer file.Close()
	if err := write(file); err != nil {
		return nil, err
	}
	return mapFile(file)
}

// Remember returns what compute returned when it last ran under this name and version. The value must survive JSON.
func Remember[T any](p Place, name string, compute func() (T, error)) (value T, err error) {
	c, err := p.open(name+".json", func(w io.Writer) error {
		computed, err := compute()
		if err != nil {
			return err
		}
		return json.NewEncoder(w).Encode(computed)
	})
	if err != nil {
		return value, err
	}
	defer runtime.KeepAlive(c)
	err = json.Unmarshal(c.data, &value)
	return value, err
}
