// Package installer adds plugins to the user's folder of them, and removes them.
package installer

import (
	"context"
	"debug/buildinfo"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/mod/module"

	"github.com/edscore-go/edscore/internal/data/folder"
	"github.com/edscore-go/edscore/internal/installed"
	"github.com/edscore-go/edscore/internal/scaffold"
	"github.com/edscore-go/edscore/plugins"
	"github.com/edscore-go/edscore/registry"
)

// Install builds PACKAGE@VERSION, and runs it to learn its objectives. It takes the place of any other version of that
// package, which an error leaves as it was. The go command's messages go to log.
func Install(ctx context.Context, spec string, log io.Writer) (installed.Plugin, error) {
	pkg, version, _ := strings.Cut(spec, "@")
	if module.CheckImportPath(pkg) != nil || version == "" {
		return installed.Plugin{}, fmt.Errorf("%q is not a Go package at a version, such as "+
			"example.com/crops@v1.0.0 or example.com/crops@latest", spec)
	}
	p := installed.Plugin{Format: installed.Format, Name: nameOf(pkg), Package: pkg}
	root, err := installed.Dir()
	if err != nil {
		return p, err
	}
	others, _ := installed.List() // Installing again mends a damaged record.
	others = slices.DeleteFunc(others, func(other installed.Plugin) bool { return other.Package == pkg })
	for _, other := range others {
		if strings.EqualFold(other.Name, p.Name) {
			return p, fmt.Errorf("the plugin %s is installed from %s; remove it first", other.Name, other.Package)
		}
	}

	dir := filepath.Join(root, p.Name)
	p.Path = filepath.Join(dir, installed.ProgramFile(p.Name))
	err = folder.Replace(dir, installed.RecordFile, func(work string) error {
		program := filepath.Join(work, installed.ProgramFile(p.Name))
		if err := scaffold.Build(ctx, pkg, version, program, log); err != nil {
			return err
		}
		if err := describe(ctx, &p, program); err != nil {
			return fmt.Errorf("%s was built, but is no plugin that can be used: %w", spec, err)
		}
		if err := checkNames(p, others); err != nil {
			return err
		}
		record, err := json.MarshalIndent(p, "", "  ")
		if err != nil {
			return err
		}
		return os.WriteFile(filepath.Join(work, installed.RecordFile), record, 0o644)
	})
	if err != nil {
		_ = os.Remove(dir) // only if it is empty
	}
	return p, err
}

// nameOf returns the last part of a package's path, without a major version or the ending of a repository.
func nameOf(pkg string) string {
	pkg, _, _ = module.SplitPathVersion(pkg)
	return strings.TrimSuffix(path.Base(pkg), ".git")
}

// describe fills in a record from the program that was built.
func describe(ctx context.Context, p *installed.Plugin, program string) error {
	objectives := registry.New()
	host, err := plugins.Load(ctx, objectives, []string{program}, plugins.Options{})
	if err != nil {
		return err
	}
	host.Close()
	for _, entry := range objectives.List() {
		if entry.Source != registry.BuiltIn {
			p.SHA256 = entry.SHA256
			p.Objectives = append(
				p.Objectives,
				installed.Objective{Name: entry.Name, Doc: entry.Doc, Options: entry.Options},
			)
		}
	}
	built, err := buildinfo.ReadFile(program)
	if err != nil {
		return err
	}
	p.Version = built.Main.Version
	p.Sum = built.Main.Sum
	return nil
}

// checkNames refuses an objective that another plugin has, since an experiment could then mean either.
func checkNames(p installed.Plugin, others []installed.Plugin) error {
	for _, other := range others {
		for _, o := range p.Objectives {
			if slices.ContainsFunc(
				other.Objectives,
				func(theirs installed.Objective) bool { return theirs.Name == o.Name },
			) {
				return fmt.Errorf("the plugin %s has an objective %q too; remove it first", other.Name, o.Name)
			}
		}
	}
	return nil
}

// Remove deletes the named plugin.
func Remove(name string) error {
	root, err := installed.Dir()
	if err != nil {
		return err
	}
	entries, _ := os.ReadDir(root)
	if !slices.ContainsFunc(entries, func(e os.DirEntry) bool { return e.Name() == name }) {
		return fmt.Errorf(`no plugin named %q is installed; "edscore plugin list" shows those that are`, name)
	}
	return os.RemoveAll(filepath.Join(root, name))
}
