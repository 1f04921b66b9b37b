package hub

import (
	"crypto/sha1" //nolint:gosec // Git names small files by SHA-1.
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"hash"
	"io"
	"os"
	"regexp"
	"strings"
)

// validID admits commits and etags that are safe as file names.
var validID = regexp.MustCompile(`^[\w-]{1,128}$`)

// A file is what the hub says about one file of a model.
type file struct {
	name, commit, etag string
	size               int64 // negative if unknown
}

// isAt reports whether path is a file of the right size. Its hash was checked on arrival.
func (f file) isAt(path string) bool {
	info, err := os.Stat(path)
	return err == nil && (f.size < 0 || info.Size() == f.size)
}

// verify checks content against the size and the etag, which is the SHA-256 of a large file or
// Git's id of a small one. A mirror's own kind of etag leaves only the size to check.
func (f file) verify(content io.ReaderAt, size int64) error {
	if f.size >= 0 && size != f.size {
		return fmt.Errorf("got %d bytes instead of %d", size, f.size)
	}
	var h hash.Hash
	digest, err := hex.DecodeString(f.etag)
	switch {
	case err == nil && len(digest) == sha256.Size:
		h = sha256.New()
	case err == nil && len(digest) == sha1.Size:
		h = sha1.New() //nolint:gosec // Git names small files by SHA-1.
		_, _ = fmt.Fprintf(h, "blob %d\x00", size)
	default:
		return nil
	}
	if _, err := io.Copy(h, io.NewSectionReader(content, 0, size)); err != nil {
		return err
	}
	if got := hex.EncodeToString(h.Sum(nil)); !strings.EqualFold(got, f.etag) {
		return fmt.Errorf("its hash is %s instead of %s", got, f.etag)
	}
	return nil
}
