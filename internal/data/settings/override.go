package settings

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// override puts a value at a dotted key. It comes from --set or from compare.
type override struct {
	path  []string
	value *node
}

var errNoItem = errors.New("has no item")

func noItem(where, list, index string) error {
	return fmt.Errorf("%s: %s %w %s; lists count from 0, and a whole list is set as key=[…]",
		where, list, errNoItem, index)
}

func splitKey(key, where string) ([]string, error) {
	path := strings.Split(key, ".")
	if slices.Contains(path, "") || len(path) > maxDepth {
		return nil, fmt.Errorf("%s: %q is not a dotted key such as finetune.steps", where, key)
	}
	return path, nil
}

func parseSet(set string) (override, error) {
	key, text, _ := strings.Cut(set, "=")
	key = strings.TrimSpace(key)
	where := "--set " + key
	if strings.TrimSpace(text) == "" {
		return override{}, fmt.Errorf("%s: no value; write key=value, or key=null to clear it", where)
	}
	path, err := splitKey(key, where)
	if err != nil {
		return override{}, err
	}
	value, err := parseYAML([]byte(text), func(int) string { return where })
	return override{path, value}, err
}

// override applies sets. Those that change the grid go first, since the others depend on it.
func (d *Doc) override(sets []string) error {
	var others []override
	for _, set := range sets {
		o, err := parseSet(set)
		if err != nil {
			return err
		}
		if o.path[0] != compareKey {
			others = append(others, o)
			continue
		}
		o.path = d.gridPath(o.path)
		if err := o.apply(d.root); err != nil {
			return err
		}
	}
	for _, o := range others {
		if d.meetGrid(o) {
			d.perArm = append(d.perArm, o)
		} else if err := o.apply(d.root); err != nil {
			return err
		}
	}
	return nil
}

// gridPath regroups a path under compare, whose own keys hold dots.
func (d *Doc) gridPath(path []string) []string {
	if len(path) == 1 {
		return path
	}
	for end := len(path); end > 1; end-- {
		axis := []string{compareKey, strings.Join(path[1:end], ".")}
		if _, ok := d.root.find(axis); ok {
			return append(axis, path[end:]...)
		}
	}
	return []string{compareKey, strings.Join(path[1:], ".")}
}

// meetGrid takes the keys that o fixes out of the comparison, and says whether o
// reaches inside a value that is still compared.
func (d *Doc) meetGrid(o override) (inside bool) {
	grid := d.root.child(compareKey)
	if grid == nil {
		return false
	}
	for _, key := range slices.Clone(grid.keys) {
		axis := strings.Split(key, ".")
		if hasPrefix(axis, o.path) {
			if _, fixed := o.value.find(axis[len(o.path):]); fixed {
				grid.remove(key)
			}
		} else if hasPrefix(o.path, axis) {
			inside = true
		}
	}
	return inside
}

func hasPrefix(path, prefix []string) bool {
	return len(path) >= len(prefix) && slices.Equal(path[:len(prefix)], prefix)
}

// apply creates missing maps on its way. It leaves root as it was if it fails.
func (o override) apply(root *node) error {
	parent, depth := root, 0
	for ; depth < len(o.path) && parent.child(o.path[depth]) != nil; depth++ {
		parent = parent.child(o.path[depth])
	}
	value := o.value.clone()
	if depth == len(o.path) {
		*parent = *value
		return nil
	}
	for i := len(o.path) - 1; i > depth; i-- {
		value = &node{kind: mapping, where: value.where, keys: []string{o.path[i]}, items: []*node{value}, implied: true}
	}
	key := o.path[depth]
	index, err := strconv.Atoi(key)
	switch {
	case parent.kind == list && err == nil && index == len(parent.items) && depth == len(o.path)-1:
		parent.items = append(parent.items, value)
		return nil
	case parent.kind == list, parent.kind != mapping && err == nil:
		return noItem(value.where, strings.Join(o.path[:depth], "."), key)
	case parent.kind == scalar:
		parent.short = parent.clone()
	}
	parent.kind = mapping
	parent.add(key, value)
	return nil
}
