// Command apicheck runs apidiff on the public packages of two checkouts, and fails if the later breaks the earlier.
//
//	apicheck RELEASED_DIR CURRENT_DIR
//
// The apidiff command itself takes a type that has moved to another package, and left an alias behind, for a
// different type. So this first puts such types back, and apidiff then compares their fields and methods.
package main

import (
	"errors"
	"fmt"
	"go/types"
	"log"
	"maps"
	"os"
	"slices"
	"strings"

	"golang.org/x/exp/apidiff"
	"golang.org/x/tools/go/packages"
)

func main() {
	log.SetFlags(0)
	if len(os.Args) != 3 {
		log.Fatal("usage: apicheck RELEASED_DIR CURRENT_DIR")
	}
	breaks, err := compare(os.Args[1], os.Args[2])
	if err != nil {
		log.Fatal(err)
	}
	if len(breaks) > 0 {
		log.Fatalf("These changes would break a program written against the release:\n%s", strings.Join(breaks, "\n"))
	}
	fmt.Println("The released API is whole.")
}

// compare lists the incompatible changes.
func compare(releasedDir, currentDir string) (breaks []string, err error) {
	released, err := load(releasedDir)
	if err != nil {
		return nil, err
	}
	current, err := load(currentDir)
	if err != nil {
		return nil, err
	}
	for _, path := range slices.Sorted(maps.Keys(released)) {
		switch {
		case isInternal(path) || released[path].Name() == "main":
			continue
		case current[path] == nil:
			breaks = append(breaks, path+": removed")
		default:
			undo := adopt(current[path], current)
			for _, change := range apidiff.Changes(released[path], current[path]).Changes {
				if !change.Compatible {
					breaks = append(breaks, path+": "+change.Message)
				}
			}
			undo()
		}
	}
	return breaks, nil
}

func isInternal(path string) bool { return strings.Contains(path+"/", "/internal/") }

// load returns a module's packages by their paths.
func load(dir string) (map[string]*types.Package, error) {
	config := &packages.Config{Dir: dir, Mode: packages.NeedName | packages.NeedTypes | packages.NeedImports}
	loaded, err := packages.Load(config, "./...")
	if err != nil {
		return nil, err
	}
	errorCount := packages.PrintErrors(loaded)
	if len(loaded) == 0 || errorCount > 0 {
		return nil, errors.New(dir + " doesn't build")
	}
	byPath := map[string]*types.Package{}
	for _, p := range loaded {
		byPath[p.PkgPath] = p.Types
	}
	return byPath, nil
}

// adopt moves into home the module's types that home has an alias for, and those that users can't name.
// It returns a function that undoes that.
func adopt(home *types.Package, module map[string]*types.Package) (undo func()) {
	originals := map[*types.TypeName]types.TypeName{}
	for _, p := range module {
		for _, name := range p.Scope().Names() {
			declared, isType := p.Scope().Lookup(name).(*types.TypeName)
			if !isType || (p != home && !isInternal(p.Path())) {
				continue
			}
			named, isNamed := types.Unalias(declared.Type()).(*types.Named)
			if !isNamed || named.Obj().Pkg() == nil || module[named.Obj().Pkg().Path()] == nil {
				continue
			}
			if declared.IsAlias() && p != home {
				continue
			}
			originals[named.Obj()] = *named.Obj()
		}
	}
	for object := range originals {
		*object = *types.NewTypeName(object.Pos(), home, object.Name(), object.Type())
	}
	return func() {
		for object, original := range originals {
			*object = original
		}
	}
}
