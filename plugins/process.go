package plugins

import (
	"context"
	"errors"
	"io"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/hashicorp/go-hclog"
	"github.com/hashicorp/go-plugin/runner"
)

const (
	// grace is how long a plugin has to exit once its standard input is closed.
	grace = 2 * time.Second
	// drain is how long its output is read after it has exited, if a child holds the pipes open.
	drain = 500 * time.Millisecond
	// settle is how long to wait for a live plugin's stderr to catch up with its reply.
	settle = 50 * time.Millisecond
)

// process is one run of a plugin's program. It is go-plugin's runner.Runner, in place
// of the usual one, so that the plugin has a process group and a pipe from the host.
type process struct {
	cmd       *exec.Cmd
	socketDir string
	stdout    firstLine
	handshake io.ReadCloser // what go-plugin reads as stdout
	stderr    tail          // and the rest of stdout
	exited    chan struct{}

	mu      sync.Mutex
	started bool
	killed  bool
	stdin   io.Closer // the plugin exits when it is closed
	group   *group
}

func newProcess(path string, env []string) *process {
	p := &process{cmd: exec.Command(path), exited: make(chan struct{})}
	p.handshake, p.stdout.to = io.Pipe()
	p.stdout.rest = &p.stderr
	p.cmd.Env = slices.Clone(env)
	p.cmd.Stdout = &p.stdout
	p.cmd.Stderr = &p.stderr
	p.cmd.WaitDelay = drain
	return p
}

// runner takes the handshake's variables, and a new folder of mode 0700 for the socket.
func (p *process) runner(_ hclog.Logger, template *exec.Cmd, socketDir string) (runner.Runner, error) {
	p.cmd.Env = append(p.cmd.Env, template.Env...)
	p.socketDir = socketDir
	return p, nil
}

func (p *process) Start(context.Context) (err error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.killed {
		return errors.New("cancelled")
	}
	p.stdin, err = p.cmd.StdinPipe()
	if err != nil {
		return err
	}
	p.group, err = startInGroup(p.cmd, p.socketDir)
	if err != nil {
		return err
	}
	p.started = true
	go func() {
		_ = p.cmd.Wait() // outcome reports how it ended
		p.group.end()
		_ = p.stdout.to.Close()
		close(p.exited)
	}()
	return nil
}

// stop asks the plugin to exit, insists after the grace period, and waits.
func (p *process) stop() {
	if p.started {
		_ = p.stdin.Close()
		select {
		case <-p.exited:
		case <-time.After(grace):
			p.kill()
			<-p.exited
		}
	}
	_ = os.RemoveAll(p.socketDir)
}

// kill ends the plugin at once. Its group follows when it has been waited for.
func (p *process) kill() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.killed = true
	if p.started {
		_ = p.cmd.Process.Kill() // it may have exited already
	}
}

func (p *process) hasExited() bool {
	select {
	case <-p.exited:
		return true
	default:
		return false
	}
}

// outcome says how a process that has exited ended.
func (p *process) outcome() string { return p.cmd.ProcessState.String() }

// stderrTail returns the end of the plugin's stderr.
func (p *process) stderrTail() string {
	select {
	case <-p.exited:
	case <-time.After(settle):
	}
	return p.stderr.String()
}

func (p *process) Kill(context.Context) error {
	p.kill()
	return nil
}

func (p *process) Wait(context.Context) error {
	<-p.exited
	return nil
}

func (p *process) Stdout() io.ReadCloser           { return p.handshake }
func (p *process) Stderr() io.ReadCloser           { return io.NopCloser(strings.NewReader("")) }
func (p *process) Name() string                    { return p.cmd.Path }
func (p *process) Diagnose(context.Context) string { return "" }

func (p *process) ID() string {
	if !p.started {
		return ""
	}
	return strconv.Itoa(p.cmd.Process.Pid)
}

func (p *process) PluginToHost(network, address string) (string, string, error) {
	return network, address, checkAddress(network, address)
}

func (p *process) HostToPlugin(network, address string) (string, string, error) {
	return network, address, nil
}
