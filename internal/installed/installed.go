// Package installed reads the user's folder of plugins. Each has a folder there, with its program and a record.
package installed

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"

	"github.com/edscore-go/edscore/pretrain"
)

const (
	// RecordFile holds a [Plugin] as JSON.
	RecordFile = "plugin.json"
	// Format is that of a record.
	Format = 1
)

// Plugin is the record of an installed plugin.
type Plugin struct {
	Format int `json:"format"`
	// Name is that of its folder and of its program.
	Name string `json:"-"`
	// Package and Version say what was built, and Sum is the hash of that module's source as go.sum has it.
	Package string `json:"package"`
	Version string `json:"version"`
	Sum     string `json:"sum"`
	// SHA256 is the hash of the program.
	SHA256     string      `json:"sha256"`
	Objectives []Objective `json:"objectives"`
	// Path is where the program is.
	Path string `json:"-"`
}

// Objective is what a plugin said of one of its objectives. With that it need not run until the objective is used.
type Objective struct {
	Name    string            `json:"name"`
	Doc     string            `json:"doc"`
	Options []pretrain.Option `json:"options"`
}

// Dir returns the user's folder of plugins, which may not exist.
func Dir() (string, error) {
	config, err := os.UserConfigDir()
	return filepath.Join(config, "edscore", "plugins"), err
}

// ProgramFile returns the name of a plugin's program.
func ProgramFile(name string) string {
	if runtime.GOOS == "windows" {
		return name + ".exe"
	}
	return name
}

// List returns the installed plugins in order of their names. A user who has no home has none. The error is for those
// whose records can't be read, and the others are still returned.
func List() (plugins []Plugin, err error) {
	dir, noHome := Dir()
	if noHome != nil {
		return nil, nil //nolint:nilerr // such as a service's account
	}
	records, err := fs.Glob(os.DirFS(dir), "*/"+RecordFile)
	for _, record := range records {
		name := filepath.Dir(record)
		p, problem := read(filepath.Join(dir, record))
		if problem != nil {
			const advice = "plugin %s: %s: %w; remove the plugin, and install it again"
			err = errors.Join(err, fmt.Errorf(advice, name, filepath.Join(dir, record), problem))
			continue
		}
		p.Name = name
		p.Path = filepath.Join(dir, name, ProgramFile(name))
		plugins = append(plugins, p)
	}
	return plugins, err
}

func read(record string) (p Plugin, err error) {
	data, err := os.ReadFile(record)
	if err != nil {
		return p, err
	}
	if err := json.Unmarshal(data, &p); err != nil {
		return p, err
	}
	if p.Format != Format {
		return p, fmt.Errorf("it has format %d, and this edscore reads format %d", p.Format, Format)
	}
	return p, nil
}
