package plugins

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/edscore-go/edscore/pretrain"
	"github.com/edscore-go/edscore/pretrain/pretraintest"
	"github.com/edscore-go/edscore/registry"
)

func TestBuiltinsAreTheSameThroughAPlugin(t *testing.T) {
	t.Parallel()
	reg, _ := newTestPlugin(t, "builtins").load(t)
	for _, f := range pretrain.Builtins() {
		entry, _ := reg.Lookup("p-" + f.Name)
		if diff := cmp.Diff(f.Options, entry.Options, cmpopts.EquateEmpty()); diff != "" || entry.Doc != f.Doc {
			t.Errorf("%s is described as %q, with options:\n%s", f.Name, entry.Doc, diff)
		}
		cases := []map[string]any{nil}
		if f.Name != "ae" && f.Name != "future" {
			cases = append(cases, map[string]any{"mask": []any{"correct", "elapsed_time"}, "ratio": 0.3})
		}
		for _, options := range cases {
			local, remote := build(t, reg, f.Name, options), build(t, reg, entry.Name, options)
			if err := pretraintest.Compare(t.Context(), local, remote); err != nil {
				t.Errorf("%s with %v: %v", f.Name, options, err)
			}
		}
	}
}

func TestABatchOverGRPCsUsualLimit(t *testing.T) {
	t.Parallel()
	s := pretraintest.LogSchema()
	s.MaxLength = 1023
	b := pretraintest.NewBatch(s, 1, slices.Repeat([]int{1023}, 160)...)
	task, err := newTestPlugin(t, "honest").actor(t).Prepare(t.Context(), s, b)
	if err != nil || task.Positions() != b.Positions() {
		t.Errorf("%d positions, %v", task.Positions(), err)
	}
}

func TestRunsOnlyWhileUsed(t *testing.T) {
	t.Parallel()
	c := newTestPlugin(t, "builtins")
	reg, host := c.load(t)
	build(t, reg, "mlm", nil)
	_, err := reg.Build("p-mlm", map[string]any{"rate": 1})
	wantError(t, err, `unknown option "rate"`)
	if alive := c.alive(); len(alive) != 0 {
		t.Errorf("%v running before any use", alive)
	}

	_, err = reg.Build("p-mlm", map[string]any{"ratio": 2})
	wantError(t, err, "objective p-mlm: plugin "+c.path+": ratio is 2")
	_, refused := build(t, reg, "p-am", map[string]any{"mask": "mood"}).Plan(t.Context(), pretraintest.LogSchema())
	wantError(t, refused, `no feature "mood"`)
	if errors.Is(err, pretrain.ErrFault) || errors.Is(refused, pretrain.ErrFault) {
		t.Error("a refusal counts as a fault")
	}
	wantLaunches(t, c, 2)
	if alive := c.alive(); len(alive) != 1 {
		t.Errorf("%v running, want one process for all its objectives", alive)
	}
	host.Close()
	if alive := c.alive(); len(alive) != 0 {
		t.Errorf("%v running after Close", alive)
	}
}

func TestPins(t *testing.T) {
	t.Parallel()
	c := newTestPlugin(t, "honest")
	data, err := os.ReadFile(c.path)
	if err != nil {
		t.Fatal(err)
	}
	sum, wrong := fmt.Sprintf("%x", sha256.Sum256(data)), strings.Repeat("0", 64)
	for spec, want := range map[string]string{
		c.path + "@sha256:" + wrong: "its SHA-256 is " + sum + ", not the pinned " + wrong,
		c.path + "@sha256:":         "not 64 hexadecimal digits",
		"no-such-plugin":            "no such file",
		"host.go":                   "not an executable file",
		t.TempDir():                 "not an executable file",
	} {
		_, err := Load(t.Context(), registry.New(), []string{c.path, spec}, c.opts)
		wantError(t, err, want)
	}
	wantLaunches(t, c, 0)

	reg := registry.New()
	host, err := Load(t.Context(), reg, []string{c.path + "@sha256:" + strings.ToUpper(sum), c.path}, c.opts)
	if err != nil {
		t.Fatal(err)
	}
	defer host.Close()
	if entry, _ := reg.Lookup("actor"); entry.SHA256 != sum || entry.Source != c.path {
		t.Errorf("got %+v", entry)
	}
}

func TestABareNameIsTheFileHere(t *testing.T) {
	c := newTestPlugin(t, "honest")
	t.Chdir(filepath.Dir(c.path))
	c.path = filepath.Base(c.path)
	c.actor(t)
}

func TestClash(t *testing.T) {
	t.Parallel()
	c := newTestPlugin(t, "clash")
	_, err := Load(t.Context(), registry.New(), []string{c.path}, c.opts)
	wantError(t, err, `named "mlm", one from built-in and one from `+c.path)
}

func TestDiscover(t *testing.T) {
	first, second := t.TempDir(), t.TempDir()
	for name, mode := range map[string]os.FileMode{"b": 0o700, "a": 0o700, "README": 0o600, ".hidden": 0o700} {
		if err := os.WriteFile(filepath.Join(first, name), nil, mode); err != nil {
			t.Fatal(err)
		}
	}
	err := errors.Join(
		os.Mkdir(filepath.Join(first, "folder"), 0o700),
		os.Symlink(filepath.Join(first, "a"), filepath.Join(second, "link")),
	)
	if err != nil {
		t.Fatal(err)
	}
	t.Chdir(first)
	t.Setenv(pathVariable, second+"::"+first)
	got, err := Discover()
	want := []string{filepath.Join(second, "link"), filepath.Join(first, "a"), filepath.Join(first, "b")}
	if err != nil || !slices.Equal(got, want) {
		t.Errorf("got %v, %v; want %v", got, err, want)
	}
	t.Setenv(pathVariable, "")
	if got, err := Discover(); len(got) != 0 || err != nil {
		t.Errorf("with no folders: %v, %v", got, err)
	}
	t.Setenv(pathVariable, filepath.Join(first, "missing"))
	_, err = Discover()
	wantError(t, err, pathVariable, "missing")
}

func TestServeReturnsItsErrors(t *testing.T) {
	wantError(t, Serve(), "at least one objective")
	wantError(t, Serve(actorFactory(""), actorFactory("")), `two objectives are named "actor"`)
	wantError(t, Serve(pretrain.Factory{Name: "x"}), "no New")
	wantError(t, Serve(actorFactory("")), "edscore plugin check")
}
