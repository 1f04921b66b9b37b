package input

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"time"

	"github.com/djherbis/times"

	"github.com/edscore-go/edscore/internal/data/store"
	"github.com/edscore-go/edscore/internal/data/table"
)

const (
	// Inputs of fewer bytes and files than these are quick to read, and leave nothing in the cache.
	smallBytes, smallFiles = 16 << 20, 1000
	// unusedFor is how long the cache keeps what nothing has asked for.
	unusedFor = 14 * 24 * time.Hour
)

// source is some input files, and the place for what is made of them.
type source struct {
	store.Place
	paths, files []string
	// once is set for a pipe, which has no version and may be of any size.
	once bool
}

// newSource finds the place for these paths read with these settings.
func newSource(settings any, paths ...[]string) (*source, error) {
	s := &source{paths: slices.Concat(paths...)}
	size, err := s.look()
	switch {
	case err != nil:
		return nil, err
	case s.once:
		s.Dir, err = os.MkdirTemp("", "edscore-")
	case size >= smallBytes || len(s.files) >= smallFiles:
		s.Dir, err = cacheDir(settings, paths)
	}
	return s, err
}

// look lists the files and sets the version. No program can change a file and leave its ctime alone.
func (s *source) look() (size int64, err error) {
	if s.files, _, err = table.Expand(s.paths); err != nil {
		return 0, err
	}
	sum := sha256.New()
	for _, path := range s.files {
		info, err := os.Stat(path)
		switch {
		case path == table.Stdin || err == nil && !info.Mode().IsRegular():
			s.once = true
		case err != nil:
			return 0, err
		default:
			size += info.Size()
			name := table.Partition(path) + filepath.Base(path)
			_, _ = fmt.Fprintln(sum, name, info.Size(), info.ModTime().UnixNano(), changeTime(info))
		}
	}
	s.Version = fmt.Sprintf("%x", sum.Sum(nil))
	return size, nil
}

// changeTime is a file's ctime. On Windows, whose listings don't give one, it is zero.
func changeTime(info fs.FileInfo) int64 {
	if stamps := times.Get(info); stamps.HasChangeTime() {
		return stamps.ChangeTime().UnixNano()
	}
	return 0
}

// unchanged refuses to let the cache keep a mixture of two versions.
func (s *source) unchanged() error {
	if s.Dir == "" || s.once {
		return nil
	}
	now := source{paths: s.paths}
	if _, err := now.look(); err != nil || now.Version == s.Version {
		return err
	}
	return fmt.Errorf("%s: the files changed while they were being read; wait until they are whole, or read a copy", s.paths[0])
}

// close removes what was made of a pipe. A file that is mapped stays readable.
func (s *source) close() {
	if s.once {
		_ = os.RemoveAll(s.Dir)
	}
}

var entryName = regexp.MustCompile(`^input-[0-9a-f]{24}$`)

// cacheDir makes the folder for some inputs, and removes those that have long been unused.
func cacheDir(settings any, paths [][]string) (string, error) {
	root := os.Getenv("EDSCORE_CACHE")
	if root == "" {
		home, err := os.UserCacheDir()
		if err != nil {
			return "", fmt.Errorf("%w; set EDSCORE_CACHE to a folder for large inputs", err)
		}
		root = filepath.Join(home, "edscore", "inputs")
	}
	sum := sha256.New()
	err := json.NewEncoder(sum).Encode(settings)
	for i, list := range paths {
		for _, path := range list {
			absolute, absErr := filepath.Abs(path)
			_, _ = fmt.Fprintln(sum, i, absolute)
			err = cmp.Or(err, absErr)
		}
	}
	dir, now := filepath.Join(root, fmt.Sprintf("input-%x", sum.Sum(nil)[:12])), time.Now()
	if err := cmp.Or(err, os.MkdirAll(dir, 0o700), os.Chtimes(dir, now, now)); err != nil {
		return "", fmt.Errorf("%w; set EDSCORE_CACHE to a folder for large inputs", err)
	}
	entries, err := os.ReadDir(root)
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && entryName.MatchString(entry.Name()) && now.Sub(info.ModTime()) > unusedFor {
			_ = os.RemoveAll(filepath.Join(root, entry.Name())) // it costs only room
		}
	}
	return dir, err
}

// Hashes returns the SHA-256 of each file that a path names. Over a hundred files
// get one under the path itself, of their own names and hashes.
func Hashes(path string) (_ map[string]string, err error) {
	if path != table.Stdin { // what is remembered must hold in any working directory
		if path, err = filepath.Abs(path); err != nil {
			return nil, err
		}
	}
	s, err := newSource("hashes", []string{path})
	if err != nil {
		return nil, err
	}
	defer s.close()
	if s.once {
		return nil, fmt.Errorf("%s: a run reads its data again when it resumes, so it needs a file and not a pipe", path)
	}
	return store.Remember(s.Place, "hashes", func() (map[string]string, error) {
		sums, all := map[string]string{}, sha256.New()
		for _, name := range s.files {
			sum, err := hashFile(name)
			if err != nil {
				return nil, err
			}
			sums[name] = sum
			_, _ = fmt.Fprintln(all, table.Partition(name)+filepath.Base(name), sum)
		}
		if len(sums) > 100 {
			sums = map[string]string{path: fmt.Sprintf("%x", all.Sum(nil))}
		}
		return sums, s.unchanged()
	})
}

func hashFile(path string) (string, error) {
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer file.Close()
	sum := sha256.New()
	_, err = io.Copy(sum, file)
	return fmt.Sprintf("%x", sum.Sum(nil)), err
}
