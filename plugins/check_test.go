package plugins

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/edscore-go/edscore/pretrain"
)

func TestEveryBuiltinConformsThroughAPlugin(t *testing.T) {
	t.Parallel()
	c := newCast(t, "builtins")
	results, err := Check(t.Context(), c.path, c.opts)
	if err != nil || len(results) != len(pretrain.Builtins()) {
		t.Fatalf("%d results, %v", len(results), err)
	}
	for _, r := range results {
		if !r.OK() || len(r.Passed) != 3 {
			t.Errorf("%+v", r)
		}
	}
}

func TestCheckFailsBadPlugins(t *testing.T) {
	for role, want := range map[string]string{
		"random":                   "determinism: two tasks",
		"random by process":        "two processes of the plugin disagree",
		"leaky":                    "can be read from the input",
		"crash on the fourth call": "crashed in Prepare",
		"bad plan":                 `"mood" is not one of`,
	} {
		t.Run(role, func(t *testing.T) {
			t.Parallel()
			c := newCast(t, role)
			results, err := Check(t.Context(), c.path, c.opts)
			if err != nil || len(results) != 1 || !strings.Contains(fmt.Sprint(results[0].Findings), want) {
				t.Errorf("got %+v, %v; want a finding with %q", results, err, want)
			}
		})
	}
}

// The plugin is the one that the documentation has its reader write.
func TestAPluginInItsOwnModule(t *testing.T) {
	if testing.Short() {
		t.Skip("it runs the compiler")
	}
	checkout, err := filepath.Abs("..")
	if err != nil {
		t.Fatal(err)
	}
	read := func(name string) string {
		data, err := os.ReadFile(filepath.Join(checkout, name))
		if err != nil {
			t.Fatal(err)
		}
		return string(data)
	}
	source := regexp.MustCompile("(?s)```go\n(package main\n.*?)```").FindStringSubmatch(read("docs/plugins.md"))
	if source == nil {
		t.Fatal("docs/plugins.md has no whole program")
	}
	// It starts from the checkout's requirements, so that the build needs no network.
	const module = "github.com/edscore-go/edscore"
	goMod := strings.Replace(read("go.mod"), "module "+module, "module example.com/forecast", 1) +
		fmt.Sprintf("\nrequire %s v0.0.0\nreplace %[1]s => %q\n", module, checkout)
	dir := t.TempDir()
	for name, content := range map[string]string{"main.go": source[1], "go.mod": goMod, "go.sum": read("go.sum")} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	compile := exec.CommandContext(t.Context(), "go", "build", "-mod=mod", "-buildvcs=false", "-o", "forecast", ".")
	compile.Dir, compile.Env = dir, append(os.Environ(), "CGO_ENABLED=0", "GOWORK=off")
	if output, err := compile.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}

	t.Chdir(dir) // a bare name means the file here, not one in PATH
	results, err := Check(t.Context(), "forecast", Options{StartTimeout: time.Minute})
	if err != nil || len(results) != 1 || results[0].Objective != "forecast" || !results[0].OK() || len(results[0].Passed) != 2 {
		t.Errorf("got %+v, %v", results, err)
	}
}
