package main

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// settings writes the files that the build needs, and returns a shell script that sets the environment.
func settings(lib libtorch, cache string) (string, error) {
	compiler := cmp.Or(os.Getenv("CXX"), "g++")
	if strings.Contains(compiler, wrapperName) { // the settings are already in force
		compiler = cmp.Or(os.Getenv("EDSCORE_CXX"), "g++")
	}
	shim, err := writeShim(lib, compiler, cache)
	if err != nil {
		return "", err
	}
	variables := []struct{ name, value string }{
		{"CGO_ENABLED", "1"},
		{"CGO_CXXFLAGS", goFlags(compileFlags(lib, shim)...)},
		{"CGO_LDFLAGS", goFlags(linkFlags(lib, shim)...)},
		{"CXX", goFlags(filepath.Join(shim, wrapperName))},
		{"EDSCORE_CXX", compiler},
		{"EDSCORE_LIBTORCH", lib.root},
	}
	var script strings.Builder
	for _, v := range variables {
		fmt.Fprintf(&script, "export %s='%s'\n", v.name, strings.ReplaceAll(v.value, "'", `'\''`))
	}
	return script.String(), nil
}

func compileFlags(lib libtorch, shim string) []string {
	include := filepath.Join(lib.root, "include")
	flags := []string{
		"-isystem", include,
		"-isystem", filepath.Join(include, "torch/csrc/api/include"),
		"-isystem", shim,
	}
	if lib.hasCUDA() {
		flags = append(flags, "-DEDSCORE_CUDA")
		for _, dir := range cudaHeaders(lib.root) {
			flags = append(flags, "-isystem", dir)
		}
	}
	return flags
}

func linkFlags(lib libtorch, shim string) []string {
	libraries := filepath.Join(lib.root, "lib")
	flags := []string{"-L" + shim, "-L" + libraries, "-Wl,-rpath," + libraries}
	if lib.hasCUDA() {
		// Nothing refers to libtorch_cuda by name, so the linker would drop it and CUDA would look absent.
		flags = append(flags, "-Wl,--no-as-needed", "-Wl,--allow-shlib-undefined")
	}
	return flags
}

// cudaHeaders lists the folders that may hold what NCCL's backend needs:
// those that pip puts beside torch, then the toolkit's.
func cudaHeaders(root string) []string {
	dirs, _ := filepath.Glob(filepath.Join(root, "../nvidia/*/include")) // with none, Gloo is used
	toolkit := cmp.Or(os.Getenv("CUDA_HOME"), "/usr/local/cuda")
	dirs = append(dirs, filepath.Join(toolkit, "include"), filepath.Join(root, "../triton/backends/nvidia/include"))
	return slices.DeleteFunc(dirs, func(dir string) bool { return !exists(dir) })
}

// goFlags joins arguments as the go command splits them.
func goFlags(args ...string) string {
	quoted := make([]string, len(args))
	for i, arg := range args {
		quoted[i] = arg
		if strings.ContainsAny(arg, " '") {
			quoted[i] = `"` + arg + `"`
		}
	}
	return strings.Join(quoted, " ")
}
