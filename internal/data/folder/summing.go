package folder

import (
	"fmt"
	"hash"
	"io"
	"io/fs"
	"maps"
	"slices"
)

// summingFS takes the checksum of each file that is read from it, which spares reading a large one twice.
// It hides any file that isn't listed, so that nothing but the model decides a result.
type summingFS struct {
	fs.FS
	// listed has the checksum that each file should have, and sums that of each file which has been read.
	listed, sums map[string]string
}

func (s summingFS) Open(name string) (fs.File, error) {
	if _, isListed := s.listed[name]; !isListed {
		return nil, &fs.PathError{Op: "open", Path: name, Err: fs.ErrNotExist}
	}
	file, err := s.FS.Open(name)
	if err != nil {
		return nil, err
	}
	return &summingFile{File: file, sum: newChecksum(), done: func(sum string) { s.sums[name] = sum }}, nil
}

// check finds a listed file that is missing or has changed.
func (s summingFS) check() error {
	for _, name := range slices.Sorted(maps.Keys(s.listed)) {
		sum, err := s.checksum(name)
		if err != nil {
			return err
		}
		if sum != s.listed[name] {
			return fmt.Errorf("%s is damaged or cut short: its checksum is not the manifest's", name)
		}
	}
	return nil
}

// checksum reads the file only if nothing has read it yet.
func (s summingFS) checksum(name string) (string, error) {
	if sum, ok := s.sums[name]; ok {
		return sum, nil
	}
	return Checksum(s.FS, name)
}

type summingFile struct {
	fs.File
	sum  hash.Hash32
	done func(sum string)
}

// readAtOnce is few enough bytes to be still in the cache when they are summed.
const readAtOnce = 256 << 10

func (f *summingFile) Read(p []byte) (int, error) {
	n, err := f.File.Read(p[:min(len(p), readAtOnce)])
	f.sum.Write(p[:n])
	return n, err
}

// Close first sums whatever was left unread.
func (f *summingFile) Close() error {
	if _, err := io.Copy(f.sum, f.File); err == nil {
		f.done(formatChecksum(f.sum))
	}
	return f.File.Close()
}
