package main

import (
	"archive/zip"
	"context"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"

	"github.com/gofrs/flock"
)

const (
	pinned = "2.10.0"
	// completeMark is written last, so a broken installation is never taken for a whole one.
	completeMark = ".complete"
)

var archiveURL = "https://download.pytorch.org/libtorch/cpu/libtorch-shared-with-deps-" + pinned + "%2Bcpu.zip"

func pinnedRoot(cache string) string { return filepath.Join(cache, "libtorch-"+pinned) }

// install puts the pinned CPU build into the cache.
func install(ctx context.Context, cache string, log io.Writer) (libtorch, error) {
	if runtime.GOOS != "linux" || runtime.GOARCH != "amd64" {
		return libtorch{}, fmt.Errorf("no libtorch is pinned for %s/%s; install %s and set LIBTORCH",
			runtime.GOOS, runtime.GOARCH, pinned)
	}
	root := pinnedRoot(cache)
	lock := flock.New(root + ".lock")
	if err := lock.Lock(); err != nil {
		return libtorch{}, err
	}
	defer lock.Close()
	if exists(filepath.Join(root, completeMark)) {
		if lib, err := inspect(root, "installed meanwhile by another edscore-env"); err == nil {
			return lib, nil
		}
	}
	if err := os.RemoveAll(root); err != nil {
		return libtorch{}, err
	}
	origin, fetch := chooseInstaller(ctx, root, log)
	fmt.Fprintf(log, "edscore-env: installing libtorch %s from %s\n", pinned, origin)
	if err := fetch(); err != nil {
		return libtorch{}, fmt.Errorf("installing libtorch from %s: %w; "+
			"try again, or install %s yourself and set LIBTORCH", origin, err, pinned)
	}
	lib, err := inspect(root, "from "+origin)
	if err != nil {
		return lib, err
	}
	return lib, os.WriteFile(filepath.Join(root, completeMark), nil, 0o644)
}

// chooseInstaller returns a function that fills root, and where it gets libtorch from. It prefers conda-forge.
func chooseInstaller(ctx context.Context, root string, log io.Writer) (origin string, fetch func() error) {
	for _, name := range []string{"micromamba", "mamba", "conda"} {
		tool, err := exec.LookPath(name)
		if err != nil {
			continue
		}
		cmd := exec.CommandContext(ctx, tool, "create", "--yes", "--quiet", "--prefix", root,
			"--override-channels", "--channel", "conda-forge", "libtorch="+pinned+"=cpu_mkl*")
		cmd.Stdout = log
		cmd.Stderr = log
		return "conda-forge, through " + name, cmd.Run
	}
	return "PyTorch's archive", func() error { return unpackArchive(ctx, root) }
}

func unpackArchive(ctx context.Context, root string) error {
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, archiveURL, nil)
	if err != nil {
		return err
	}
	resp, err := http.DefaultClient.Do(req)
	if err != nil {
		return err
	}
	defer resp.Body.Close()
	if resp.StatusCode != http.StatusOK {
		return fmt.Errorf("%s: %s", archiveURL, resp.Status)
	}
	file, err := os.Create(root + ".zip")
	if err != nil {
		return err
	}
	defer os.Remove(file.Name())
	defer file.Close()
	size, err := io.Copy(file, resp.Body)
	if err != nil {
		return err
	}
	archive, err := zip.NewReader(file, size)
	if err != nil {
		return err
	}
	tree, err := fs.Sub(archive, "libtorch")
	if err != nil {
		return err
	}
	return os.CopyFS(root, tree)
}
