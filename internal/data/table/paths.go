package table

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

// Stdin is the path that stands for standard input.
const Stdin = "-"

// IsPipe says whether a path's content may arrive bit by bit, and can be read only once.
func IsPipe(path string) bool {
	if path == Stdin {
		return true
	}
	info, err := os.Stat(path)
	return err == nil && !info.Mode().IsRegular() && !info.IsDir()
}

var dataExtensions = []string{
	".csv", ".tsv", ".tab", ".txt", ".md", ".jsonl", ".ndjson", ".xlsx", ".xlsm", ".parquet",
	".tar", ".tgz", ".zip",
}

// extension gives a name's extension in lower case, ignoring that of its compression.
func extension(name string) string {
	return strings.ToLower(filepath.Ext(unpackedName(name)))
}

// isClutter says whether a file or folder is one that systems leave beside data.
func isClutter(name string) bool {
	switch strings.ToLower(name) {
	case ".", "..":
		return false
	case "__macosx", "_success", "_temporary", "_metadata", "_common_metadata", "_spark_metadata":
		return true
	case "readme.txt", "readme.md", "license.txt", "license.md", "licence.txt", "licence.md":
		return true
	}
	return slices.ContainsFunc([]string{".", "~$", "_started_", "_committed_"}, func(prefix string) bool {
		return strings.HasPrefix(name, prefix)
	})
}

// Expand turns files, folders and globs into a list of files, each of them once. Folders
// are searched at any depth, in order of name; skipped lists their files of unknown types.
func Expand(paths []string) (files, skipped []string, err error) {
	seen := map[string]bool{}
	plain := plainFolders{}
	for _, path := range paths {
		found, others, err := expandOne(path)
		if err != nil {
			return nil, nil, err
		}
		skipped = append(skipped, others...)
		for _, file := range found {
			if file != path { // a file that is named by itself is the user's own choice
				if err := plain.check(file); err != nil {
					return nil, nil, err
				}
			}
			if clean := filepath.Clean(file); !seen[clean] {
				seen[clean] = true
				files = append(files, file)
			}
		}
	}
	return files, skipped, nil
}

func expandOne(path string) (files, skipped []string, err error) {
	matches, err := match(path)
	if err != nil {
		return nil, nil, err
	}
	for _, m := range matches {
		if !isFolder(m) || m == Stdin {
			files = append(files, m)
			continue
		}
		found, others, err := searchFolder(m)
		if err != nil {
			return nil, nil, err
		}
		files = append(files, found...)
		skipped = append(skipped, others...)
	}
	return files, skipped, nil
}

// match expands a glob. The part of it that exists is taken literally, brackets and all.
func match(path string) ([]string, error) {
	_, err := os.Stat(path)
	switch {
	case err == nil || path == Stdin:
		return []string{path}, nil
	case !errors.Is(err, fs.ErrNotExist) && !strings.ContainsAny(path, "*?"): // which Windows calls an invalid name
		return nil, err
	}
	dir, pattern := splitPattern(path)
	if !strings.ContainsAny(pattern, "*?[{") {
		return nil, fmt.Errorf("%s: %w", path, fs.ErrNotExist)
	}
	names, err := doublestar.Glob(os.DirFS(dir), pattern)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	slices.Sort(names)
	var matches []string
	// Clutter is left out, unless the pattern names it.
	named := strings.Split(pattern, "/")
	unasked := func(part string) bool { return isClutter(part) && !slices.Contains(named, part) }
	for _, name := range names {
		if !slices.ContainsFunc(strings.Split(name, "/"), unasked) {
			matches = append(matches, filepath.Join(dir, name))
		}
	}
	if len(matches) == 0 {
		return nil, fmt.Errorf("%s: no file matches this pattern", path)
	}
	return matches, nil
}

// splitPattern cuts a path after the last of its folders that exists.
func splitPattern(path string) (dir, pattern string) {
	dir = filepath.Dir(path)
	pattern = filepath.Base(path)
	for {
		_, err := os.Stat(dir)
		if err == nil || dir == filepath.Dir(dir) {
			return dir, pattern
		}
		pattern = filepath.Base(dir) + "/" + pattern
		dir = filepath.Dir(dir)
	}
}

// searchFolder lists the files at any depth in a folder: those that may hold data, and the others.
func searchFolder(path string) (files, skipped []string, err error) {
	err = fs.WalkDir(os.DirFS(path), ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return fmt.Errorf("%s: %w", path, err)
		case name == ".":
			return nil
		case isClutter(entry.Name()) && entry.IsDir():
			return fs.SkipDir
		case isClutter(entry.Name()), entry.IsDir():
			return nil
		case slices.Contains(dataExtensions, extension(name)):
			files = append(files, filepath.Join(path, name))
		default:
			skipped = append(skipped, filepath.Join(path, name))
		}
		return nil
	})
	// Beside tables a .json file describes them. Alone, such files are the data.
	if len(files) == 0 && !slices.ContainsFunc(skipped, func(file string) bool { return extension(file) != ".json" }) {
		files, skipped = skipped, nil
	}
	if err == nil && len(files) == 0 {
		err = fmt.Errorf("%s: the folder has no file that ends in %s", path, strings.Join(dataExtensions, ", "))
		if len(skipped) > 0 {
			err = fmt.Errorf("%w; to read a file such as %s, name it or give a glob", err, filepath.Base(skipped[0]))
		}
	}
	return files, skipped, err
}
