package settings

import (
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
	where  string
	text   string // a scalar as it was written
	quoted bool   // the scalar is text, whatever it looks like
	keys   []string
	items  []*node // a list's items, or the values of keys
	// short is the scalar that stood here before an override made this a mapping.
	short *node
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
	if n.kind == list {
		if i, err := strconv.Atoi(key); err == nil && i >= 0 && i < len(n.items) {
			return n.items[i]
		}
	} else if i := slices.Index(n.keys, key); i >= 0 {
		return n.items[i]
	}
	return nil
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
