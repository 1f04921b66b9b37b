// Command edscore-env finds or installs libtorch and prints the cgo settings
// that build edscore against it:
//
//	eval "$(edscore-env)"
//
// It uses $LIBTORCH if that is set, else a supported libtorch that is already
// installed (a Python torch counts), else it installs a pinned one in the user's
// cache. It says on stderr which it chose, and what to install if that one
// can't use the machine's GPU.
package main

import (
	"context"
	"fmt"
	"io"
	"os"
	"os/signal"
	"path/filepath"

	"github.com/edscore-go/edscore/internal/nvidia"
)

func main() {
	if len(os.Args) > 1 {
		fmt.Fprintln(os.Stderr, `usage: eval "$(edscore-env)"`)
		fmt.Fprintln(os.Stderr, "Set LIBTORCH to a libtorch folder to choose it yourself.")
		os.Exit(2)
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	err := run(ctx, os.Stdout, os.Stderr)
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, "edscore-env:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context, stdout, stderr io.Writer) error {
	cache, err := os.UserCacheDir()
	if err != nil {
		return err
	}
	cache = filepath.Join(cache, "edscore")
	if err := os.MkdirAll(cache, 0o755); err != nil {
		return err
	}
	lib, err := choose(ctx, cache, stderr)
	if err != nil {
		return err
	}
	fmt.Fprintf(stderr, "edscore-env: using libtorch %s in %s (%s)\n", lib.version(), lib.root, lib.origin)
	warnOfIdleGPU(ctx, lib, stderr)
	script, err := settings(lib, cache)
	if err != nil {
		return err
	}
	_, err = io.WriteString(stdout, script)
	return err
}

// warnOfIdleGPU says so if the machine has a GPU that lib can't use.
func warnOfIdleGPU(ctx context.Context, lib libtorch, stderr io.Writer) {
	gpu, found := nvidia.Find(ctx)
	if !found {
		return
	}
	cuda, err := lib.cudaVersion()
	if err != nil {
		fmt.Fprintf(stderr, "edscore-env: can't tell whether this libtorch suits the %s: %v; `edscore doctor` will\n",
			gpu.Name, err)
		return
	}
	if advice := gpu.Advice(cuda); advice != "" {
		fmt.Fprintln(stderr, "edscore-env:", advice)
	}
}
