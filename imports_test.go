package edscore_test

import (
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"
)

const module = "github.com/edscore-go/edscore/"

// graph returns each package's direct or transitive imports, with ours relative to the module.
func graph(t *testing.T, field string) map[string][]string {
	t.Helper()
	cmd := exec.Command("go", "list", "-deps", "-f", `{{.ImportPath}} {{join .`+field+` " "}}`, "./...")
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

// layers runs from the top down. A package may import only from lower layers, and from its own entry's folder.
// It belongs to the longest entry that its path begins with.
var layers = [][]string{
	{"cmd", "examples", "scripts"},
	{
		"experiment", "plugins",
		"internal/bench", "internal/demo", "internal/monitor", "internal/scaffold", "internal/server",
	},
	{"internal/study/present"},
	{"internal/study/evidence"},
	{"dpa", "sciedbert", "registry"},
	{"dpa/predict", "sciedbert/score", "internal/tabular"},
	{"internal/logs", "internal/answers"},
	{"internal/serving", "internal/ml/train", "internal/ml/devices"},
	{"internal/ml/nn", "internal/ml/schedule", "internal/tensorboard"},
	{"internal/ml/native", "internal/ml/torch", "internal/ml/mltest", "training"},
	{"internal/ml", "internal/text", "internal/simulate", "pretrain"},
	{"internal/data"},
	{"internal/eval"},
	{"internal/ml/weights", "internal/nvidia", "internal/released", "internal/seed", "internal/version"},
}

func placeOf(t *testing.T, path string) (layer int, entry string) {
	t.Helper()
	for i, entries := range layers {
		for _, candidate := range entries {
			if strings.HasPrefix(path+"/", "./"+candidate+"/") && len(candidate) > len(entry) {
				layer, entry = i, candidate
			}
		}
	}
	if entry == "" {
		t.Errorf("%s is in no layer", path)
	}
	return layer, entry
}

func TestImportsRunDownward(t *testing.T) {
	for from, imports := range graph(t, "Imports") {
		layer, entry := placeOf(t, from)
		for _, to := range imports {
			if !strings.HasPrefix(to, "./") {
				continue
			}
			if toLayer, toEntry := placeOf(t, to); toLayer <= layer && toEntry != entry {
				t.Errorf("%s imports %s", from, to)
			}
		}
	}
}

func TestLightPackagesStayLight(t *testing.T) {
	deps := graph(t, "Deps")
	heavy := []string{
		"github.com/hashicorp",
		"github.com/parquet-go",
		"github.com/prometheus",
		"github.com/xuri",
		"gonum.org/v1/plot",
		"google.golang.org/grpc",
	}
	libtorch := []string{"./internal/ml/torch", "github.com/sugarme/gotch"}
	serving := slices.Concat(heavy, libtorch, []string{"./internal/ml/train", "./internal/ml/schedule"})
	for from, barred := range map[string][]string{
		"./pretrain":        {"./"},
		"./registry":        slices.Concat(heavy, libtorch),
		"./plugins":         libtorch,
		"./training":        libtorch,
		"./cmd/edscore-env": libtorch,
		"./internal/ml/nn":  libtorch,
		"./internal/server": libtorch,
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
	for from, imports := range graph(t, "Imports") {
		touches := slices.ContainsFunc(imports, func(name string) bool {
			return name == "C" || strings.Contains(name, "sugarme/gotch")
		})
		if touches != (from == "./internal/ml/torch" || from == "./internal/ml/torch/needs") {
			t.Errorf("%s imports %v", from, imports)
		}
	}
}
