package main

import (
	"cmp"
	"crypto/sha256"
	_ "embed"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/google/renameio/v2"
)

var (
	//go:embed shim/compat.h
	compatHeader string
	//go:embed shim/gloo.h
	glooHeader string
)

// compilerScript wraps the C++ compiler. gotch's one huge file needs compat.h, and
// builds three times faster without the -O3 -g that it puts after our flags.
// The language's standard comes last for the same reason: gotch asks for C++17.
const compilerScript = `#!/bin/sh
case "$*" in
*torch_api.cpp*) exec %[1]s "$@" %[2]s -include "$(dirname "$0")/compat.h" -O1 -g0 -w ;;
*) exec %[1]s "$@" %[2]s -g0 ;;
esac
`

// gotch always links these libraries. An empty archive stands in for each that edscore doesn't want, in a folder
// that the linker searches first. Some of them need the driver, and would keep a program from starting without one.
var (
	neverLinked = []string{"cuda", "cudart", "cublas", "cudnn", "caffe2_nvrtc", "nvrtc-builtins", "nvrtc", "nvToolsExt"}
	cudaOnly    = []string{"c10_cuda", "torch_cuda"}
)

// firstCXX20 is the minor version from which libtorch is compiled as C++20.
const firstCXX20 = 12

const wrapperName = "edscore-c++"

// settings writes the files that the build needs, and returns a shell script that sets the environment.
func settings(lib libtorch, cache string) (string, error) {
	compiler := cmp.Or(os.Getenv("CXX"), "g++")
	if strings.Contains(compiler, wrapperName) { // the settings are already in force
		compiler = cmp.Or(os.Getenv("EDSCORE_CXX"), "g++")
	}
	standard := "-std=c++17"
	if lib.minor >= firstCXX20 {
		standard = "-std=c++20"
	}
	files := map[string]string{"compat.h": compatHeader, wrapperName: fmt.Sprintf(compilerScript, compiler, standard)}
	unwanted := neverLinked
	if !lib.hasCUDA() {
		unwanted = slices.Concat(neverLinked, cudaOnly)
	}
	for _, name := range unwanted {
		files["lib"+name+".a"] = "!<arch>\n"
	}
	files["gloo/context.h"] = glooHeader
	for _, name := range []string{"algorithm.h", "common/error.h", "rendezvous/store.h", "transport/device.h"} {
		files["gloo/"+name] = "#include <gloo/context.h>\n"
	}
	// Go's build cache sees these files' paths but not their contents, so the path changes with them.
	sum := sha256.Sum256(fmt.Append(nil, files, lib.version()))
	shim := filepath.Join(cache, fmt.Sprintf("shim-%x", sum[:6]))
	for name, content := range files {
		path := filepath.Join(shim, name)
		if err := cmp.Or(os.MkdirAll(filepath.Dir(path), 0o755), renameio.WriteFile(path, []byte(content), 0o755)); err != nil {
			return "", err
		}
	}

	include, libs := filepath.Join(lib.root, "include"), filepath.Join(lib.root, "lib")
	compile := []string{"-isystem", include, "-isystem", filepath.Join(include, "torch/csrc/api/include"), "-isystem", shim}
	link := []string{"-L" + shim, "-L" + libs, "-Wl,-rpath," + libs}
	if lib.hasCUDA() {
		// Nothing refers to it by name, so the linker would drop it and CUDA would look absent.
		link = append(link, "-Wl,--no-as-needed", "-Wl,--allow-shlib-undefined")
		compile = append(compile, "-DEDSCORE_CUDA")
		for _, dir := range cudaHeaders(lib.root) {
			compile = append(compile, "-isystem", dir)
		}
	}
	var script strings.Builder
	for _, v := range [][2]string{
		{"CGO_ENABLED", "1"},
		{"CGO_CXXFLAGS", goFlags(compile...)},
		{"CGO_LDFLAGS", goFlags(link...)},
		{"CXX", goFlags(filepath.Join(shim, wrapperName))},
		{"EDSCORE_CXX", compiler},
		{"EDSCORE_LIBTORCH", lib.root},
	} {
		fmt.Fprintf(&script, "export %s='%s'\n", v[0], strings.ReplaceAll(v[1], "'", `'\''`))
	}
	return script.String(), nil
}

// cudaHeaders lists the folders that may hold what NCCL's backend needs: those that pip puts beside torch, then the toolkit's.
func cudaHeaders(root string) []string {
	dirs, _ := filepath.Glob(filepath.Join(root, "../nvidia/*/include")) // with none, Gloo is used
	dirs = append(dirs, filepath.Join(cmp.Or(os.Getenv("CUDA_HOME"), "/usr/local/cuda"), "include"), filepath.Join(root, "../triton/backends/nvidia/include"))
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
