package main

import (
	"archive/zip"
	"bytes"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"
)

func fakeLibtorch(minor int) fstest.MapFS {
	version := fmt.Appendf(nil, "#define TORCH_VERSION_MAJOR 2\n#define TORCH_VERSION_MINOR %d\n", minor)
	return fstest.MapFS{
		"libtorch/lib/libtorch_cpu.so":                {},
		"libtorch/include/torch/headeronly/version.h": {Data: version},
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func installed(t *testing.T, minor int) string {
	t.Helper()
	dir := filepath.Join(t.TempDir(), "Jo's files")
	must(t, os.CopyFS(dir, fakeLibtorch(minor)))
	return filepath.Join(dir, "libtorch")
}

// bare makes a machine with no libtorch and no programs, whose archive is served with `cut` bytes missing.
func bare(t *testing.T, cut *int) (bin string) {
	t.Helper()
	bin = t.TempDir()
	t.Setenv("XDG_CACHE_HOME", t.TempDir())
	t.Setenv("PATH", bin)
	for _, name := range []string{"LIBTORCH", "CONDA_PREFIX", "CXX"} {
		t.Setenv(name, "")
	}
	var archive bytes.Buffer
	w := zip.NewWriter(&archive)
	must(t, w.AddFS(fakeLibtorch(10)))
	must(t, w.Close())
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		_, _ = w.Write(archive.Bytes()[:archive.Len()-*cut])
	}))
	url := archiveURL
	places := systemPlaces
	archiveURL = server.URL
	systemPlaces = nil
	t.Cleanup(func() {
		server.Close()
		archiveURL = url
		systemPlaces = places
	})
	return bin
}

// says runs the command, checks what it reports, and returns the settings.
func says(t *testing.T, want string) string {
	t.Helper()
	var stdout, stderr bytes.Buffer
	err := run(t.Context(), &stdout, &stderr)
	if got := fmt.Sprint(&stderr, err); !strings.Contains(got, want) || (err == nil) != (stdout.Len() > 0) {
		t.Fatalf("got %q with settings %q, want %q", got, &stdout, want)
	}
	return stdout.String()
}

func program(t *testing.T, bin, name, body string) {
	t.Helper()
	must(t, os.WriteFile(filepath.Join(bin, name), []byte("#!/bin/sh\n"+body+"\n"), 0o700))
}

func TestLibtorchVariableWins(t *testing.T) {
	bare(t, new(0))
	root := installed(t, 11)
	t.Setenv("LIBTORCH", root)
	script := says(t, "libtorch 2.11 in "+root+" (from $LIBTORCH)")
	out, err := exec.Command("/bin/sh", "-c", script+`printf %s "$CGO_LDFLAGS"`).Output()
	if want := `"-L` + root + `/lib" "-Wl,-rpath,`; err != nil || !strings.Contains(string(out), want) {
		t.Errorf("CGO_LDFLAGS is %s (%v), want it to hold %s", out, err, want)
	}
	t.Setenv("CXX", "/somewhere/"+wrapperName)
	t.Setenv("EDSCORE_CXX", "g++")
	if says(t, "") != script {
		t.Error("running it again under its own settings changed them")
	}
	t.Setenv("LIBTORCH", installed(t, 16))
	says(t, "using libtorch 2.16")
	for _, minor := range []int{9, 17} {
		t.Setenv("LIBTORCH", installed(t, minor))
		says(t, "edscore needs 2.10 to 2.16")
	}
	t.Setenv("LIBTORCH", t.TempDir())
	says(t, "has no lib/libtorch_cpu.so")
}

func TestPythonsTorchIsUsedIfSupported(t *testing.T) {
	bin := bare(t, new(0))
	program(t, bin, "python3", fmt.Sprintf("echo %q", installed(t, 10)))
	says(t, "(Python's torch)")
	program(t, bin, "python3", fmt.Sprintf("echo %q", installed(t, 4)))
	says(t, "passing over libtorch 2.4")
}

func TestCondaIsPreferredToTheArchive(t *testing.T) {
	program(t, bare(t, new(0)), "mamba", fmt.Sprintf(`/bin/cp -r %q "$5"`, installed(t, 10)))
	says(t, "(from conda-forge, through mamba)")
	says(t, "(installed earlier by edscore-env)")
}

func TestABrokenDownloadIsNotKept(t *testing.T) {
	cut := 30
	bare(t, &cut)
	says(t, "try again")
	cut = 0
	says(t, "(from PyTorch's archive)")
	says(t, "(installed earlier by edscore-env)")
}

// cudaBuild returns a libtorch whose CUDA library links the given major version of the runtime.
func cudaBuild(t *testing.T, cuda int) string {
	t.Helper()
	root := installed(t, 11)
	runtime := fmt.Sprint("libcudart.so.", cuda)
	const script = `set -e
g++ -shared -x c++ /dev/null -Wl,-soname,$0 -o $0
g++ -shared -Wl,--no-as-needed $0 -o libc10_cuda.so
: > libtorch_cuda.so`
	cmd := exec.Command("sh", "-c", script, runtime)
	cmd.Dir = filepath.Join(root, "lib")
	if out, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	return root
}

func TestAGPUThatLibtorchCannotUseGetsACommand(t *testing.T) {
	cuda12 := cudaBuild(t, 12)
	cuda13 := cudaBuild(t, 13)
	bin := bare(t, new(0))
	program(t, bin, "nvidia-smi", `case $1 in *compute_cap) echo 8.0;; *) echo "NVIDIA A100, 550.54.15";; esac`)
	t.Setenv("LIBTORCH", installed(t, 10))
	says(t, "can't use the NVIDIA A100: it is a build for the CPU. "+
		"Run this, and then build again:\n  python3 -m pip install")
	t.Setenv("LIBTORCH", cuda13)
	says(t, "CUDA 13 needs driver 580 or later, and this one is 550")
	t.Setenv("LIBTORCH", cuda12)
	says(t, "(from $LIBTORCH)\n <nil>")
}

func TestNoLibraryThatNeedsTheDriverIsLinked(t *testing.T) {
	t.Setenv("LIBTORCH", cudaBuild(t, 13))
	t.Setenv("XDG_CACHE_HOME", t.TempDir())
	out, err := exec.Command("/bin/sh", "-c", says(t, "")+`printf %s "$CGO_LDFLAGS"`).Output()
	must(t, err)
	searchedFirst := strings.TrimPrefix(strings.Fields(string(out))[0], "-L")
	for library, hidden := range map[string]bool{"cuda": true, "caffe2_nvrtc": true, "torch_cuda": false} {
		if exists(filepath.Join(searchedFirst, "lib"+library+".a")) != hidden {
			t.Errorf("%s: is %s hidden by an empty archive? Want %v", out, library, hidden)
		}
	}
}
