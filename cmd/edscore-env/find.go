package main

import (
	"context"
	"debug/elf"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
)

// The releases of libtorch 2 whose operators gotch and compat.h agree with.
const (
	oldestMinor = 10
	newestMinor = 16
)

var systemPlaces = []string{"/usr/local/libtorch", "/opt/libtorch", "/usr/local"}

// libtorch is an installation: a folder with lib/ and include/.
type libtorch struct {
	root string
	// origin says how it was found, as in "Python's torch".
	origin       string
	major, minor int
}

func (l libtorch) version() string { return fmt.Sprintf("%d.%d", l.major, l.minor) }

func (l libtorch) hasCUDA() bool { return exists(filepath.Join(l.root, "lib", "libtorch_cuda.so")) }

// cudaVersion returns the major version of the CUDA runtime that a CUDA build links, and zero for a CPU build.
func (l libtorch) cudaVersion() (int, error) {
	if !l.hasCUDA() {
		return 0, nil
	}
	library, err := elf.Open(filepath.Join(l.root, "lib", "libc10_cuda.so"))
	if err != nil {
		return 0, err
	}
	defer library.Close()
	needed, err := library.ImportedLibraries()
	if err != nil {
		return 0, err
	}
	m := runtimePattern.FindStringSubmatch(strings.Join(needed, " "))
	if m == nil {
		return 0, errors.New("libc10_cuda.so links no CUDA runtime")
	}
	return strconv.Atoi(m[1])
}

// runtimePattern also matches the names in PyTorch's archives, which have a hash in them.
var runtimePattern = regexp.MustCompile(`libcudart\S*\.so\.(\d+)`)

// choose returns the libtorch to build against, and installs one if there is none.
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
		if lib.major > 0 {
			fmt.Fprintf(log, "edscore-env: passing over %v\n", err)
		}
	}
	return install(ctx, cache, log)
}

// candidates lists where libtorch may be. The user's own come first, since they may have CUDA.
func candidates(ctx context.Context, cache string) []libtorch {
	var found []libtorch
	if root := pythonsTorch(ctx); root != "" {
		found = append(found, libtorch{root: root, origin: "Python's torch"})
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

// pythonsTorch returns the root of the libtorch that Python's torch uses. It is empty if there is none.
func pythonsTorch(ctx context.Context) string {
	const where = "import importlib.util as u; print(u.find_spec('torch').submodule_search_locations[0])"
	out, err := exec.CommandContext(ctx, "python3", "-c", where).Output()
	if err != nil {
		return ""
	}
	// conda's torch package links to libraries in the environment, where the headers are too.
	library, err := filepath.EvalSymlinks(filepath.Join(strings.TrimSpace(string(out)), "lib", "libtorch_cpu.so"))
	if err != nil {
		return ""
	}
	return filepath.Dir(filepath.Dir(library))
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
			lib.major, _ = strconv.Atoi(string(m[1])) // the pattern admits only digits
			lib.minor, _ = strconv.Atoi(string(m[2]))
		}
	}
	if lib.major == 0 {
		return lib, fmt.Errorf("%s has no libtorch headers under include/", root)
	}
	if lib.major != 2 || lib.minor < oldestMinor || lib.minor > newestMinor {
		return lib, fmt.Errorf("libtorch %s in %s: edscore needs 2.%d to 2.%d",
			lib.version(), root, oldestMinor, newestMinor)
	}
	return lib, nil
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
