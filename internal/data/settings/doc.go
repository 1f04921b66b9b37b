// Package settings reads experiment files strictly. It takes only the syntax from
// the YAML library and gives each value its meaning itself, so that nothing is
// rounded, read as octal or ignored, and so that every error has a file and line.
package settings

import (
	"fmt"
	"io"
	"os"
	"strings"
)

const (
	maxFileBytes = 1 << 20
	maxValues    = 100_000 // in one file, once its aliases are expanded
	maxDepth     = 64
	maxArms      = 1000
)

// Doc is an experiment file with the --set overrides applied.
type Doc struct {
	root *node
	// perArm holds the overrides that reach inside a compared value. They wait for Arms.
	perArm []override
}

// Load reads the file at path and applies sets, each of the form key=value.
func Load(path string, sets []string) (*Doc, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = f.Close() }()
	data, err := io.ReadAll(io.LimitReader(f, maxFileBytes+1))
	if err != nil {
		return nil, err
	}
	return Parse(path, data, sets)
}

// Parse is Load for a file in memory, which errors call name. Empty data is an empty map.
func Parse(name string, data []byte, sets []string) (*Doc, error) {
	root, err := parseYAML(data, func(line int) string {
		if line == 0 {
			return name
		}
		return fmt.Sprintf("%s:%d", name, line)
	})
	if err != nil {
		return nil, err
	}
	if root.kind == null {
		root.kind = mapping
	}
	if root.kind != mapping {
		return nil, fmt.Errorf("%s: the file holds %s; write settings as lines of key: value", root.where, root.describe())
	}
	root.where = name
	d := &Doc{root: root}
	if err := d.override(sets); err != nil {
		return nil, err
	}
	return d, nil
}

// Where gives the place of a dotted key, or of its nearest parent that is present:
// "file:line" or "--set key".
func (d *Doc) Where(key string) string {
	n, _ := d.root.find(strings.Split(key, "."))
	return n.where
}
