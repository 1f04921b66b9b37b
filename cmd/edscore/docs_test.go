package main

import (
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/edscore-go/edscore/internal/demo"
)

const root = "../.."

var fenced = regexp.MustCompile("(?s)```(\\w*)\n(.*?)```")

func pages(t *testing.T) []string {
	t.Helper()
	docs, err := filepath.Glob(root + "/docs/*.md")
	if err != nil || len(docs) == 0 {
		t.Fatal("no docs: ", err)
	}
	return append(docs, root+"/README.md", root+"/CONTRIBUTING.md")
}

func TestDocsLinksLeadSomewhere(t *testing.T) {
	link, dropped := regexp.MustCompile(`\]\(([^):#]*)(?:#([^)]*))?\)`), regexp.MustCompile(`[^\w\n# -]`)
	for _, page := range pages(t) {
		for _, m := range link.FindAllStringSubmatch(fenced.ReplaceAllString(readFile(t, page), ""), -1) {
			target := page
			if m[1] != "" {
				target = filepath.Join(filepath.Dir(page), m[1])
			}
			if missing(target) {
				t.Errorf("%s: there is no %s", page, target)
			} else if m[2] != "" {
				anchors := strings.ReplaceAll(dropped.ReplaceAllString(strings.ToLower(readFile(t, target)), ""), " ", "-")
				contains(t, anchors, "#-"+m[2]+"\n")
			}
		}
	}
}

// Go in the docs is quoted from code that is compiled and run. The one whole program is built by the tests of plugins.
func TestDocsQuoteRealGo(t *testing.T) {
	squeeze := func(code string) string { return strings.Join(strings.Fields(code), " ") }
	var sources []string
	if err := fs.WalkDir(os.DirFS(root), ".", func(name string, _ fs.DirEntry, err error) error {
		if strings.HasSuffix(name, ".go") {
			sources = append(sources, squeeze(readFile(t, root, name)))
		}
		return err
	}); err != nil {
		t.Fatal(err)
	}
	for _, page := range pages(t) {
		for _, m := range fenced.FindAllStringSubmatch(readFile(t, page), -1) {
			quoted := func(source string) bool { return strings.Contains(source, squeeze(m[2])) }
			if m[1] == "go" && !strings.HasPrefix(m[2], "package main") && !slices.ContainsFunc(sources, quoted) {
				t.Errorf("%s: no Go file has\n%s", page, m[2])
			}
		}
	}
}

// quick are the flags that make any experiment of a kind take a moment.
func quick(t *testing.T, kind string) []string {
	t.Helper()
	tiny, err := filepath.Abs(root + "/sciedbert/testdata/tiny")
	if err != nil {
		t.Fatal(err)
	}
	if kind == "sciedbert" {
		return []string{"--set", "base=" + tiny, "--set", "finetune.steps=2"}
	}
	return []string{"--set", "model.window=16", "--set", "finetune.steps=2"}
}

// workspace returns a folder with the files that the docs speak of, and a way to run a shell there.
// Its edscore adds the given flags to run and inspect.
func workspace(t *testing.T, kind string, flags ...string) (dir string, shell func(script string)) {
	t.Helper()
	dir, _ = logsExperiment(t, "")
	files := map[string]string{"new.csv": readFile(t, dir, "log.csv"), "tests.csv": readFile(t, dir, "scores.csv"), "key.csv": "exercise,part\nq1,1\n"}
	if kind == "sciedbert" {
		scored, _ := fs.ReadFile(demo.Files, "answers.csv")
		unscored, _ := fs.ReadFile(demo.Files, "unscored.csv")
		files = map[string]string{
			"scored.csv": string(scored), "unscored.csv": string(unscored), "new.csv": string(unscored), "prose/a.txt": "Heat moves from hot to cold.",
			"scores.csv": "machine,rater1,rater2,language\n1,1,2,a\n3,4,3,b\n6,5,6,a\n2,2,2,b\n",
		}
	}
	files["bin/edscore"] = fmt.Sprintf("#!/bin/sh\ncase $1 in run|inspect) set -- \"$@\" '%s';; esac\nexec '%s' \"$@\"\n", strings.Join(flags, "' '"), os.Args[0])
	for name, content := range files {
		path := filepath.Join(dir, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(content), 0o700); err != nil {
			t.Fatal(err)
		}
	}
	return dir, func(script string) {
		t.Helper()
		cmd := exec.Command("sh", "-ec", script)
		cmd.Dir, cmd.Env = dir, append(process().Env, "PATH="+dir+"/bin:"+os.Getenv("PATH"))
		if out, err := cmd.CombinedOutput(); err != nil {
			t.Fatalf("%s\n%v\n%s", script, err, out)
		}
	}
}

// Each page's blocks of edscore commands are run in order, on the experiment file that it shows. Those
// that build or install are run by scripts/adopt.sh, and those of plugins by that package's tests.
func TestDocsCommandsRun(t *testing.T) {
	optional, yaml := regexp.MustCompile(`\[(--[^]]*)\]`), regexp.MustCompile(`\w+\.yaml`)
	for page, kind := range map[string]string{"logs.md": "dpa", "experiments.md": "dpa", "answers.md": "sciedbert"} {
		t.Run(page, func(t *testing.T) {
			dir, shell := workspace(t, kind, append(quick(t, kind), "--set", "pretrain.0.steps=2")...)
			experiment, ran := "", 0
			for _, m := range fenced.FindAllStringSubmatch(readFile(t, root, "docs", page), -1) {
				switch m[1] {
				case "yaml":
					experiment = m[2]
				case "sh":
					if name := yaml.FindString(m[2]); name != "" {
						writeFile(t, experiment, dir, name)
					}
					shell(optional.ReplaceAllString(m[2], "$1"))
					ran++
				}
			}
			if ran == 0 || missing(dir, "out", "report.html") {
				t.Error("the page's commands made no report")
			}
		})
	}
}

func TestThePapersTablesRun(t *testing.T) {
	script, err := filepath.Abs(root + "/examples/papers/run.sh")
	if err != nil {
		t.Fatal(err)
	}
	small := strings.Fields("--set model.embedding=8 --set model.hidden=8 --set model.layers=1 --set model.heads=1 --set model.feed_forward=8 " +
		"--set model.head_width=4 --set model.random_features=4 --set model.generator.layers=1 --set pretrain.0.batch=4")
	for kind, arms := range map[string]map[string]int{"dpa": {"4": 15, "5": 16, "6": 12, "7": 5}, "sciedbert": {"1": 2, "2": 3}} {
		flags := append(quick(t, kind), "--set", "pretrain.0.steps=1")
		if kind == "dpa" {
			flags = append(flags, small...)
		}
		dir, shell := workspace(t, kind, flags...)
		out := t.TempDir()
		shell(fmt.Sprintf("'%s' %s '%s' '%s'", script, kind, dir, out))
		for table, want := range arms {
			names := map[string]bool{}
			for _, row := range records(t, readFile(t, out, kind+"-table"+table, "results.csv"))[1:] {
				names[row[0]] = true
			}
			if len(names) != want {
				t.Errorf("%s table %s has the arms %v", kind, table, names)
			}
		}
	}
}
