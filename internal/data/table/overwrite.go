package table

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
)

// CheckNotRead refuses an output that is one of the files which some paths name, or a folder that holds one.
// It goes by the files themselves, so a link or another spelling of a path makes no difference.
func CheckNotRead(output string, paths []string) error {
	target, err := os.Stat(output)
	if err != nil || !target.IsDir() && !target.Mode().IsRegular() {
		return nil // There is nothing to lose.
	}
	for _, path := range paths {
		files, _, _ := Expand([]string{path}) // Reading reports a path that names nothing.
		for _, file := range files {
			if isWithin(file, target) {
				return fmt.Errorf("writing %s would overwrite %s, which is being read", output, file)
			}
		}
	}
	return nil
}

// isWithin reports whether a file is the target, or lies at any depth inside it.
func isWithin(file string, target fs.FileInfo) bool {
	if file == Stdin {
		info, err := os.Stdin.Stat()
		return err == nil && os.SameFile(info, target)
	}
	path, err := filepath.Abs(file)
	if err == nil {
		path, err = filepath.EvalSymlinks(path)
	}
	for err == nil && path != filepath.Dir(path) {
		var info fs.FileInfo
		if info, err = os.Stat(path); err == nil && os.SameFile(info, target) {
			return true
		}
		path = filepath.Dir(path)
	}
	return false
}
