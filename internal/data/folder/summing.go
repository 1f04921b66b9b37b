package folder

import (
	"hash"
	"io"
	"io/fs"
)

// summingFS takes the checksum of each file that is read from it, which spares reading a large one twice.
type summingFS struct {
	fs.FS
	sums map[string]string
}

func (s summingFS) Open(name string) (fs.File, error) {
	file, err := s.FS.Open(name)
	if err != nil {
		return nil, err
	}
	return &summingFile{File: file, sum: newChecksum(), done: func(sum string) { s.sums[name] = sum }}, nil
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
