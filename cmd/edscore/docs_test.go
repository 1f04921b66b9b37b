package main

import (
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

const root = "../.."

// fenced matches a block of code, and captures its language and its text.
var fenced = regexp.MustCompile("(?s)```(\\w*)\n(.*?)```")

func pages(t *testing.T) []string {
	t.Helper()
	docs, err := filepath.Glob(root + "/docs/*.md")
	if err != nil || len(docs) == 0 {
		t.Fatal("no docs: ", err)
	}
	return append(docs, root+"/README.md", root+"/CONTRIBUTING.md", root+"/CHANGELOG.md", root+"/benchmarks/README.md")
}

// prose is a page without its blocks of code.
func prose(t *testing.T, page string) string {
	t.Helper()
	return fenced.ReplaceAllString(readFile(t, page), "")
}

func absolute(t *testing.T, path string) string {
	t.Helper()
	full, err := filepath.Abs(path)
	succeed(t, err)
	return full
}

// squeeze puts one space between a text's words.
func squeeze(text string) string {
	return strings.Join(strings.Fields(text), " ")
}

// anchors lists the names by which links reach a page's headings.
func anchors(t *testing.T, page string) []string {
	t.Helper()
	heading := regexp.MustCompile(`(?m)^#+ (.*)$`)
	punctuation := regexp.MustCompile(`[^\w -]`)
	var names []string
	for _, match := range heading.FindAllStringSubmatch(prose(t, page), -1) {
		words := punctuation.ReplaceAllString(strings.ToLower(match[1]), "")
		names = append(names, strings.ReplaceAll(words, " ", "-"))
	}
	return names
}

func TestDocsLinksLeadSomewhere(t *testing.T) {
	t.Parallel()
	link := regexp.MustCompile(`(?:\]\(|<img src=")([^)":#]*)(?:#([^)]*))?[)"]`)
	for _, page := range pages(t) {
		for _, match := range link.FindAllStringSubmatch(prose(t, page), -1) {
			file, anchor := match[1], match[2]
			target := page
			if file != "" {
				target = filepath.Join(filepath.Dir(page), file)
			}
			if missing(target) {
				t.Errorf("%s: there is no %s", page, target)
			} else if anchor != "" && !slices.Contains(anchors(t, target), anchor) {
				t.Errorf("%s: %s has no heading for #%s", page, target, anchor)
			}
		}
	}
}

func TestDocsAreAllListedInTheReadme(t *testing.T) {
	t.Parallel()
	readme := readFile(t, root, "README.md")
	for _, page := range pages(t) {
		name := filepath.Base(page)
		if name != "README.md" && !strings.Contains(readme, name+")") {
			t.Errorf("the README has no link to %s", name)
		}
	}
}

func TestDocsNameOnlyRealSourceFiles(t *testing.T) {
	t.Parallel()
	const folders = "benchmarks|cmd|dpa|examples|experiment|internal|pretrain|sciedbert|scripts"
	path := regexp.MustCompile("`((?:" + folders + ")/[a-z][\\w/.-]*)`")
	for _, page := range pages(t) {
		for _, match := range path.FindAllStringSubmatch(prose(t, page), -1) {
			if missing(root, match[1]) {
				t.Errorf("%s: there is no %s", page, match[1])
			}
		}
	}
}

// Go in the docs is quoted from code that is compiled and run. A whole program is built by the test of its tutorial.
func TestDocsQuoteRealGo(t *testing.T) {
	t.Parallel()
	var sources []string
	err := fs.WalkDir(os.DirFS(root), ".", func(name string, _ fs.DirEntry, err error) error {
		if strings.HasSuffix(name, ".go") {
			sources = append(sources, squeeze(readFile(t, root, name)))
		}
		return err
	})
	succeed(t, err)
	for _, page := range pages(t) {
		for _, block := range fenced.FindAllStringSubmatch(readFile(t, page), -1) {
			language, code := block[1], block[2]
			if language != "go" || strings.HasPrefix(code, "package main") {
				continue
			}
			hasCode := func(source string) bool { return strings.Contains(source, squeeze(code)) }
			if !slices.ContainsFunc(sources, hasCode) {
				t.Errorf("%s: no Go file has\n%s", page, code)
			}
		}
	}
}

// quick are the flags that make any experiment of a kind take a moment.
func quick(t *testing.T, kind string) []string {
	t.Helper()
	if kind == "sciedbert" {
		return []string{"--set", "base=" + absolute(t, root+"/sciedbert/testdata/tiny"), "--set", "finetune.steps=2"}
	}
	return []string{"--set", "model.window=16", "--set", "finetune.steps=2"}
}
