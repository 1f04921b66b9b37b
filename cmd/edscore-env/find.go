package main

import (
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// supported lists the releases whose operators gotch and compat.h agree with.
var supported = []string{"2.10", "2.11"}

var systemPlaces = []string{"/usr/local/libtorch", "/opt/libtorch", "/usr/local"}

// libtorch is an installation: a folder with lib/ and include/.
type libtorch struct{ root, version, origin string }

func choose(ctx context.Context, cache string, log io.Writer) (libtorch, error) {
	if root := os.Getenv("LIBTORCH"); root != "" {
		lib, err := inspect(root, "from $LIBTORCH")
		if err != nil {
			return lib, fmt.Errorf("$LIBTORCH: %w; unset it to let edscore-env install one", err)
		}
		return lib, nil
	}
	for _, c := range candidates(ctx, cache) {
		lib, err := inspect(c.root, c.origin)
		if err == nil {
			return lib, nil
		}
		if lib.version != "" {
			fmt.Fprintf(log, "edscore-env: passing over %v\n", err)
		}
	}
	return install(ctx, cache, log)
}

// candidates lists where libtorch may be. The user's own come first, since they may have CUDA.
func candidates(ctx context.Context, cache string) []libtorch {
	var found []libtorch
	const where = "import importlib.util as u; print(u.find_spec('torch').submodule_search_locations[0])"
	if out, err := exec.CommandContext(ctx, "python3", "-c", where).Output(); err == nil {
		root := strings.TrimSpace(string(out))
		// conda's torch package links to libraries in the environment, where the headers are too.
		if lib, err := filepath.EvalSymlinks(filepath.Join(root, "lib", "libtorch_cpu.so")); err == nil {
			found = append(found, libtorch{root: filepath.Dir(filepath.Dir(lib)), origin: "Python's torch"})
		}
	}
	for _, root := range append([]string{os.Getenv("CONDA_PREFIX")}, systemPlaces...) {
		if root != "" {
			found = append(found, libtorch{root: root, origin: "already installed"})
		}
	}
	if root := pinnedRoot(cache); exists(filepath.Join(root, completeMark)) {
		found = append(found, libtorch{root: root, origin: "installed earlier by edscore-env"})
	}
	return found
}

var versionPattern = regexp.MustCompile(`(?s)define TORCH_VERSION_MAJOR (\d+).*define TORCH_VERSION_MINOR (\d+)`)

// inspect checks that root holds a libtorch that edscore builds against.
func inspect(root, origin string) (libtorch, error) {
	root, err := filepath.Abs(root)
	if err != nil {
		return libtorch{}, err
	}
	lib := libtorch{root: root, origin: origin}
	if !exists(filepath.Join(root, "lib", "libtorch_cpu.so")) {
		return lib, fmt.Errorf("%s has no lib/libtorch_cpu.so", root)
	}
	for _, header := range []string{"torch/headeronly/version.h", "torch/csrc/api/include/torch/version.h"} {
		text, _ := os.ReadFile(filepath.Join(root, "include", header)) // the version is in one of the two
		if m := versionPattern.FindSubmatch(text); m != nil {
			lib.version = fmt.Sprintf("%s.%s", m[1], m[2])
		}
	}
	if lib.version == "" {
		return lib, fmt.Errorf("%s has no libtorch headers under include/", root)
	}
	if !slices.Contains(supported, lib.version) {
		return lib, fmt.Errorf("libtorch %s in %s: edscore needs %s", lib.version, root, strings.Join(supported, " or "))
	}
	return lib, nil
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
