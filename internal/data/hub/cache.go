package hub

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/gofrs/flock"
	"github.com/google/renameio/v2/maybe"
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

func cacheRoot() (string, error) {
	home := cmp.Or(os.Getenv("HF_HOME"), filepath.Join(cmp.Or(os.Getenv("XDG_CACHE_HOME"), "~/.cache"), "huggingface"))
	root := cmp.Or(os.Getenv("HF_HUB_CACHE"), os.Getenv("HUGGINGFACE_HUB_CACHE"), filepath.Join(home, "hub"))
	rest, inHome := strings.CutPrefix(filepath.ToSlash(root), "~/")
	if !inHome {
		return root, nil
	}
	user, err := os.UserHomeDir()
	if err != nil {
		return "", fmt.Errorf("finding the model cache: %w; set HF_HOME", err)
	}
	return filepath.Join(user, rest), nil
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
	return maybe.WriteFile(filepath.Join(c.dir, "refs", "main"), []byte(commit), 0o666)
}

// instead returns a commit's cached snapshot if it is whole, and otherwise the reason it was wanted.
func (c cache) instead(commit string, reason error) (string, error) {
	if commit == "" {
		return "", reason
	}
	err := checkFolder(c.snapshot(commit))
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
	if dir := filepath.Join(c.dir, ".no_exist", commit); makeDirs(dir) == nil {
		_ = maybe.WriteFile(filepath.Join(dir, name), nil, 0o666)
	}
}

// store puts f in a snapshot, calling download if no snapshot has its content yet.
func (c cache) store(ctx context.Context, commit string, f file, download func(*os.File) error) error {
	link, blob := filepath.Join(c.snapshot(commit), f.name), filepath.Join(c.dir, "blobs", f.etag)
	if f.isAt(link) {
		return nil
	}
	if err := makeDirs(c.locks, filepath.Dir(link), filepath.Dir(blob)); err != nil {
		return err
	}
	lock := flock.New(filepath.Join(c.locks, f.etag+".lock"), flock.SetPermissions(0o664))
	// Some network file systems have no locks. That costs at worst a second download.
	if locked, _ := lock.TryLockContext(ctx, 100*time.Millisecond); locked {
		defer func() { _ = lock.Unlock() }()
	}
	if err := ctx.Err(); err != nil {
		return err
	}
	if !f.isAt(blob) {
		_ = os.Remove(blob) // a damaged copy must not outlive a failed download
		if err := writeBlob(blob, download); err != nil {
			return err
		}
	}
	if f.isAt(link) {
		return nil
	}
	_ = os.Remove(link)
	if os.Symlink(filepath.Join("..", "..", "blobs", f.etag), link) == nil {
		return nil
	}
	return os.Rename(blob, link) // as Python does where there are no symbolic links
}

// writeBlob gives a file its name only once download has succeeded.
func writeBlob(path string, download func(*os.File) error) error {
	w, err := os.OpenFile(path+"."+rand.Text()[:8]+".incomplete", os.O_RDWR|os.O_CREATE|os.O_EXCL, 0o666) //nolint:gosec // The umask decides who shares the cache.
	if err != nil {
		return err
	}
	defer func() { _ = os.Remove(w.Name()) }()
	if err := errors.Join(download(w), w.Sync(), w.Close()); err != nil {
		return err
	}
	return os.Rename(w.Name(), path)
}

func makeDirs(dirs ...string) error {
	for _, dir := range dirs {
		if err := os.MkdirAll(dir, 0o777); err != nil { //nolint:gosec // The umask decides who shares the cache.
			return fmt.Errorf("%w; set HF_HOME to a folder that you can write to", err)
		}
	}
	return nil
}
