package scaffold

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// The command's tests build and run what is written.

func TestNames(t *testing.T) {
	for folder, want := range map[string]string{
		"next_step":    "next_step",
		"My plugin.v2": "My-plugin-v2",
		".hidden":      "hidden",
		"2026":         "my-2026",
		"dpa":          "my-dpa",
		"Data":         "my-Data",
		"目標":           "objective",
	} {
		if got := nameFor(folder); got != want {
			t.Errorf("the folder %q gives %q, want %q", folder, got, want)
		}
	}
}

func TestAFolderInUseIsLeftAlone(t *testing.T) {
	dir := t.TempDir()
	readme := filepath.Join(dir, readmeFile)
	if err := os.WriteFile(readme, []byte("mine"), 0o600); err != nil {
		t.Fatal(err)
	}
	_, err := Write(t.Context(), dir, Go)
	if err == nil || !strings.Contains(err.Error(), "is not empty") {
		t.Errorf("got %v", err)
	}
	if content, _ := os.ReadFile(readme); string(content) != "mine" {
		t.Errorf("the README is now %q", content)
	}
}

func TestAnInterruptedWriteLeavesNoFile(t *testing.T) {
	Sources = os.DirFS("../..")
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	dir := t.TempDir()
	if _, err := Write(ctx, dir, Python); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
	if entries, _ := os.ReadDir(dir); len(entries) > 0 {
		t.Errorf("it left %v", entries)
	}
}
