// Package settings reads experiment files strictly.
//
// It takes only the syntax from the YAML library, and gives each value its meaning itself. The library's own
// decoding, even with KnownFields, reads 2.7 as the integer 2 and 010 as 8, and drops a list's empty items. Its
// errors name Go types and not keys. It also checks keys only when it decodes text, and not a tree that --set
// or compare has changed.
package settings

import (
	"fmt"
	"io"
	"os"
	"strings"

	"gopkg.in/yaml.v3"
)

const (
	maxFileBytes = 1 << 20
	maxValues    = 100_000 // in one file, once its aliases are expanded
	maxDepth     = 64
	maxArms      = 1000
	maxArmValues = 10 * maxValues // in all the arms together
)

// Doc is an experiment file with the --set overrides applied.
type Doc struct {
	root *node
	// perArm holds the overrides that reach inside a compared value. [Doc.Arms] applies them.
	perArm []override
}

// Load reads the file at path and applies sets, each of the form key=value.
func Load(path string, sets []string) (*Doc, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	data, err := io.ReadAll(io.LimitReader(f, maxFileBytes+1))
	if err != nil {
		return nil, err
	}
	return Parse(path, data, sets)
}

// Parse is [Load] for a file in memory, which errors call name. Empty data is an empty map.
func Parse(name string, data []byte, sets []string) (*Doc, error) {
	root, err := parseYAML(data, origin{name: name, hasLines: true})
	if err != nil {
		return nil, err
	}
	return newDoc(name, root, sets)
}

// New is [Load] for settings that are a Go value, as the YAML library would write it. Errors give name as their place.
func New(name string, value any, sets []string) (*Doc, error) {
	encoded, err := encode(value)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	root, err := convertTree(encoded, origin{name: name})
	if err != nil {
		return nil, err
	}
	return newDoc(name, root, sets)
}

// encode returns an error where the library would panic, as it does on a function or a channel.
func encode(value any) (encoded *yaml.Node, err error) {
	defer func() {
		if reason := recover(); reason != nil {
			err = fmt.Errorf("%v", reason)
		}
	}()
	encoded = &yaml.Node{}
	return encoded, encoded.Encode(value)
}

func newDoc(name string, root *node, sets []string) (*Doc, error) {
	if root.kind == null {
		root.kind = mapping
	}
	if root.kind != mapping {
		return nil, root.errorf("the file holds %s; write settings as lines of key: value", root.describe())
	}
	root.where = name
	d := &Doc{root: root}
	if err := d.applySets(sets); err != nil {
		return nil, err
	}
	return d, nil
}

// Where gives the place of a dotted key, or of its nearest parent that is present: "file:line" or "--set key".
func (d *Doc) Where(key string) string {
	n, _ := d.root.find(strings.Split(key, "."))
	return n.where
}
