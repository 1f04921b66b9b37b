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
	value, err := parseYAML([]byte(text), origin{name: where})
	return override{path: path, value: value}, err
}

// applySets applies sets of the form key=value. Those that change compare go first, since the others depend on it.
func (d *Doc) applySets(sets []string) error {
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
		o.path = d.comparePath(o.path)
		if err := o.apply(d.root); err != nil {
			return err
		}
	}
	for _, o := range others {
		d.stopComparing(o)
		if d.isInsideCompared(o.path) {
			d.perArm = append(d.perArm, o)
			continue
		}
		if err := o.apply(d.root); err != nil {
			return err
		}
	}
	return nil
}

// comparePath regroups a path that begins with compare, whose own keys hold dots.
// So compare.finetune.labels.0 becomes compare, finetune.labels and 0, if the file compares finetune.labels.
func (d *Doc) comparePath(path []string) []string {
	if len(path) == 1 {
		return path
	}
	for end := len(path); end > 1; end-- {
		compared := []string{compareKey, strings.Join(path[1:end], ".")}
		if _, ok := d.root.find(compared); ok {
			return append(compared, path[end:]...)
		}
	}
	return []string{compareKey, strings.Join(path[1:], ".")}
}

func (d *Doc) comparedKeys() []string {
	compare := d.root.child(compareKey)
	if compare == nil {
		return nil
	}
	return slices.Clone(compare.keys)
}

// stopComparing takes out of compare the keys to which an override gives a value.
func (d *Doc) stopComparing(o override) {
	for _, key := range d.comparedKeys() {
		compared := strings.Split(key, ".")
		if !hasPrefix(compared, o.path) {
			continue
		}
		if _, fixed := o.value.find(compared[len(o.path):]); fixed {
			d.root.child(compareKey).remove(key)
		}
	}
}

// isInsideCompared says whether a path leads to a part of a value that is compared.
func (d *Doc) isInsideCompared(path []string) bool {
	return slices.ContainsFunc(d.comparedKeys(), func(key string) bool {
		compared := strings.Split(key, ".")
		return len(path) > len(compared) && hasPrefix(path, compared)
	})
}

func hasPrefix(path, prefix []string) bool {
	return len(path) >= len(prefix) && slices.Equal(path[:len(prefix)], prefix)
}

// apply sets the value, and creates the maps that are missing on the way to it. It leaves root as it was if it fails.
func (o override) apply(root *node) error {
	parent := root
	depth := 0
	for depth < len(o.path) && parent.child(o.path[depth]) != nil {
		parent = parent.child(o.path[depth])
		depth++
	}
	value := o.value.clone()
	if depth == len(o.path) {
		*parent = *value
		return nil
	}
	key := o.path[depth]
	below := o.path[depth+1:]
	if parent.kind == list && parseIndex(key) == len(parent.items) && len(below) == 0 {
		parent.items = append(parent.items, value)
		return nil
	}
	if parent.kind == list || (parent.kind != mapping && isInteger(key)) {
		return noItem(value.where, strings.Join(o.path[:depth], "."), key)
	}
	if parent.kind == scalar {
		parent.shorthand = parent.clone()
	}
	parent.kind = mapping
	parent.add(key, nest(below, value))
	return nil
}

func isInteger(key string) bool {
	_, err := strconv.Atoi(key)
	return err == nil
}

// nest wraps a value in a mapping for each key of a path.
func nest(path []string, value *node) *node {
	for _, key := range slices.Backward(path) {
		parent := &node{kind: mapping, where: value.where, implied: true}
		parent.add(key, value)
		value = parent
	}
	return value
}
