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
	return expandHome(cmp.Or(os.Getenv("HF_HUB_CACHE"), os.Getenv("HUGGINGFACE_HUB_CACHE"), filepath.Join(home(), "hub")))
}

func home() string {
	return cmp.Or(os.Getenv("HF_HOME"), filepath.Join(cmp.Or(os.Getenv("XDG_CACHE_HOME"), "~/.cache"), "huggingface"))
}

// findToken returns HF_TOKEN, or else the one that `hf auth login` stored, if there is one.
func findToken() string {
	if token := strings.TrimSpace(os.Getenv("HF_TOKEN")); token != "" || isSet("HF_HUB_DISABLE_IMPLICIT_TOKEN") {
		return token
	}
	path, err := expandHome(cmp.Or(os.Getenv("HF_TOKEN_PATH"), filepath.Join(home(), "token")))
	if err != nil {
		return ""
	}
	stored, _ := os.ReadFile(path) // most users have none, and a model that needs one says so
	return strings.TrimSpace(string(stored))
}

func expandHome(root string) (string, error) {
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
func (c cache) instead(n need, commit string, reason error) (string, error) {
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
	partial := blob + "." + rand.Text()[:8] + ".incomplete"
	if locked, _ := lock.TryLockContext(ctx, 100*time.Millisecond); locked {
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
	if os.Symlink(filepath.Join("..", "..", "blobs", f.etag), link) == nil {
		return nil
	}
	return os.Rename(blob, link) // as Python does where there are no symbolic links
}

// writeBlob gives a file its name only once download has succeeded. What a failed one leaves in partial is kept.
func writeBlob(path, partial string, download func(*os.File) error) error {
	w, err := os.OpenFile(partial, os.O_RDWR|os.O_CREATE, 0o666) //nolint:gosec // The umask decides who shares the cache.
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
		if err := os.MkdirAll(dir, 0o777); err != nil { //nolint:gosec // The umask decides who shares the cache.
			return fmt.Errorf("%w; set HF_HOME to a folder that you can write to", err)
		}
	}
	return nil
}
