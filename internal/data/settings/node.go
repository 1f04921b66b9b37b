package settings

import (
	"fmt"
	"slices"
	"strconv"
)

type kind int

const (
	null kind = iota
	scalar
	list
	mapping
)

// node is one value of a file. No node has two parents.
type node struct {
	kind   kind
	where  string // "file:line" or "--set key"
	text   string // a scalar as it was written
	quoted bool   // the scalar is text, whatever it looks like
	keys   []string
	items  []*node // a list's items, or the values of keys
	// shorthand is the scalar that stood here before an override made this node a mapping.
	shorthand *node
	// implied is set on a mapping that only overrides made.
	// With numbers for keys, it changes the items of a default list.
	implied bool
}

func (n *node) clone() *node {
	c := *n
	c.keys = slices.Clone(n.keys)
	c.items = make([]*node, len(n.items))
	for i, item := range n.items {
		c.items[i] = item.clone()
	}
	return &c
}

func (n *node) size() int {
	total := 1
	for _, item := range n.items {
		total += item.size()
	}
	return total
}

// child gives the value of a key or list index, or nil.
func (n *node) child(key string) *node {
	i := slices.Index(n.keys, key)
	if n.kind == list {
		i = parseIndex(key)
	}
	if i < 0 || i >= len(n.items) {
		return nil
	}
	return n.items[i]
}

// parseIndex reads a key as the index of a list's item. The result is negative if the key is no index.
func parseIndex(key string) int {
	i, err := strconv.Atoi(key)
	if err != nil {
		return -1
	}
	return i
}

// find follows path as far as it goes, and says whether that was to its end.
func (n *node) find(path []string) (*node, bool) {
	for _, key := range path {
		next := n.child(key)
		if next == nil {
			return n, false
		}
		n = next
	}
	return n, true
}

func (n *node) add(key string, value *node) {
	n.keys = append(n.keys, key)
	n.items = append(n.items, value)
}

func (n *node) remove(key string) {
	if i := slices.Index(n.keys, key); i >= 0 {
		n.keys = slices.Delete(n.keys, i, i+1)
		n.items = slices.Delete(n.items, i, i+1)
	}
}

func (n *node) describe() string {
	switch n.kind {
	case scalar:
		return strconv.Quote(n.text)
	case list:
		return "a list"
	case mapping:
		return "a map"
	default:
		return "nothing"
	}
}

// errorf returns an error that begins with the node's place.
func (n *node) errorf(format string, args ...any) error {
	return fmt.Errorf("%s: %w", n.where, fmt.Errorf(format, args...))
}

// mismatch is the error for a node that is not the kind of value that its key needs.
func (n *node) mismatch(key, want string) error {
	return n.errorf("%s needs %s, not %s", key, want, n.describe())
}

func joinKey(parent, key string) string {
	if parent == "" {
		return key
	}
	return parent + "." + key
}
