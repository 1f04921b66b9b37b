package experiment

import (
	"log/slog"
	"path/filepath"
	"strings"
	"testing"

	"github.com/edscore-go/edscore/pretrain"
	"github.com/edscore-go/edscore/registry"
)

func TestOnlyAScriptWithOldCheckpointsGetsAWarning(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	e := &Experiment{registry: registry.New()}
	used := &record{identity: identity{Plugins: map[string]string{}}}
	for name, content := range map[string]string{"launcher": "#!/bin/sh\n", "compiled": "\x7fELF"} {
		factory := pretrain.Factory{
			Name: name,
			Doc:  "Assessment modelling",
			New:  func(pretrain.Options) (pretrain.Objective, error) { return pretrain.AM{}, nil },
		}
		must(t, e.registry.AddPlugin(put(t, dir, name, content), "aaaa", factory))
		used.Plugins[name] = "aaaa"
	}
	for checkpoints, want := range map[string]int{dir: 1, filepath.Join(dir, "absent"): 0} {
		var log strings.Builder
		r := &run{options: RunOptions{Logger: slog.New(slog.NewTextHandler(&log, nil))}}
		r.training.Dir = checkpoints
		e.noteScripts(r, used)
		if strings.Count(log.String(), "launcher is a script") != want || strings.Contains(log.String(), "compiled") {
			t.Errorf("with the checkpoints in %s, the log is: %s", checkpoints, &log)
		}
	}
}
