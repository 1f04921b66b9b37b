package plugins

import (
	"bufio"
	"context"
	"errors"
	"log/slog"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/edscore-go/edscore/pretrain"
	"github.com/edscore-go/edscore/pretrain/pretraintest"
	"github.com/edscore-go/edscore/registry"
)

func prepareOnce(ctx context.Context, o pretrain.Objective) error {
	s := pretraintest.LogSchema()
	_, err := o.Prepare(ctx, s, pretraintest.NewBatch(s, 1, 20, 30))
	return err
}

func wantFault(t *testing.T, c *testPlugin, err error, parts ...string) {
	t.Helper()
	wantError(t, err, append(parts, "plugin "+c.path+": ")...)
	if !errors.Is(err, pretrain.ErrFault) {
		t.Errorf("not a fault: %v", err)
	}
}

func wantLaunches(t *testing.T, c *testPlugin, want int) {
	t.Helper()
	if got := len(c.pids()); got != want {
		t.Errorf("the plugin was started %d times, want %d", got, want)
	}
}

func TestBadReplies(t *testing.T) {
	const stderr = "the end of its stderr:\n    last words"
	for role, want := range map[string][]string{
		"oversized":       {"too large", "1048576 bytes", stderr},
		"wrong shape":     {"bad reply to Prepare", `head "response": wrong shape`, stderr},
		"id out of range": {`feature "exercise": id 9999 at index 0 is out of range`, stderr},
		"NaN":             {`feature "exp_time": the value at index 0 is NaN`, stderr},
		"bad plan":        {"bad reply to Plan", `"mood" is not one of`, stderr},
		"panic":           {"panic: out of ideas", "main_test.go", stderr},
		"plan field":      {"unknown field 99 in Plan"},
		"head field":      {"unknown field 99 in Head"},
		"task field":      {"unknown field 99 in Task"},
		"column field":    {"unknown field 99 in Column"},
		"head kind":       {`head "response" is of kind 256, which this edscore can't train`, "for a newer edscore"},
		"level":           {"unknown Level 256"},
		"ragged bytes":    {"201 bytes"},
	} {
		t.Run(role, func(t *testing.T) {
			t.Parallel()
			c := newTestPlugin(t, role)
			c.opts.MaxReplyBytes = 1 << 20
			wantFault(t, c, prepareOnce(t.Context(), c.actor(t)), want...)
			wantLaunches(t, c, 2) // to describe and to work: a bad reply isn't retried
		})
	}
}

func TestBadStarts(t *testing.T) {
	for name, tc := range map[string]struct {
		script string
		want   []string
	}{
		"stray output":   {"", []string{`printed "loading weights\n" on stdout before its handshake`}},
		"version 2":      {"", []string{"protocol version 2", "speaks version 1"}},
		"endless output": {"while :; do printf 0123456789; done", []string{"on stdout before its handshake"}},
		"no line end":    {"printf hello", []string{`printed "hello"`}},
		"tcp":            {"echo '1|1|tcp|unused|grpc'; exec cat", []string{"listens on a Unix socket"}},
		"early exit": {
			"echo no module named grpc >&2; exit 4",
			[]string{"ended before its handshake (exit status 4)", "no module named grpc"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			c := newTestPlugin(t, name)
			if tc.script != "" {
				c.script(t, tc.script)
			}
			_, err := Load(t.Context(), registry.New(), []string{c.path}, c.opts)
			wantFault(t, c, err, tc.want...)
			wantLaunches(t, c, 1)
		})
	}
}

func TestNoHandshake(t *testing.T) {
	c := newTestPlugin(t, "").script(t, "echo still thinking >&2; exec sleep 300")
	t.Parallel()
	c.opts.StartTimeout = 3 * time.Second
	_, err := Load(t.Context(), registry.New(), []string{c.path}, c.opts)
	wantFault(t, c, err, "no handshake within 3s", "still thinking")
	wantLaunches(t, c, 1)
}

func TestHang(t *testing.T) {
	t.Parallel()
	c := newTestPlugin(t, "hang")
	reg, host := c.load(t)
	o := build(t, reg, "actor", nil)
	if _, err := o.Plan(t.Context(), pretraintest.LogSchema()); err != nil {
		t.Fatal(err)
	}
	host.plugins[0].opts.CallTimeout = 2 * time.Second // only now, so that a slow start can't trip it
	wantFault(t, c, prepareOnce(t.Context(), o), "it hung: no answer to Prepare within 2s", "last words")
	c.wantAllGone(t)
	wantFault(t, c, prepareOnce(t.Context(), o), "it hung")
	wantLaunches(t, c, 2)
}

func TestCancellingIsNoFault(t *testing.T) {
	t.Parallel()
	o := newTestPlugin(t, "hang").actor(t)
	ctx, cancel := context.WithTimeout(t.Context(), 200*time.Millisecond)
	defer cancel()
	if err := prepareOnce(ctx, o); !errors.Is(err, context.DeadlineExceeded) || errors.Is(err, pretrain.ErrFault) {
		t.Errorf("got %v, want the context's error", err)
	}
	if _, err := o.Plan(t.Context(), pretraintest.LogSchema()); err != nil {
		t.Errorf("after a cancelled call: %v", err)
	}
}

func TestCrashesChangeNoResult(t *testing.T) {
	t.Parallel()
	c := newTestPlugin(t, "crash on the fourth call")
	var log tail
	c.opts.Restarts = 2
	c.opts.Logger = slog.New(slog.NewTextHandler(&log, nil))
	o, s := c.actor(t), pretraintest.LogSchema()
	var workers sync.WaitGroup
	for worker := range uint64(4) {
		workers.Go(func() {
			for step := range uint64(4) {
				b := pretraintest.NewBatch(s, 4*worker+step, 20, 30)
				want, _ := pretrain.AM{}.Prepare(t.Context(), s, b)
				got, err := o.Prepare(t.Context(), s, b)
				if diff := cmp.Diff(want, got); err != nil || diff != "" {
					t.Errorf("%v\n%s", err, diff)
				}
			}
		})
	}
	workers.Wait()
	if len(c.pids()) < 1+16/3 || !strings.Contains(log.String(), "restarting a plugin") {
		t.Errorf("%d processes, and the log has: %s", len(c.pids()), &log)
	}
}

func TestCrashingEveryTime(t *testing.T) {
	t.Parallel()
	c := newTestPlugin(t, "crash")
	err := prepareOnce(t.Context(), c.actor(t))
	wantFault(t, c, err, "crashed in Prepare (exit status 3), and 3 restarts didn't help", "last words")
	wantLaunches(t, c, 1+1+3)
}

func TestRestartRefusesAChangedFile(t *testing.T) {
	c := newTestPlugin(t, "crash")
	c.script(t, "exec '"+c.path+"'")
	o := c.actor(t)
	c.script(t, "exit 0")
	wantFault(t, c, prepareOnce(t.Context(), o), "changed after it was loaded")
}

func TestOutputAfterTheHandshakeIsHarmless(t *testing.T) {
	t.Parallel()
	o := newTestPlugin(t, "chatty").actor(t)
	for range 3 {
		if err := prepareOnce(t.Context(), o); err != nil {
			t.Fatal(err)
		}
	}
}

func TestEnvironmentIsNotInherited(t *testing.T) {
	t.Setenv("EDSCORE_TEST_SECRET", "hunter2")
	_, err := newTestPlugin(t, "environment").actor(t).Plan(t.Context(), pretraintest.LogSchema())
	wantError(t, err, "mode=-rwx------", "PATH=", "EDSCORE_TEST_ROLE=environment")
	if err != nil && strings.Contains(err.Error(), "hunter2") {
		t.Error("the plugin saw a variable of the host's")
	}
}

func TestCloseEndsAStubbornPluginAndItsChild(t *testing.T) {
	t.Parallel()
	c := newTestPlugin(t, "stubborn")
	reg, host := c.load(t)
	o := build(t, reg, "actor", nil)
	if !eventually(func() bool { return len(c.alive()) == 2 }) {
		t.Fatalf("running: %v, want the plugin and its child", c.alive())
	}
	host.Close()
	c.wantAllGone(t)
	wantError(t, prepareOnce(t.Context(), o), "its host is closed")
}

func TestNothingOutlivesAKilledHost(t *testing.T) {
	for role, processes := range map[string]int{"honest": 1, "stubborn": 2} {
		t.Run(role, func(t *testing.T) {
			t.Parallel()
			c := newTestPlugin(t, "host of "+role)
			temp, err := os.MkdirTemp("/tmp", "host") // short enough to hold a socket
			if err != nil {
				t.Fatal(err)
			}
			t.Cleanup(func() { _ = os.RemoveAll(temp) })
			host := exec.CommandContext(t.Context(), c.path)
			host.Env = append(c.opts.Env, "PATH="+os.Getenv("PATH"), "TMPDIR="+temp)
			stdout, err := host.StdoutPipe()
			if err != nil {
				t.Fatal(err)
			}
			if err := host.Start(); err != nil {
				t.Fatal(err)
			}
			sockets := func() int {
				found, _ := filepath.Glob(filepath.Join(temp, "plugin-dir*"))
				return len(found)
			}
			line, err := bufio.NewReader(stdout).ReadString('\n')
			if line != "ready\n" || !eventually(func() bool { return len(c.alive()) == processes }) || sockets() != 1 {
				t.Fatalf("the host said %q, %v; running: %v; %d sockets", line, err, c.alive(), sockets())
			}
			if err := host.Process.Kill(); err != nil {
				t.Fatal(err)
			}
			wantError(t, host.Wait(), "killed")
			c.wantAllGone(t)
			if !eventually(func() bool { return sockets() == 0 }) {
				t.Error("the socket's folder was left behind")
			}
		})
	}
}
