//go:build !unix

package plugins

import (
	"errors"
	"os/exec"
)

type group struct{}

func startInGroup(*exec.Cmd, string) (*group, error) {
	return nil, errors.New("running plugins needs a Unix system")
}

func (*group) end() {}
