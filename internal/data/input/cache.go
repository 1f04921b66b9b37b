package input

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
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
	smallBytes = 16 << 20
	smallFiles = 1000
	// unusedFor is how long the cache keeps what nothing has asked for.
	unusedFor = 14 * 24 * time.Hour
)

// source is some input files, and the place for what is made of them.
type source struct {
	store.Place
	paths, files []string
	// isPipe is set if one of the files is a pipe, which has no version and may be of any size.
	isPipe bool
}

// newSource finds the place for these paths read with these settings.
func newSource(settings any, paths ...[]string) (*source, error) {
	s := &source{paths: slices.Concat(paths...)}
	size, err := s.stat()
	switch {
	case err != nil:
		return nil, err
	case s.isPipe:
		s.Dir, err = os.MkdirTemp("", "edscore-")
	case size >= smallBytes || len(s.files) >= smallFiles:
		s.Dir, err = cacheDir(settings, paths)
	}
	return s, err
}

// stat lists the files, sets the version, and returns their total size.
// The version includes each file's ctime, since no program can change a file and leave that alone.
func (s *source) stat() (size int64, err error) {
	s.files, _, err = table.Expand(s.paths)
	if err != nil {
		return 0, err
	}
	sum := sha256.New()
	for _, path := range s.files {
		info, err := os.Stat(path)
		switch {
		case path == table.Stdin, err == nil && !info.Mode().IsRegular():
			s.isPipe = true
		case err != nil:
			return 0, err
		default:
			size += info.Size()
			_, _ = fmt.Fprintln(sum, portableName(path), info.Size(), info.ModTime().UnixNano(), changeTime(info))
		}
	}
	s.Version = fmt.Sprintf("%x", sum.Sum(nil))
	return size, nil
}

// portableName is the part of a path that affects what is read from it, wherever the data is kept.
func portableName(path string) string { return table.Partition(path) + filepath.Base(path) }

// changeTime is a file's ctime. On Windows, whose listings don't give one, it is zero.
func changeTime(info fs.FileInfo) int64 {
	if stamps := times.Get(info); stamps.HasChangeTime() {
		return stamps.ChangeTime().UnixNano()
	}
	return 0
}

// unchanged refuses to let the cache keep a mixture of two versions.
func (s *source) unchanged() error {
	if s.Dir == "" || s.isPipe {
		return nil
	}
	now := source{paths: s.paths}
	if _, err := now.stat(); err != nil {
		return err
	}
	if now.Version != s.Version {
		return fmt.Errorf("%s: the files changed while they were being read; "+
			"wait until they are whole, or read a copy", s.paths[0])
	}
	return nil
}

// close removes what was made of a pipe. A file that is mapped stays readable.
func (s *source) close() {
	if s.isPipe {
		_ = os.RemoveAll(s.Dir)
	}
}

var entryName = regexp.MustCompile(`^input-[0-9a-f]{24}$`)

// cacheDir makes the folder for some inputs, and removes those that have long been unused.
func cacheDir(settings any, paths [][]string) (string, error) {
	const advice = "set EDSCORE_CACHE to a folder for large inputs"
	root, err := cacheRoot()
	if err != nil {
		return "", fmt.Errorf("%w; %s", err, advice)
	}
	name, err := entryFor(settings, paths)
	if err != nil {
		return "", err
	}
	dir := filepath.Join(root, name)
	if err := markUsed(dir); err != nil {
		return "", fmt.Errorf("%w; %s", err, advice)
	}
	return dir, removeUnused(root)
}

func cacheRoot() (string, error) {
	if root := os.Getenv("EDSCORE_CACHE"); root != "" {
		return root, nil
	}
	home, err := os.UserCacheDir()
	return filepath.Join(home, "edscore", "inputs"), err
}

// entryFor names the cache's folder for some lists of paths, read with some settings.
func entryFor(settings any, paths [][]string) (string, error) {
	const reading = 2 // Raise it when the same files and settings are read in another way.
	sum := sha256.New()
	if err := json.NewEncoder(sum).Encode([]any{reading, settings}); err != nil {
		return "", err
	}
	for i, list := range paths {
		for _, path := range list {
			absolute, err := filepath.Abs(path)
			if err != nil {
				return "", err
			}
			_, _ = fmt.Fprintln(sum, i, absolute)
		}
	}
	return fmt.Sprintf("input-%x", sum.Sum(nil)[:12]), nil
}

// markUsed makes a folder if need be, and sets its time to now.
func markUsed(dir string) error {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	now := time.Now()
	return os.Chtimes(dir, now, now)
}

func removeUnused(root string) error {
	entries, err := os.ReadDir(root)
	for _, entry := range entries {
		info, err := entry.Info()
		if err == nil && entryName.MatchString(entry.Name()) && time.Since(info.ModTime()) > unusedFor {
			_ = os.RemoveAll(filepath.Join(root, entry.Name())) // if it stays, it costs only room
		}
	}
	return err
}
