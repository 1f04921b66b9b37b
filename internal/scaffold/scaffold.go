// Package scaffold writes a new plugin for a user to start from.
package scaffold

import (
	"bytes"
	"context"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"text/template"

	"github.com/edscore-go/edscore/internal/data/folder"
	"github.com/edscore-go/edscore/internal/simulate"
	"github.com/edscore-go/edscore/registry"
)

// Sources has the module's own files that a new plugin gets copies of. Importing the module's root sets it.
var Sources fs.FS

// The languages that a plugin can be started in.
const (
	Go     = "go"
	Python = "python"
)

// The size of the simulated log that a new plugin's experiment reads.
const (
	students  = 200
	exercises = 200
)

const readmeFile = "README.md"

//go:embed templates python/*.py
var own embed.FS

// Plugin describes a new plugin. The templates are filled from it.
type Plugin struct {
	// Name is that of its objective and of its program.
	Name string
	// Source is the file that holds the objective.
	Source string
	// Commands, run in the plugin's folder, get it ready, test it and compare it with dpa.
	Commands []string
	// Copied says which of its files are copies of edscore's own.
	Copied string

	// files has the contents of each file by its path.
	files map[string][]byte
}

// Write makes a plugin in dir, which must be new or empty, and names it after dir. An error leaves no file there.
func Write(ctx context.Context, dir, language string) (*Plugin, error) {
	entries, err := os.ReadDir(dir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	if len(entries) > 0 {
		return nil, fmt.Errorf("%s is not empty; choose a new or empty folder", dir)
	}
	absolute, err := filepath.Abs(dir)
	if err != nil {
		return nil, err
	}
	p := &Plugin{Name: nameFor(filepath.Base(absolute)), files: map[string][]byte{}}
	switch language {
	case Go:
		err = p.addGo()
	case Python:
		err = p.addPython()
	default:
		err = fmt.Errorf("language %q is not %s or %s", language, Go, Python)
	}
	if err != nil {
		return nil, err
	}
	p.Commands = append(p.Commands,
		"edscore plugin check ./"+p.Name,
		"edscore run experiment.yaml --plugin ./"+p.Name+" --out out",
	)
	if err := p.addTemplates(); err != nil {
		return nil, err
	}
	err = folder.Replace(dir, readmeFile, func(dir string) error {
		if err := p.writeFiles(dir); err != nil {
			return err
		}
		return writeStudents(ctx, filepath.Join(dir, "data"))
	})
	return p, err
}

var (
	notInNames       = regexp.MustCompile(`[^A-Za-z0-9_-]+`)
	startsWithLetter = regexp.MustCompile(`^[A-Za-z]`)
	// reservedNames are those of a plugin's folders, and of its experiment's other arms.
	reservedNames = []string{"data", "out", "third_party", "vendor", "mix"}
)

// nameFor turns a folder's name into one that an objective may have, and that nothing beside it has.
func nameFor(folderName string) string {
	name := strings.Trim(notInNames.ReplaceAllString(folderName, "-"), "-")
	if name == "" {
		return "objective"
	}
	_, isBuiltIn := registry.New().Lookup(name)
	if isBuiltIn || slices.Contains(reservedNames, strings.ToLower(name)) || !startsWithLetter.MatchString(name) {
		return "my-" + name
	}
	return name
}

// copyFile adds a file from a file system, under a path of its own.
func (p *Plugin) copyFile(to string, files fs.FS, from string) error {
	content, err := fs.ReadFile(files, from)
	p.files[to] = content
	return err
}

// copyStarter adds the files of the objective that a plugin starts from, and gives that objective the plugin's name.
func (p *Plugin) copyStarter(files fs.FS, dir string) error {
	entries, err := fs.ReadDir(files, dir)
	if err != nil {
		return err
	}
	for _, entry := range entries {
		if err := p.copyFile(entry.Name(), files, dir+"/"+entry.Name()); err != nil {
			return err
		}
	}
	p.files[p.Source] = bytes.ReplaceAll(p.files[p.Source], []byte(`"forecast"`), []byte(strconv.Quote(p.Name)))
	return nil
}

func (p *Plugin) addTemplates() error {
	templates, err := template.ParseFS(own, "templates/*")
	if err != nil {
		return err
	}
	for _, t := range templates.Templates() {
		var filled bytes.Buffer
		if err := t.Execute(&filled, p); err != nil {
			return err
		}
		p.files[t.Name()] = filled.Bytes()
	}
	return nil
}

func (p *Plugin) writeFiles(dir string) error {
	for name, content := range p.files {
		path := filepath.Join(dir, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			return err
		}
		mode := fs.FileMode(0o644)
		if name == p.Name { // the program
			mode = 0o755
		}
		if err := os.WriteFile(path, content, mode); err != nil {
			return err
		}
	}
	return nil
}

func writeStudents(ctx context.Context, dir string) error {
	if err := os.Mkdir(dir, 0o755); err != nil {
		return err
	}
	if _, err := simulate.New(1, exercises).Write(ctx, dir, students, students); err != nil {
		return err
	}
	return os.Remove(filepath.Join(dir, simulate.ExperimentFile)) // the plugin has an experiment of its own
}
