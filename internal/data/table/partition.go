package table

import (
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"strings"
)

// partitionOf gives the columns that a path's folders stand for, as Spark, Hive and Arrow write them: item=glass.
func partitionOf(path string) (columns []constant) {
	for folder := range strings.SplitSeq(filepath.ToSlash(filepath.Dir(path)), "/") {
		name, value, ok := strings.Cut(folder, "=")
		if !ok || name == "" {
			continue
		}
		if unescaped, err := url.PathUnescape(value); err == nil {
			value = unescaped
		}
		if value == "__HIVE_DEFAULT_PARTITION__" {
			value = ""
		}
		columns = append(columns, constant{name, value})
	}
	return columns
}

// partitionBelow leaves out the folders down to root, which say where the data is kept and not what it is.
func partitionBelow(root, path string) []constant {
	if !strings.Contains(path, "=") {
		return nil
	}
	absolute, _ := filepath.Abs(path) // if there is no working directory, Rel fails
	below, err := filepath.Rel(root, absolute)
	if err != nil {
		return nil
	}
	return partitionOf(below)
}

// Partition describes the columns that a file's folders may give it. It is empty for most files.
func Partition(path string) string {
	var text strings.Builder
	for _, c := range partitionOf(path) {
		fmt.Fprintf(&text, "%s=%s/", c.name, c.value)
	}
	return text.String()
}

// commonFolder gives the deepest folder that holds all of some files, folders and globs.
func commonFolder(paths []string) (root string) {
	for i, path := range paths {
		if !isFolder(path) {
			path, _ = splitPattern(path)
		}
		path, _ = filepath.Abs(path)
		if i == 0 {
			root = path
		}
		for !holds(root, path) && root != filepath.Dir(root) {
			root = filepath.Dir(root)
		}
	}
	return root
}

func holds(folder, path string) bool {
	below, err := filepath.Rel(folder, path)
	return err == nil && filepath.IsLocal(below)
}

func isFolder(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}
