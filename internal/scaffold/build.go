package scaffold

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
)

// Build builds a Go package, given as PACKAGE@VERSION, into the program at an absolute path. The go command's
// messages go to log.
//
// "go install" refuses a module that has a replace line, as a new plugin does. So the package is built as a dependency
// of a module made for the purpose, whose own replace line stands for the plugin's.
func Build(ctx context.Context, pkg, version, program string, log io.Writer) error {
	dir, err := os.MkdirTemp("", "edscore-plugin-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	p := &Plugin{files: map[string][]byte{}}
	if err := errors.Join(p.addModuleFiles("edscore-plugin-install"), p.copyPackages()); err != nil {
		return err
	}
	if err := p.writeFiles(dir); err != nil {
		return err
	}
	for _, args := range [][]string{
		{"get", "--", pkg + "@" + version},
		{"build", "-mod=mod", "-trimpath", "-buildvcs=false", "-o", program, "--", pkg},
	} {
		cmd := exec.CommandContext(ctx, "go", args...)
		cmd.Dir = dir
		cmd.Env = append(cmd.Environ(), "GOWORK=off", "GOOS=", "GOARCH=")
		cmd.Stderr = log
		err := cmd.Run()
		if errors.Is(err, exec.ErrNotFound) {
			return errors.New("building a plugin needs Go, which is not in PATH; get it from https://go.dev/dl")
		}
		if err != nil {
			return errors.Join(ctx.Err(), fmt.Errorf("go %s of %s@%s: %w", args[0], pkg, version, err))
		}
	}
	return nil
}
