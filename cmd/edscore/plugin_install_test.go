package main

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// emptyHome returns the commands that give a shell a home with nothing in it. Its only sources of modules are this
// machine's cache of them, and the git repositories in home/repos, which stand for example.com.
func emptyHome(t *testing.T, home string) string {
	t.Helper()
	caches, err := exec.CommandContext(t.Context(), "go", "env", "GOMODCACHE", "GOCACHE", "GOROOT").Output()
	if err != nil {
		t.Fatal(err)
	}
	dirs := strings.Split(string(bytes.TrimSpace(caches)), "\n")
	return fmt.Sprintf(
		`export HOME=%[1]q GOPATH=%[1]q/go GOMODCACHE=%[1]q/go/pkg/mod XDG_CONFIG_HOME= GOFLAGS=-modcacherw
export GOPROXY=file://%[2]q/cache/download GOCACHE=%[3]q PATH=%[4]q/bin:"$PATH"
export GOPRIVATE=example.com/lab/recent.git GOSUMDB=off
export GIT_ALLOW_PROTOCOL=file:https GIT_CONFIG_NOSYSTEM=1 GIT_CONFIG_COUNT=3
export GIT_CONFIG_KEY_0=url.file://%[1]q/repos/.insteadOf GIT_CONFIG_VALUE_0=https://example.com/
export GIT_CONFIG_KEY_1=user.name GIT_CONFIG_VALUE_1=test GIT_CONFIG_KEY_2=user.email GIT_CONFIG_VALUE_2=test@example.com
`,
		home,
		dirs[0],
		dirs[1],
		dirs[2],
	)
}

func TestANewPluginIsSharedThroughGit(t *testing.T) {
	t.Parallel()
	home := t.TempDir()
	setup := emptyHome(t, home)
	shell := func(commands string) string { return runAsUser(t, home, setup+commands) }
	fails := func(command string) string { return shell("if " + command + "; then exit 1; fi") }

	shell(`edscore plugin new repos/lab/recent --lang go
cd repos/lab/recent
go mod edit -module example.com/lab/recent.git
mkdir other && printf 'package main\nfunc main() {}\n' > other/main.go
git init -q && git add . && git commit -qm 'A plugin' && git tag v0.1.0
cp -r data experiment.yaml "$HOME"`)
	const run = "edscore run experiment.yaml --out out"
	contains(t, fails(run), `unknown objective "recent"`, "edscore plugin install PACKAGE@VERSION")

	contains(t, shell("edscore plugin install example.com/lab/recent.git@latest"), "Installed recent")
	shell(run)
	wantArms(t, filepath.Join(home, "out"), "dpa", "recent", "mix")

	// What fails to install leaves nothing, and costs nothing that was there.
	contains(t, fails("edscore plugin install example.com/lab/recent.git"), "is not a Go package at a version")
	contains(t, fails("edscore plugin install example.com/lab/recent.git@v9.0.0"), "v9.0.0")
	contains(t, fails("edscore plugin install example.com/lab/recent.git/other@v0.1.0"), "is no plugin")
	listed := shell("edscore plugin list")
	program := strings.TrimSpace(strings.Split(strings.Split(listed, "program")[1], "\n")[0])
	hash := fmt.Sprintf("%x", sha256.Sum256([]byte(readFile(t, program))))
	contains(t, listed, "example.com/lab/recent.git@v0.1.0", hash)
	contains(t, readFile(t, home, "out/run.json"), hash)
	if entries, _ := os.ReadDir(filepath.Dir(filepath.Dir(program))); len(entries) != 1 {
		t.Errorf("the folder of plugins has %v", entries)
	}

	// Another file in its place is never run, and matters only to an experiment that names the objective.
	writeLauncher(t, program, "touch", filepath.Join(home, "ran"))
	contains(t, shell("edscore objectives"), "recent (", "horizon")
	contains(t, fails(run+"2"), "the file changed after it was loaded or installed")
	if !missing(filepath.Join(home, "ran")) {
		t.Error("a program was run that nobody installed")
	}

	contains(t, fails("edscore plugin remove .."), "no plugin named")
	contains(t, shell("edscore plugin remove recent; edscore plugin list"), "No plugin is installed")
}
