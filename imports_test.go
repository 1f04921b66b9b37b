package edscore_test

import (
	"os"
	"os/exec"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"
)

const module = "github.com/edscore-go/edscore/"

// graph returns each package's direct or transitive imports, with ours relative to the module.
func graph(t *testing.T, field, tags string) map[string][]string {
	t.Helper()
	cmd := exec.Command("go", "list", "-tags", tags, "-deps", "-f", `{{.ImportPath}} {{join .`+field+` " "}}`, "./...")
	cmd.Env = append(os.Environ(), "CGO_ENABLED=1")
	out, err := cmd.Output()
	if err != nil {
		t.Fatal(err)
	}
	imports := map[string][]string{}
	for line := range strings.Lines(string(out)) {
		if strings.HasPrefix(line, module) {
			names := strings.Fields(strings.ReplaceAll(line, module, "./"))
			imports[names[0]] = names[1:]
		}
	}
	return imports
}

const architecture = "docs/architecture.md"

// diagram is the flowchart in the manual's page on the architecture.
type diagram struct {
	// boxes has the name of each listed folder's box.
	boxes map[string]string
	// arrows has, for each box, those that it points to.
	arrows map[string][]string
}

var (
	boxPattern   = regexp.MustCompile(`(?m)^ +(\w+)\[".*<br>(.*)"\]$`)
	arrowPattern = regexp.MustCompile(`(?m)^ +(\w+) --> (.*)$`)
	filePattern  = regexp.MustCompile("`(\\w+/[\\w/]+\\.\\w+)`")
)

func readArchitecture(t *testing.T) string {
	t.Helper()
	page, err := os.ReadFile(architecture)
	if err != nil {
		t.Fatal(err)
	}
	return string(page)
}

func readDiagram(t *testing.T) diagram {
	t.Helper()
	page := readArchitecture(t)
	d := diagram{boxes: map[string]string{}, arrows: map[string][]string{}}
	for _, match := range boxPattern.FindAllStringSubmatch(page, -1) {
		for folder := range strings.SplitSeq(match[2], ", ") {
			if _, err := os.Stat(folder); err != nil {
				t.Error(err)
			}
			d.boxes[folder] = match[1]
		}
	}
	for _, match := range arrowPattern.FindAllStringSubmatch(page, -1) {
		d.arrows[match[1]] = strings.Split(match[2], " & ")
	}
	return d
}

// boxOf returns the box of the nearest listed folder that holds a package.
func (d diagram) boxOf(t *testing.T, pkg string) string {
	t.Helper()
	for folder := path.Clean(pkg); folder != "."; folder = path.Dir(folder) {
		if box, ok := d.boxes[folder]; ok {
			return box
		}
	}
	t.Fatalf("%s is in no box of %s", pkg, architecture)
	return ""
}

// leads reports whether arrows lead from one box to another. The arrows must have no cycle.
func (d diagram) leads(from, to string) bool {
	return from == to || slices.ContainsFunc(d.arrows[from], func(next string) bool { return d.leads(next, to) })
}

func TestTheDiagramMatchesTheImports(t *testing.T) {
	d := readDiagram(t)
	imported := map[[2]string]bool{}
	for from, imports := range graph(t, "Imports", "libtorch") {
		for _, to := range imports {
			if !strings.HasPrefix(to, "./") {
				continue
			}
			fromBox, toBox := d.boxOf(t, from), d.boxOf(t, to)
			imported[[2]string{fromBox, toBox}] = true
			if !d.leads(fromBox, toBox) {
				t.Errorf("%s imports %s, and no arrows lead from %s to %s", from, to, fromBox, toBox)
			}
		}
	}
	for from, targets := range d.arrows {
		for _, to := range targets {
			if !imported[[2]string{from, to}] {
				t.Errorf("no import matches the arrow from %s to %s", from, to)
			}
		}
	}
}

func TestTheFilesThatTheArchitectureNamesExist(t *testing.T) {
	matches := filePattern.FindAllStringSubmatch(readArchitecture(t), -1)
	if len(matches) == 0 {
		t.Fatal("it names no files")
	}
	for _, match := range matches {
		if _, err := os.Stat(match[1]); err != nil {
			t.Error(err)
		}
	}
}

func TestLightPackagesStayLight(t *testing.T) {
	deps := graph(t, "Deps", "")
	heavy := []string{
		"github.com/hashicorp",
		"github.com/parquet-go",
		"github.com/prometheus",
		"github.com/xuri",
		"gonum.org/v1/plot",
		"google.golang.org/grpc",
	}
	serving := slices.Concat(heavy, []string{"./internal/ml/train", "./internal/ml/schedule"})
	for from, barred := range map[string][]string{
		"./pretrain":        {"./"},
		"./registry":        heavy,
		"./dpa":             heavy,
		"./sciedbert":       heavy,
		"./dpa/predict":     serving,
		"./sciedbert/score": serving,
	} {
		if len(deps[from]) == 0 {
			t.Errorf("there is no package %s", from)
		}
		for _, dep := range deps[from] {
			if slices.ContainsFunc(barred, func(prefix string) bool { return strings.HasPrefix(dep, prefix) }) {
				t.Errorf("%s depends on %s", from, dep)
			}
		}
	}
}

func TestOnlyTorchTouchesLibtorch(t *testing.T) {
	for from, imports := range graph(t, "Imports", "libtorch") {
		touches := slices.ContainsFunc(imports, func(name string) bool {
			return name == "C" || strings.Contains(name, "sugarme/gotch")
		})
		if touches != (from == "./internal/ml/torch" || from == "./internal/ml/torch/needs") {
			t.Errorf("%s imports %v", from, imports)
		}
	}
}

func TestNothingLinksLibtorchUnlessItIsAskedFor(t *testing.T) {
	for from, deps := range graph(t, "Deps", "") {
		if slices.Contains(deps, "./internal/ml/torch") {
			t.Errorf("%s links it", from)
		}
	}
}
