//go:build unix

package plugins

import (
	"io"
	"os/exec"
	"syscall"
)

// watchScript waits for the end of a pipe that only the host holds, which comes when
// the host dies in any way. It then removes the socket's folder and kills its own group.
const watchScript = `read -r _; rm -rf -- "$1"; kill -s KILL 0`

// group is a process group that holds a plugin, whatever it starts, and a shell that
// ends them all if the host dies. That covers a plugin that is stuck or ignores its stdin.
type group struct {
	id      int
	watcher *exec.Cmd // nil on a system with no shell
	pipe    io.Closer
}

func startInGroup(cmd *exec.Cmd, socketDir string) (*group, error) {
	watcher := exec.Command("/bin/sh", "-c", watchScript, "edscore-plugin-watch", socketDir)
	watcher.Env = []string{"PATH=/usr/bin:/bin"}
	watcher.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	pipe, err := watcher.StdinPipe()
	if err != nil {
		return nil, err
	}
	g := &group{pipe: pipe}
	if err := watcher.Start(); err == nil {
		g.id = watcher.Process.Pid
		g.watcher = watcher
	}
	// With no watcher the id is 0, and the plugin leads a group of its own.
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true, Pgid: g.id}
	if err := cmd.Start(); err != nil {
		g.end()
		return nil, err
	}
	if g.id == 0 {
		g.id = cmd.Process.Pid
	}
	return g, nil
}

// end kills every process in the group. The watcher is waited for only afterwards, so
// the id can't have passed to another group.
func (g *group) end() {
	if g.id > 0 {
		_ = syscall.Kill(-g.id, syscall.SIGKILL)
	}
	_ = g.pipe.Close()
	if g.watcher != nil {
		_ = g.watcher.Wait()
	}
}
