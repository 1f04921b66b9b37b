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
	out, err := exec.Command("go", "list", "-deps", "-f", `{{.ImportPath}} {{join .`+field+` " "}}`, "./...").Output()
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

func TestImportsRunOneWay(t *testing.T) {
	deps := graph(t, "Deps")
	heavy := []string{"google.golang.org/grpc", "github.com/hashicorp", "github.com/xuri", "github.com/parquet-go", "gonum.org/v1/plot", "./experiment", "./plugins"}
	models := []string{"./dpa", "./sciedbert", "./experiment", "./cmd"}
	for from, barred := range map[string][]string{
		"./pretrain":        {"./"},
		"./registry":        {"./plugins", "./internal/ml/torch", "google.golang.org/grpc"},
		"./plugins":         {"./internal/ml/torch"},
		"./training":        {"./internal/ml/torch"},
		"./cmd/edscore-env": {"./internal/ml/torch"},
		"./internal/ml/torch":  append([]string{"./internal/ml/nn", "./pretrain"}, models...),
		"./internal/ml/nn":     append([]string{"./internal/ml/train"}, models...),
		"./internal/ml/train":  models,
		"./dpa":             append([]string{"./sciedbert"}, heavy...),
		"./sciedbert":       append([]string{"./dpa"}, heavy...),
		"./experiment":      {"./cmd"},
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
		touches := slices.ContainsFunc(imports, func(name string) bool { return name == "C" || strings.Contains(name, "sugarme/gotch") })
		if touches != (from == "./internal/ml/torch" || from == "./internal/ml/torch/needs") {
			t.Errorf("%s imports %v", from, imports)
		}
	}
}

func TestPluginAuthorsNeedNoC(t *testing.T) {
	cmd := exec.Command("go", "build", "./pretrain/...", "./registry/...", "./plugins/...")
	cmd.Env = append(os.Environ(), "CGO_ENABLED=0")
	if out, err := cmd.CombinedOutput(); err != nil {
		t.Errorf("%v\n%s", err, out)
	}
}
