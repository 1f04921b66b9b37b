package plugins

import (
	"bytes"
	"errors"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/edscore-go/edscore/internal/installed"
	"github.com/edscore-go/edscore/registry"
)

func TestARecordOfFormat1IsReadBesideADamagedOne(t *testing.T) {
	for _, variable := range []string{"HOME", "XDG_CONFIG_HOME", "AppData"} {
		t.Setenv(variable, t.TempDir())
	}
	dir, _ := installed.Dir()
	record, err := os.ReadFile("testdata/format-1-plugin.json")
	for name, data := range map[string][]byte{"actor": record, "damaged": record[:20]} {
		err = errors.Join(err, os.MkdirAll(filepath.Join(dir, name), 0o700),
			os.WriteFile(filepath.Join(dir, name, installed.RecordFile), data, 0o600))
	}
	var log bytes.Buffer
	reg := registry.New()
	host, loadErr := Load(t.Context(), reg, nil, Options{Logger: slog.New(slog.NewTextHandler(&log, nil))})
	if err := errors.Join(err, loadErr, host.AddInstalled(reg)); err != nil {
		t.Fatal(err)
	}
	defer host.Close()
	actor, _ := reg.Lookup("actor")
	dpa, _ := reg.Lookup("dpa")
	if len(actor.Options) != 1 || !strings.HasPrefix(actor.SHA256, "e3b0") || dpa.Source != registry.BuiltIn {
		t.Errorf("got %+v and %+v", actor, dpa)
	}
	if !strings.Contains(log.String(), "plugin damaged") {
		t.Errorf("the log has %q", &log)
	}
}
