// Package hub finds an encoder's checkpoint: in a folder, or on the Hugging Face hub by way of the
// cache that Python's huggingface_hub also uses.
//
// It honours HF_HOME, HF_HUB_CACHE, HF_ENDPOINT, HF_TOKEN, HF_TOKEN_PATH, HF_HUB_OFFLINE,
// TRANSFORMERS_OFFLINE, HF_HUB_ETAG_TIMEOUT and HF_HUB_DOWNLOAD_TIMEOUT.
package hub

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
)

// ErrUnavailable marks a model that is not in the cache and that the hub did not supply.
var ErrUnavailable = errors.New("model unavailable")

var (
	validName   = regexp.MustCompile(`^(\w[\w.-]*/)?\w[\w.-]*$`)
	validCommit = regexp.MustCompile(`^[0-9a-f]{40}$`)
)

// Progress hears how many bytes of a file have been downloaded. total is negative if the hub doesn't say.
// It is called on the caller's goroutine, and never for a file that is in the cache.
type Progress func(file string, done, total int64)

// Fetch returns a folder that holds config.json, the tokenizer's files, and the weights:
// in safetensors, perhaps sharded, or else pytorch_model.bin. An existing folder is returned as
// it is. Any other argument names a model on the hub, whose main branch is downloaded into the
// cache, or is taken from there when the hub doesn't answer. NAME@COMMIT pins it to a
// commit, and asks the hub nothing once the cache has that. Only [ModelTypes] are accepted.
//
// progress may be nil.
func Fetch(ctx context.Context, nameOrFolder string, progress Progress) (dir string, err error) {
	return wholeCheckpoint.fetch(ctx, nameOrFolder, progress)
}

// FetchTokenizer is [Fetch] without the weights, for any architecture.
func FetchTokenizer(ctx context.Context, nameOrFolder string, progress Progress) (dir string, err error) {
	return tokenizerOnly.fetch(ctx, nameOrFolder, progress)
}

func (n fileSet) fetch(ctx context.Context, nameOrFolder string, progress Progress) (dir string, err error) {
	info, err := os.Stat(nameOrFolder)
	name, pin, pinned := strings.Cut(nameOrFolder, "@")
	switch {
	case err == nil && info.IsDir():
		dir = nameOrFolder
		err = n.check(dir)
	case err == nil:
		err = errors.New("this is a file; give the folder that holds config.json and the weights")
	case !validName.MatchString(name) || strings.Contains(name, "..") || strings.Contains(name, "--"):
		err = errors.New("there is no such folder, " +
			"and it is not a Hugging Face name such as google-bert/bert-base-uncased")
	case pinned && !validCommit.MatchString(pin):
		err = errors.New("what follows @ must be a commit's 40 hexadecimal digits, as run.json records them, " +
			"since a branch or a tag can move")
	default:
		dir, err = n.fetchByName(ctx, name, pin, progress)
	}
	if err != nil {
		return "", fmt.Errorf("%s: %w", nameOrFolder, err)
	}
	return dir, nil
}

// Commit returns the commit of a folder that [Fetch] returned for a name on the hub.
func Commit(dir string) string { return filepath.Base(dir) }

// fetchByName follows the main branch if pin is empty.
func (n fileSet) fetchByName(ctx context.Context, name, pin string, progress Progress) (string, error) {
	c, err := openCache(name)
	if err != nil {
		return "", err
	}
	if pin != "" && n.check(c.snapshot(pin)) == nil {
		return c.snapshot(pin), nil
	}
	known := cmp.Or(pin, c.main())
	if variable := offlineVariable(); variable != "" {
		offline := fmt.Errorf("%w: %s is set and the cache has no whole copy; unset it to download one",
			ErrUnavailable, variable)
		return c.fallback(n, known, offline)
	}
	r, err := openRemote(name, progress)
	if err != nil {
		return "", err
	}
	r.waits = known == "" || n.check(c.snapshot(known)) != nil
	dir, err := n.update(ctx, r, c, pin)
	switch {
	case err != nil && ctx.Err() != nil:
		return "", ctx.Err()
	case errors.Is(err, ErrUnavailable):
		return c.fallback(n, known, err)
	}
	return dir, err
}

// update brings the cache up to a pinned commit, or to the hub's main branch. The cache's reference to that branch
// moves last, so an interrupted update leaves the earlier snapshot in use.
func (n fileSet) update(ctx context.Context, r *remote, c cache, pin string) (string, error) {
	config, err := r.describe(ctx, cmp.Or(pin, "main"), configFile)
	if err != nil {
		return "", err
	}
	commit := config.commit
	if pin != "" && commit != pin {
		return "", fmt.Errorf("the hub answered with commit %s", commit)
	}
	store := func(f file) error {
		return c.store(ctx, commit, f, func(w *os.File) error { return r.download(ctx, commit, f, w) })
	}
	get := func(name string) error {
		f, err := r.describe(ctx, commit, name)
		if err != nil {
			return err
		}
		return store(f)
	}
	if err := store(config); err != nil {
		return "", err
	}
	if err := n.checkArchitecture(c.snapshot(commit)); err != nil {
		return "", err
	}
	for _, p := range n.parts {
		if err := p.get(c, commit, get); err != nil {
			return "", err
		}
	}
	// A tokenizer alone doesn't move the reference, so that a whole copy stays the one to use offline.
	if pin != "" || (!n.hasWeights && c.main() != "") {
		return c.snapshot(commit), nil
	}
	return c.snapshot(commit), c.setMain(commit)
}

// get brings the first of the part's files that the hub has into the cache, with any shards that it lists.
func (p part) get(c cache, commit string, get func(name string) error) error {
	for _, name := range p.names {
		err := get(name)
		if errors.Is(err, errNotFound) {
			c.markAbsent(commit, name)
			continue
		}
		if err == nil && name == shardIndex {
			err = getShards(c.snapshot(commit), get)
		}
		if err != nil {
			return err
		}
		break
	}
	return p.check(c.snapshot(commit))
}

func getShards(snapshot string, get func(name string) error) error {
	shards, err := Shards(snapshot)
	if err != nil {
		return err
	}
	for _, shard := range shards {
		if err := get(shard); err != nil {
			return err
		}
	}
	return nil
}
