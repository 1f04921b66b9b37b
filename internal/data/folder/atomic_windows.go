package folder

import (
	"crypto/rand"
	"io/fs"
	"os"
	"path/filepath"
)

// WriteAtomically is what renameio does elsewhere. On Windows that package writes straight into the old file.
func WriteAtomically(path string, data []byte, _ fs.FileMode) error {
	pending := filepath.Join(filepath.Dir(path), "."+filepath.Base(path)+rand.Text())
	defer os.Remove(pending)
	if _, err := WriteFile(pending, Bytes(data)); err != nil {
		return err
	}
	return os.Rename(pending, path)
}
