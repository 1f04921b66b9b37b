package hub

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"github.com/edscore-go/edscore/internal/data/folder"
)

// A cache is one model's place in the hub's cache:
//
//	.locks/models--OWNER--NAME/ETAG.lock
//	models--OWNER--NAME/blobs/ETAG
//	models--OWNER--NAME/snapshots/COMMIT/FILE   a link to a blob
//	models--OWNER--NAME/.no_exist/COMMIT/FILE   marks a file that the model lacks
//	models--OWNER--NAME/refs/main               holds COMMIT
type cache struct{ dir, locks string }

func openCache(name string) (cache, error) {
	root, err := cacheRoot()
	folder := "models--" + strings.ReplaceAll(name, "/", "--")
	return cache{filepath.Join(root, folder), filepath.Join(root, ".locks", folder)}, err
}

func (c cache) snapshot(commit string) string { return filepath.Join(c.dir, "snapshots", commit) }

// main returns the commit that the main branch was last seen at, or "".
func (c cache) main() string {
	content, err := os.ReadFile(filepath.Join(c.dir, "refs", "main"))
	if commit := strings.TrimSpace(string(content)); err == nil && validID.MatchString(commit) {
		return commit
	}
	return ""
}

func (c cache) setMain(commit string) error {
	if c.main() == commit {
		return nil
	}
	if err := makeDirs(filepath.Join(c.dir, "refs")); err != nil {
		return err
	}
	return folder.WriteAtomically(filepath.Join(c.dir, "refs", "main"), []byte(commit), 0o666)
}

// fallback is for when the hub can't be used, for some reason. It returns a commit's cached snapshot if that is whole,
// and otherwise the reason.
func (c cache) fallback(n fileSet, commit string, reason error) (string, error) {
	if commit == "" {
		return "", reason
	}
	err := n.check(c.snapshot(commit))
	if _, wrongKind := errors.AsType[architectureError](err); wrongKind {
		return "", err
	}
	if err != nil {
		return "", reason
	}
	return c.snapshot(commit), nil
}

// markAbsent only saves Python a request, so it may fail, as it does in a read-only cache.
func (c cache) markAbsent(commit, name string) {
	dir := filepath.Join(c.dir, ".no_exist", commit)
	if err := makeDirs(dir); err == nil {
		_ = folder.WriteAtomically(filepath.Join(dir, name), nil, 0o666)
	}
}

// store puts f in a snapshot, calling download if no snapshot has its content yet.
func (c cache) store(ctx context.Context, commit string, f file, download func(*os.File) error) error {
	link := filepath.Join(c.snapshot(commit), f.name)
	blob := filepath.Join(c.dir, "blobs", f.etag)
	if f.isAt(link) {
		return nil
	}
	if err := makeDirs(c.locks, filepath.Dir(link), filepath.Dir(blob)); err != nil {
		return err
	}
	lock := flock.New(filepath.Join(c.locks, f.etag+".lock"), flock.SetPermissions(0o664))
	// Some network file systems have no locks. That costs at worst a second download.
	partial := blob + "." + rand.Text()[:8] + ".incomplete"
	locked, _ := lock.TryLockContext(ctx, 100*time.Millisecond)
	if locked {
		partial = blob + ".incomplete" // which a later run, or Python, takes up
		defer func() { _ = lock.Unlock() }()
	}
	if err := ctx.Err(); err != nil {
		return err
	}
	if !f.isAt(blob) {
		_ = os.Remove(blob) // a damaged copy must not outlive a failed download
		if err := writeBlob(blob, partial, download); err != nil {
			return err
		}
	}
	if f.isAt(link) {
		return nil
	}
	_ = os.Remove(link)
	if err := os.Symlink(filepath.Join("..", "..", "blobs", f.etag), link); err != nil {
		return os.Rename(blob, link) // as Python does where there are no symbolic links
	}
	return nil
}

// writeBlob gives a file its name only once download has succeeded. What a failed one leaves in partial is kept.
func writeBlob(path, partial string, download func(*os.File) error) error {
	w, err := os.OpenFile(partial, os.O_RDWR|os.O_CREATE, 0o666) // the umask decides who shares the cache
	if err != nil {
		return err
	}
	if err := errors.Join(download(w), w.Sync(), w.Close()); err != nil {
		if info, statErr := os.Stat(partial); statErr == nil && info.Size() == 0 {
			_ = os.Remove(partial) // it would only be clutter
		}
		return err
	}
	return os.Rename(partial, path)
}

func makeDirs(dirs ...string) error {
	for _, dir := range dirs {
		if err := os.MkdirAll(dir, 0o777); err != nil { // the umask decides who shares the cache
			return fmt.Errorf("%w; set HF_HOME to a folder that you can write to", err)
		}
	}
	return nil
}
