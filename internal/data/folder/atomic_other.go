//go:build !windows

package folder

import (
	"io/fs"
	"path/filepath"

	"github.com/google/renameio/v2"
)

// WriteAtomically leaves a file whole, as it was or as it is to be, whenever the process ends.
// Until then the data is in a file whose name starts with a dot.
func WriteAtomically(path string, data []byte, mode fs.FileMode) error {
	return renameio.WriteFile(path, data, mode, renameio.WithTempDir(filepath.Dir(path)))
}
