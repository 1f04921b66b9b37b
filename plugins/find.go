package plugins

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

const pathVariable = "EDSCORE_PLUGIN_PATH"

var errNotExecutable = errors.New("it is not an executable file; give the built program, or a script after chmod +x")

// Discover lists the plugins in the folders of EDSCORE_PLUGIN_PATH, which are separated
// as in PATH. Every executable file directly in one is a plugin, unless its name starts
// with a dot. A folder that can't be read is an error. Discover runs nothing.
func Discover() ([]string, error) {
	var paths []string
	for _, dir := range filepath.SplitList(os.Getenv(pathVariable)) {
		if dir == "" { // unlike in PATH, this doesn't mean the working directory
			continue
		}
		entries, err := os.ReadDir(dir)
		if err != nil {
			return nil, fmt.Errorf("%s must list folders of plugins: %w", pathVariable, err)
		}
		for _, entry := range entries {
			path := filepath.Join(dir, entry.Name())
			info, err := os.Stat(path)
			if err == nil && isProgram(info) && !strings.HasPrefix(entry.Name(), ".") {
				paths = append(paths, path)
			}
		}
	}
	return paths, nil
}

// program is a plugin's file.
type program struct {
	path   string // absolute, so that it is never looked up in PATH
	sha256 string
	info   fs.FileInfo
}

// findProgram reads PATH or PATH@sha256:HEX, and holds the file to its pin.
func findProgram(spec string) (program, error) {
	path, pin, pinned := strings.Cut(spec, "@sha256:")
	digest, err := hex.DecodeString(pin)
	if pinned && (err != nil || len(digest) != sha256.Size) {
		return program{}, fmt.Errorf("plugin %s: the pin %q is not 64 hexadecimal digits", path, pin)
	}
	p, err := readProgram(programFile(path))
	if err != nil {
		return program{}, fmt.Errorf("plugin %s: %w", path, err)
	}
	if pinned && !strings.EqualFold(pin, p.sha256) {
		return program{}, fmt.Errorf("plugin %s: its SHA-256 is %s, not the pinned %s, so it was not run",
			path, p.sha256, pin)
	}
	return p, nil
}

func readProgram(path string) (program, error) {
	info, err := os.Stat(path)
	if err != nil {
		return program{}, err
	}
	if !isProgram(info) {
		return program{}, errNotExecutable
	}
	path, err = filepath.Abs(path)
	if err != nil {
		return program{}, err
	}
	file, err := os.Open(path)
	if err != nil {
		return program{}, err
	}
	defer file.Close()
	hash := sha256.New()
	if _, err := io.Copy(hash, file); err != nil {
		return program{}, err
	}
	return program{path: path, sha256: hex.EncodeToString(hash.Sum(nil)), info: info}, nil
}

// checkUnchanged keeps a run from going on with another program than it recorded.
func (p program) checkUnchanged() error {
	now, err := readProgram(p.path)
	if err != nil {
		return err
	}
	if now.sha256 != p.sha256 {
		return fmt.Errorf("the file changed after it was loaded or installed: its SHA-256 was %s and is now %s",
			p.sha256, now.sha256)
	}
	return nil
}
