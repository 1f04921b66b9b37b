package main

import (
	"crypto/sha256"
	_ "embed"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/edscore-go/edscore/internal/data/folder"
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

// shimFiles gives, by name, the files that let gotch and c10d build against a libtorch.
func shimFiles(lib libtorch, compiler string) map[string]string {
	standard := "-std=c++17"
	if lib.minor >= firstCXX20 {
		standard = "-std=c++20"
	}
	files := map[string]string{
		"compat.h":       compatHeader,
		"gloo/context.h": glooHeader,
		wrapperName:      fmt.Sprintf(compilerScript, compiler, standard),
	}
	for _, name := range []string{"algorithm.h", "common/error.h", "rendezvous/store.h", "transport/device.h"} {
		files["gloo/"+name] = "#include <gloo/context.h>\n"
	}
	unwanted := neverLinked
	if !lib.hasCUDA() {
		unwanted = slices.Concat(neverLinked, cudaOnly)
	}
	for _, name := range unwanted {
		files["lib"+name+".a"] = "!<arch>\n"
	}
	return files
}

// writeShim writes those files into a folder of the cache, and returns it.
func writeShim(lib libtorch, compiler, cache string) (string, error) {
	files := shimFiles(lib, compiler)
	// Go's build cache sees these files' paths but not their contents, so the path changes with them.
	sum := sha256.Sum256(fmt.Append(nil, files, lib.version()))
	shim := filepath.Join(cache, fmt.Sprintf("shim-%x", sum[:6]))
	for name, content := range files {
		path := filepath.Join(shim, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			return "", err
		}
		if err := folder.WriteAtomically(path, []byte(content), 0o755); err != nil {
			return "", err
		}
	}
	return shim, nil
}
