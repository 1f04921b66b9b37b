package input

import (
	"crypto/sha256"
	"fmt"
	"path/filepath"

	"github.com/edscore-go/edscore/internal/data/folder"
	"github.com/edscore-go/edscore/internal/data/store"
	"github.com/edscore-go/edscore/internal/data/table"
)

// mostHashes is the most files of one path that each get a hash of their own.
const mostHashes = 100

// Hashes returns the SHA-256 of each file that a path names. If it names very many, they share one hash
// under the path itself.
func Hashes(path string) (map[string]string, error) {
	if path != table.Stdin { // what is remembered must hold in any working directory
		absolute, err := filepath.Abs(path)
		if err != nil {
			return nil, err
		}
		path = absolute
	}
	s, err := newSource("hashes", []string{path})
	if err != nil {
		return nil, err
	}
	defer s.close()
	if s.isPipe {
		return nil, fmt.Errorf("%s: a run reads its data again when it resumes, so it needs a file and not a pipe",
			path)
	}
	return store.Remember(s.Place, "hashes", func() (map[string]string, error) {
		sums := map[string]string{}
		combined := sha256.New()
		for _, name := range s.files {
			sum, err := folder.SHA256(name)
			if err != nil {
				return nil, err
			}
			sums[name] = sum
			_, _ = fmt.Fprintln(combined, portableName(name), sum)
		}
		if len(sums) > mostHashes {
			sums = map[string]string{path: fmt.Sprintf("%x", combined.Sum(nil))}
		}
		return sums, s.unchanged()
	})
}
