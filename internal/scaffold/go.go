package scaffold

import (
	"fmt"
	"io/fs"
	"slices"
	"strings"
)

const (
	module = "github.com/edscore-go/edscore"
	// copyDir is where a plugin keeps its copy of the packages that it imports. With that copy it builds on a machine
	// that has the command and no way to edscore's repository.
	copyDir = "third_party/edscore/"
	// copyVersion is the version of edscore that a plugin requires to mean a copy, since no release has it.
	copyVersion = "v0.0.0"
)

// copiedPackages are the folders of the packages that a plugin imports.
var copiedPackages = []string{"internal/installed", "plugins", "pretrain", "registry"}

// neededModules are those of edscore's requirements that the copied packages are built from.
var neededModules = []string{
	"github.com/agnivade/levenshtein",
	"github.com/fatih/color",
	"github.com/golang/protobuf",
	"github.com/hashicorp/go-hclog",
	"github.com/hashicorp/go-plugin",
	"github.com/hashicorp/yamux",
	"github.com/mattn/go-colorable",
	"github.com/mattn/go-isatty",
	"github.com/oklog/run",
	"golang.org/x/net",
	"golang.org/x/sync",
	"golang.org/x/sys",
	"golang.org/x/text",
	"google.golang.org/genproto/googleapis/rpc",
	"google.golang.org/grpc",
	"google.golang.org/protobuf",
}

func (p *Plugin) addGo() error {
	p.Source = "objective.go"
	p.Commands = []string{"go build .", "go test ."}
	p.Copied = "`" + copyDir + "` is a copy of the packages of edscore that a plugin imports. To use your own\n" +
		"checkout instead, change the `replace` line in `go.mod`.\n\n" +
		"To share it, change the first line of `go.mod` to the path of your repository, and push it there with a tag.\n" +
		"Anyone can then run `edscore plugin install PATH@TAG`, which builds it with their own edscore's packages."
	p.files[".gitignore"] = fmt.Appendf(nil, "/%s\n/%[1]s.exe\n/out/\n", p.Name)
	if err := p.addModuleFiles("example.com/" + p.Name); err != nil {
		return err
	}
	if err := p.copyPackages(); err != nil {
		return err
	}
	return p.copyStarter(Sources, "examples/plugins/forecast")
}

// addModuleFiles adds a go.mod for the plugin and one for the copied packages, both with edscore's own versions.
func (p *Plugin) addModuleFiles(path string) error {
	goMod, err := fs.ReadFile(Sources, "go.mod")
	if err != nil {
		return err
	}
	var goVersion, requirements string
	for line := range strings.Lines(string(goMod)) {
		fields := strings.Fields(line)
		switch {
		case len(fields) < 2:
		case fields[0] == "go":
			goVersion = fields[1]
		case slices.Contains(neededModules, fields[0]):
			requirements += fmt.Sprintf("\t%s %s // indirect\n", fields[0], fields[1])
		}
	}
	const layout = "module %s\n\ngo %s\n\nrequire (\n%s)\n"
	p.files[copyDir+"go.mod"] = fmt.Appendf(nil, layout, module, goVersion, requirements)
	p.files["go.mod"] = fmt.Appendf(nil, layout+"\nrequire %s\n\nreplace %[4]s => ./%s\n",
		path, goVersion, requirements, module+" "+copyVersion, strings.TrimSuffix(copyDir, "/"))
	return p.copyFile("go.sum", Sources, "go.sum")
}

func (p *Plugin) copyPackages() error {
	for _, dir := range copiedPackages {
		err := fs.WalkDir(Sources, dir, func(path string, entry fs.DirEntry, err error) error {
			if err != nil || entry.IsDir() || strings.HasSuffix(path, "_test.go") {
				return err
			}
			return p.copyFile(copyDir+path, Sources, path)
		})
		if err != nil {
			return err
		}
	}
	return p.copyFile(copyDir+"LICENSE", Sources, "LICENSE")
}
