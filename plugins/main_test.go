package plugins

import (
	"context"
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	goplugin "github.com/hashicorp/go-plugin"
	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/proto"

	pb "github.com/edscore-go/edscore/plugins/internal/pluginv1"
	"github.com/edscore-go/edscore/pretrain"
	"github.com/edscore-go/edscore/registry"
)

// TestMain lets the test binary be a plugin, or a host, in the role that EDSCORE_TEST_ROLE names.
// It records its process id, and those of its children, in the file PIDS.
func TestMain(m *testing.M) {
	role := os.Getenv("EDSCORE_TEST_ROLE")
	if role == "" {
		os.Exit(m.Run())
	}
	if err := play(role); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func play(role string) error {
	if pluginRole, ok := strings.CutPrefix(role, "host of "); ok {
		return playHost(pluginRole)
	}
	if err := record(os.Getpid()); err != nil {
		return err
	}
	switch role {
	case "builtins":
		factories := pretrain.Builtins()
		for i := range factories {
			factories[i].Name = "p-" + factories[i].Name
		}
		return Serve(factories...)
	case "every field":
		return Serve(everyFieldFactory, mixFactory)
	case "losses":
		return Serve(lossFactories()...)
	case "clash":
		return Serve(pretrain.Builtins()...)
	case "stray output":
		fmt.Println("loading weights")
	case "stubborn":
		// It has a child that holds its pipes open, and it ignores the end of its stdin.
		child := exec.Command("sleep", "300")
		child.Stdout, child.Stderr = os.Stdout, os.Stderr
		if err := child.Start(); err != nil {
			return err
		}
		if err := record(child.Process.Pid); err != nil {
			return err
		}
		return serveRaw(role, handshake)
	case "version 2":
		newer := handshake
		newer.ProtocolVersion = 2
		return serveRaw(role, newer)
	case "plan field", "head field", "task field", "column field", "head kind", "level", "ragged bytes":
		go func() {
			_, _ = io.Copy(io.Discard, os.Stdin)
			os.Exit(0)
		}()
		return serveRaw(role, handshake)
	}
	return Serve(actorFactory(role))
}

func record(pid int) error {
	file, err := os.OpenFile(os.Getenv("PIDS"), os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o600)
	if err != nil {
		return err
	}
	if _, err := fmt.Fprintln(file, pid); err != nil {
		return err
	}
	return file.Close()
}

func optionsFor(role, pidFile string) Options {
	return Options{StartTimeout: time.Minute, Env: []string{"EDSCORE_TEST_ROLE=" + role, "PIDS=" + pidFile}}
}

// playHost uses a plugin, says so, and waits to be killed.
func playHost(role string) error {
	self, err := os.Executable()
	if err != nil {
		return err
	}
	reg := registry.New()
	opts := optionsFor(role, os.Getenv("PIDS"))
	if _, err := Load(context.Background(), reg, []string{self}, opts); err != nil {
		return err
	}
	if _, err := reg.Build("actor", nil); err != nil {
		return err
	}
	fmt.Println("ready")
	time.Sleep(5 * time.Minute)
	return nil
}

func actorFactory(role string) pretrain.Factory {
	return pretrain.Factory{Name: "actor", New: func(pretrain.Options) (pretrain.Objective, error) {
		return actor{role: role, calls: make(chan struct{}, 3)}, nil
	}}
}

// actor is AM, but for the misbehaviour of its role.
type actor struct {
	pretrain.AM
	role  string
	calls chan struct{}
}

func (a actor) Plan(ctx context.Context, s pretrain.Schema) (pretrain.Plan, error) {
	plan, err := a.AM.Plan(ctx, s)
	switch a.role {
	case "bad plan":
		fmt.Fprintln(os.Stderr, "last words")
		plan.Inputs[0] = "mood"
	case "environment":
		socketDir, err := os.Stat(os.Getenv("PLUGIN_UNIX_SOCKET_DIR"))
		if err != nil {
			return plan, err
		}
		return plan, fmt.Errorf("mode=%v %s", socketDir.Mode().Perm(), os.Environ())
	}
	return plan, err
}

func (a actor) Prepare(ctx context.Context, s pretrain.Schema, b pretrain.Batch) (pretrain.Task, error) {
	switch a.role {
	case "random":
		b.Seeds = slices.Repeat([]uint64{rand.Uint64()}, b.Len())
	case "random by process":
		b.Seeds = slices.Repeat([]uint64{uint64(os.Getpid())}, b.Len())
	}
	task, err := a.AM.Prepare(ctx, s, b)
	fmt.Fprintln(os.Stderr, "last words")
	switch a.role {
	case "crash":
		os.Exit(3)
	case "crash on the fourth call":
		select {
		case a.calls <- struct{}{}:
		default:
			os.Exit(3)
		}
	case "hang":
		time.Sleep(5 * time.Minute)
	case "panic":
		panic("out of ideas")
	case "chatty":
		fmt.Print(strings.Repeat("no end to this line ", 20000))
	case "oversized":
		task.Targets[0].Weights = make([]float32, 1<<20)
	case "wrong shape":
		task.Targets[0].IDs = task.Targets[0].IDs[1:]
	case "id out of range":
		task.Columns[0].IDs[0] = 9999
	case "NaN":
		task.Columns[s.Index(pretrain.ExpTime)].Values[0] = float32(math.NaN())
	case "leaky":
		task.Sequences = b.Sequences
	}
	return task, err
}

// serveRaw serves without Serve, to send what the Go types can't express.
func serveRaw(role string, config goplugin.HandshakeConfig) error {
	honest, err := newServer([]pretrain.Factory{actorFactory(role)})
	if err != nil {
		return err
	}
	goplugin.Serve(&goplugin.ServeConfig{
		HandshakeConfig: config,
		Plugins:         goplugin.PluginSet{serviceKey: service{server: rawServer{honest, role}}},
		GRPCServer:      goplugin.DefaultGRPCServer,
	})
	return nil
}

type rawServer struct {
	*server
	role string
}

func addField(m proto.Message) {
	m.ProtoReflect().SetUnknown(protowire.AppendVarint(protowire.AppendTag(nil, 99, protowire.VarintType), 1))
}

func (s rawServer) Plan(ctx context.Context, request *pb.PlanRequest) (*pb.PlanResponse, error) {
	reply, err := s.server.Plan(ctx, request)
	switch s.role {
	case "plan field":
		addField(reply.GetPlan())
	case "head field":
		addField(reply.GetPlan().GetHeads()[0])
	case "head kind":
		reply.GetPlan().GetHeads()[0].Kind = 256 // which a byte would hold as a valid 0
		addField(reply.GetPlan().GetHeads()[0])  // a new kind is likely to bring a new field
	case "level":
		reply.GetPlan().GetHeads()[0].Level = 256
	}
	return reply, err
}

func (s rawServer) Prepare(ctx context.Context, request *pb.PrepareRequest) (*pb.PrepareResponse, error) {
	reply, err := s.server.Prepare(ctx, request)
	column := reply.GetTask().GetSequences().GetColumns()[0]
	switch s.role {
	case "task field":
		addField(reply.GetTask())
	case "column field":
		addField(column)
	case "ragged bytes":
		column.Ids = append(column.Ids, 0)
	}
	return reply, err
}

// testPlugin is the test binary as a plugin in one role.
type testPlugin struct {
	path, pidFile string
	opts          Options
}

func newTestPlugin(t *testing.T, role string) *testPlugin {
	t.Helper()
	self, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	c := &testPlugin{path: self, pidFile: filepath.Join(t.TempDir(), "pids")}
	c.opts = optionsFor(role, c.pidFile)
	t.Cleanup(func() { c.wantAllGone(t) })
	return c
}

// script replaces the plugin with a shell script.
func (c *testPlugin) script(t *testing.T, body string) *testPlugin {
	t.Helper()
	c.path = filepath.Join(filepath.Dir(c.pidFile), "script")
	if err := os.WriteFile(c.path, []byte("#!/bin/sh\necho $$ >>\"$PIDS\"\n"+body+"\n"), 0o700); err != nil {
		t.Fatal(err)
	}
	return c
}

func (c *testPlugin) load(t *testing.T) (*registry.Registry, *Host) {
	t.Helper()
	reg := registry.New()
	host, err := Load(t.Context(), reg, []string{c.path}, c.opts)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(host.Close)
	return reg, host
}

func (c *testPlugin) actor(t *testing.T) pretrain.Objective {
	t.Helper()
	reg, _ := c.load(t)
	return build(t, reg, "actor", nil)
}

func build(t *testing.T, reg *registry.Registry, name string, options map[string]any) pretrain.Objective {
	t.Helper()
	objective, err := reg.Build(name, options)
	if err != nil {
		t.Fatal(err)
	}
	return objective
}

// pids lists every process that the plugin has had.
func (c *testPlugin) pids() []string {
	data, _ := os.ReadFile(c.pidFile) // there is none until a process starts
	return strings.Fields(string(data))
}

func (c *testPlugin) alive() []string {
	return slices.DeleteFunc(c.pids(), func(pid string) bool {
		// An orphan stays a zombie where the init process doesn't wait for it.
		if stat, err := os.ReadFile("/proc/" + pid + "/stat"); err == nil {
			return strings.Contains(string(stat), ") Z ")
		}
		return exec.Command("/bin/sh", "-c", `kill -0 "$0"`, pid).Run() != nil
	})
}

func (c *testPlugin) wantAllGone(t *testing.T) {
	t.Helper()
	if !eventually(func() bool { return len(c.alive()) == 0 }) {
		t.Errorf("processes %v are still running", c.alive())
	}
}

func eventually(condition func() bool) bool {
	deadline := time.Now().Add(30 * time.Second)
	for !condition() {
		if time.Now().After(deadline) {
			return false
		}
		time.Sleep(20 * time.Millisecond)
	}
	return true
}

func wantError(t *testing.T, err error, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if err == nil || !strings.Contains(err.Error(), part) {
			t.Errorf("want an error with %q, got: %v", part, err)
		}
	}
}
