//go:build !unix && !windows

package plugins

import (
	"errors"
	"os/exec"
)

type group struct{}

func startInGroup(*exec.Cmd, string) (*group, error) {
	return nil, errors.New("this system can't run plugins")
}

func (*group) end() {}
