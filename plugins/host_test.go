package plugins

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/edscore-go/edscore/pretrain"
	"github.com/edscore-go/edscore/pretrain/pretraintest"
	"github.com/edscore-go/edscore/registry"
)

func TestBuiltinsAreTheSameThroughAPlugin(t *testing.T) {
	t.Parallel()
	reg, _ := newCast(t, "builtins").load(t)
	for _, f := range pretrain.Builtins() {
		entry, _ := reg.Lookup("p-" + f.Name)
		if diff := cmp.Diff(f.Options, entry.Options); diff != "" || entry.Doc != f.Doc {
			t.Errorf("%s is described as %q, with options:\n%s", f.Name, entry.Doc, diff)
		}
		cases := []map[string]any{nil}
		if f.Name != "ae" {
			cases = append(cases, map[string]any{"mask": []any{"correct", "elapsed_time"}, "ratio": 0.3})
		}
		for _, options := range cases {
			if err := pretraintest.Compare(t.Context(), build(t, reg, f.Name, options), build(t, reg, entry.Name, options)); err != nil {
				t.Errorf("%s with %v: %v", f.Name, options, err)
			}
		}
	}
}

// everyField sets each field of a plan and a task that no built-in does, and makes the
// task depend on every field of its options, schema and batch.
type everyField struct{ options pretrain.Options }

var everyFieldFactory = pretrain.Factory{
	Name: "fields",
	Options: []pretrain.Option{
		{Name: "b", Type: pretrain.Bool, Default: false}, {Name: "i", Type: pretrain.Int, Default: -3},
		{Name: "f", Type: pretrain.Float}, {Name: "s", Type: pretrain.String}, {Name: "l", Type: pretrain.Strings},
	},
	New: func(o pretrain.Options) (pretrain.Objective, error) { return everyField{o}, nil },
}

func (everyField) Plan(_ context.Context, s pretrain.Schema) (pretrain.Plan, error) {
	plan := pretrain.Plan{Inputs: s.Names(), Causal: true, Heads: []pretrain.Head{
		{Name: "a", Kind: pretrain.Contrast, Level: pretrain.PerSequence, Weight: 0.3, Temperature: 0.07},
		{Name: "b", Kind: pretrain.Binary, Weight: 2, Hidden: 0.25},
		{Name: "c", Kind: pretrain.Classify, Level: pretrain.PerSequence, Weight: 1, Classes: 256},
	}}
	if s.Modality == pretrain.Log {
		plan.Tower = pretrain.Small
	}
	return plan, nil
}

func (o everyField) Prepare(_ context.Context, s pretrain.Schema, b pretrain.Batch) (pretrain.Task, error) {
	digest := sha256.Sum256(fmt.Appendf(nil, "%#v %v %v", o.options, s, b))
	task := pretrain.Task{Sequences: s.Empty(), Targets: make([]pretrain.Targets, 3)}
	groups, binary, classes := &task.Targets[0], &task.Targets[1], &task.Targets[2]
	for i := b.Len() - 1; i >= 0; i-- { // reversed, duplicated and cropped
		start, end := b.Span(i)
		for _, from := range []int{start, (start + end) / 2} {
			groups.At, groups.IDs = append(groups.At, int32(task.Len())), append(groups.IDs, int32(i))
			classes.At, classes.IDs = append(classes.At, int32(task.Len())), append(classes.IDs, int32(digest[task.Len()]))
			task.Append(b.Sequences, from, end)
		}
	}
	for at := range int32(task.Positions()) {
		binary.At, binary.Values, binary.Weights = append(binary.At, at), append(binary.Values, 1/float32(at+1)), append(binary.Weights, float32(at)/3)
	}
	groups.Count, binary.Count, classes.Count = 1, 0.1, 3
	return task, nil
}

func TestEveryFieldCrosses(t *testing.T) {
	t.Parallel()
	reg, _ := newCast(t, "every field").load(t)
	for _, options := range []map[string]any{nil, {"b": true, "i": 1 << 40, "f": 0.1, "s": "é", "l": []any{}}} {
		local, err := everyFieldFactory.Build(options)
		if err != nil {
			t.Fatal(err)
		}
		if err := pretraintest.Compare(t.Context(), local, build(t, reg, "fields", options)); err != nil {
			t.Errorf("with %v: %v", options, err)
		}
	}
}

func TestABatchOverGRPCsUsualLimit(t *testing.T) {
	t.Parallel()
	s := pretraintest.LogSchema()
	s.MaxLength = 1023
	b := pretraintest.NewBatch(s, 1, slices.Repeat([]int{1023}, 160)...)
	task, err := newCast(t, "honest").actor(t).Prepare(t.Context(), s, b)
	if err != nil || task.Positions() != b.Positions() {
		t.Errorf("%d positions, %v", task.Positions(), err)
	}
}

func TestRunsOnlyWhileUsed(t *testing.T) {
	t.Parallel()
	c := newCast(t, "builtins")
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
	c := newCast(t, "honest")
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

func TestClash(t *testing.T) {
	t.Parallel()
	c := newCast(t, "clash")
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
	err := errors.Join(os.Mkdir(filepath.Join(first, "folder"), 0o700), os.Symlink(filepath.Join(first, "a"), filepath.Join(second, "link")))
	if err != nil {
		t.Fatal(err)
	}
	t.Chdir(first)
	t.Setenv(pathVariable, second+"::"+first)
	got, err := Discover()
	if want := []string{filepath.Join(second, "link"), filepath.Join(first, "a"), filepath.Join(first, "b")}; err != nil || !slices.Equal(got, want) {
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
