package experiment

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"gopkg.in/yaml.v3"

	"github.com/edscore-go/edscore/internal/data/settings"
)

// Definition describes an experiment in Go, with the keys and values of an experiment file.
type Definition struct {
	// Dir is the folder that the paths in the settings start from. The default is the working directory.
	Dir string
	// Settings maps keys, such as "kind" or "finetune.steps", to their values. A value is a string, a number, a
	// bool, or a slice or map of values.
	Settings map[string]any
	// Compare lists the settings to compare. Every combination of their values is an arm.
	Compare []Comparison
}

// Comparison is a setting with the values to try.
type Comparison struct {
	Key    string
	Values []any
	// Names, if set, has a name for each value. An arm's name is made of its values' names.
	Names []string
}

// definitionName stands in errors where a file's name and line would.
const definitionName = "experiment definition"

// New is [Load] for an experiment that has no file.
func New(d Definition, o Options) (*Experiment, error) {
	tree, err := d.tree()
	if err != nil {
		return nil, fmt.Errorf("%s: %w", definitionName, err)
	}
	doc, err := settings.New(definitionName, tree, o.Set)
	if err != nil {
		return nil, err
	}
	return fromDoc(doc, "", cmp.Or(d.Dir, "."), o)
}

// section holds the settings whose dotted keys begin in the same way.
type section map[string]any

// tree returns the definition in the shape of a file.
func (d Definition) tree() (section, error) {
	root := section{}
	for _, key := range slices.Sorted(maps.Keys(d.Settings)) { // which puts a key before those below it
		if err := root.set(key, d.Settings[key]); err != nil {
			return nil, err
		}
	}
	if _, set := root["compare"]; set {
		return nil, settings.Errorf("compare", "a map has no order, so give it as the field Compare")
	}
	var compare orderedMap
	for _, c := range d.Compare {
		values, err := c.values()
		if err != nil {
			return nil, err
		}
		compare = append(compare, entry{c.Key, values})
	}
	root["compare"] = compare
	return root, nil
}

// set puts a value at a dotted key, and makes the sections on the way to it.
func (s section) set(key string, value any) error {
	names := strings.Split(key, ".")
	last := len(names) - 1
	for i, name := range names[:last] {
		if _, exists := s[name]; !exists {
			s[name] = section{}
		}
		below, ok := s[name].(section)
		if !ok {
			parent := strings.Join(names[:i+1], ".")
			return settings.Errorf(key, "%s is given as a whole too; put this value inside it", parent)
		}
		s = below
	}
	s[names[last]] = value
	return nil
}

// values returns them as a file has them: a list, or a map from their names.
func (c Comparison) values() (any, error) {
	if c.Names == nil {
		return c.Values, nil
	}
	if len(c.Names) != len(c.Values) {
		return nil, settings.Errorf("compare."+c.Key, "it has %d names for %d values", len(c.Names), len(c.Values))
	}
	var named orderedMap
	for i, name := range c.Names {
		named = append(named, entry{name, c.Values[i]})
	}
	return named, nil
}

// orderedMap is a YAML mapping that keeps the order of its entries.
type orderedMap []entry

type entry struct {
	key   string
	value any
}

// MarshalYAML implements [yaml.Marshaler].
func (m orderedMap) MarshalYAML() (any, error) {
	mapping := &yaml.Node{Kind: yaml.MappingNode}
	for _, e := range m {
		var key, value yaml.Node
		key.SetString(e.key)
		if err := value.Encode(e.value); err != nil {
			return nil, err
		}
		mapping.Content = append(mapping.Content, &key, &value)
	}
	return mapping, nil
}
