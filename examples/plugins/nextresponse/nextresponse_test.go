package nextresponse

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/edscore-go/edscore/plugins"
	"github.com/edscore-go/edscore/pretrain"
	"github.com/edscore-go/edscore/pretrain/pretraintest"
	"github.com/edscore-go/edscore/registry"
)

// install copies the plugin to a new folder, with $EDSCORE_PYTHON as its virtual
// environment's interpreter if withPython is set, and returns the launcher's path.
func install(t *testing.T, withPython bool) string {
	t.Helper()
	dir := t.TempDir()
	write := func(name string, data []byte) {
		path := filepath.Join(dir, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, data, 0o700); err != nil {
			t.Fatal(err)
		}
	}
	for _, name := range []string{"nextresponse", "main.py", "serve.py", "objective_pb2.py"} {
		data, err := os.ReadFile(name)
		if err != nil {
			t.Fatal(err)
		}
		write(name, data)
	}
	if withPython {
		if os.Getenv("EDSCORE_PYTHON") == "" {
			t.Skip("set EDSCORE_PYTHON to the absolute path of an interpreter that has requirements.txt installed")
		}
		python, err := exec.LookPath(os.Getenv("EDSCORE_PYTHON"))
		if err != nil {
			t.Fatal(err)
		}
		write(".venv/bin/python", fmt.Appendf(nil, "#!/bin/sh\nexec %q \"$@\"\n", python))
	}
	return filepath.Join(dir, "nextresponse")
}

func TestConforms(t *testing.T) {
	link := filepath.Join(t.TempDir(), "link")
	if err := os.Symlink(install(t, true), link); err != nil {
		t.Fatal(err)
	}
	results, err := plugins.Check(t.Context(), link, plugins.Options{})
	if err != nil {
		t.Fatal(err)
	}
	if len(results) != 1 || !results[0].OK() || !slices.Equal(results[0].Passed, []string{"log", "minimal log"}) {
		t.Errorf("got %+v, want both logs to pass", results)
	}
}

func TestAsksEachQuestionBeforeShowingItsAnswer(t *testing.T) {
	reg := registry.New()
	host, err := plugins.Load(t.Context(), reg, []string{install(t, true)}, plugins.Options{})
	if err != nil {
		t.Fatal(err)
	}
	defer host.Close()
	objective, err := reg.Build("nextresponse", map[string]any{"target": "response"})
	if err != nil {
		t.Fatal(err)
	}
	s := pretraintest.LogSchema()
	b := pretraintest.NewBatch(s, 1, 30, 0, 12)
	task, err := objective.Prepare(t.Context(), s, b)
	if err != nil {
		t.Fatal(err)
	}
	if want := []int32{0, 60, 60, 84}; !slices.Equal(task.Offsets, want) {
		t.Fatalf("offsets %v, want %v", task.Offsets, want)
	}
	exercise, response := s.Index(pretrain.Exercise), s.Index(pretrain.Response)
	var at, ids []int32
	for p, id := range b.Columns[response].IDs {
		if b.Columns[response].States[p] == pretrain.Present {
			at = append(at, int32(2*p))
			ids = append(ids, id)
		}
		if task.Columns[exercise].IDs[2*p] != b.Columns[exercise].IDs[p] ||
			task.Columns[response].States[2*p] != pretrain.Masked || task.Columns[response].IDs[2*p+1] != id {
			t.Fatalf("interaction %d is not a question followed by its answer", p)
		}
	}
	if got := task.Targets[0]; !slices.Equal(got.At, at) || !slices.Equal(got.IDs, ids) {
		t.Errorf("targets %v at %v, want %v at %v", got.IDs, got.At, ids, at)
	}
}

// serve.py's helpers are for objectives other than this one, so they have tests of their own.
func TestServePy(t *testing.T) {
	python := filepath.Join(filepath.Dir(install(t, true)), ".venv/bin/python")
	output, err := exec.CommandContext(t.Context(), python, "-B", "-m", "unittest", "test_serve").CombinedOutput()
	if err != nil {
		t.Errorf("%v\n%s", err, output)
	}
}

func TestSaysHowToMakeItsEnvironment(t *testing.T) {
	_, err := plugins.Load(t.Context(), registry.New(), []string{install(t, false)}, plugins.Options{})
	if err == nil || !strings.Contains(err.Error(), "python3 -m venv") {
		t.Errorf("got %v, want the command that makes the environment", err)
	}
}
