package settings

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"gopkg.in/yaml.v3"
)

// origin is where some YAML came from: a file, a --set, or a Go value.
type origin struct {
	name string
	// hasLines is set for a file, whose lines a user can look up.
	hasLines bool
}

// at names a line. Line 0 stands for the whole text.
func (o origin) at(line int) string {
	if line == 0 || !o.hasLines {
		return o.name
	}
	return fmt.Sprintf("%s:%d", o.name, line)
}

// parseYAML turns one YAML document into nodes. Empty documents before and after it are passed over.
func parseYAML(data []byte, from origin) (*node, error) {
	if len(data) > maxFileBytes {
		return nil, fmt.Errorf("%s: over the limit of 1 MiB for settings; is this an experiment file?", from.name)
	}
	decoder := yaml.NewDecoder(bytes.NewReader(data))
	var first *yaml.Node
	for {
		var doc yaml.Node
		err := decoder.Decode(&doc)
		if errors.Is(err, io.EOF) {
			break
		}
		if err != nil {
			return nil, syntaxError(err, from)
		}
		if len(doc.Content) == 0 || doc.Content[0].ShortTag() == "!!null" {
			continue
		}
		if first != nil {
			return nil, fmt.Errorf("%s: a second YAML document begins here; "+
				"remove the --- or give it a file of its own", from.at(doc.Line))
		}
		first = doc.Content[0]
	}
	if first == nil {
		return &node{where: from.name}, nil
	}
	return convertTree(first, from)
}

// syntaxLine matches the start of the library's syntax errors, which give their line only in their text.
var syntaxLine = regexp.MustCompile(`^line (\d+): `)

func syntaxError(err error, from origin) error {
	cause := strings.TrimPrefix(err.Error(), "yaml: ")
	line := 0
	if m := syntaxLine.FindStringSubmatch(cause); m != nil {
		line, _ = strconv.Atoi(m[1])
		cause = cause[len(m[0]):]
	}
	fix := "indent with spaces, not tabs, and put text that holds : # * or \\ in single quotes"
	if strings.Contains(cause, "UTF-8") || strings.Contains(cause, "control characters") {
		fix = "save the file as UTF-8"
	}
	return fmt.Errorf("%s: not valid YAML: %s; %s", from.at(line), cause, fix)
}

// convertTree copies the library's tree, expanding aliases and merge keys as it goes.
func convertTree(root *yaml.Node, from origin) (*node, error) {
	c := converter{from: from}
	return c.convert(root, 0)
}

type converter struct {
	from origin
	// values counts the nodes made so far, since a few aliases can stand for billions.
	values int
}

func (c *converter) convert(y *yaml.Node, depth int) (*node, error) {
	n := &node{where: c.from.at(y.Line)}
	c.values++
	switch {
	case c.values > maxValues:
		return nil, n.errorf("over the limit of %d values, counting each use of an alias", maxValues)
	case depth > maxDepth:
		return nil, n.errorf("nested over the limit of %d levels; does an alias contain itself?", maxDepth)
	case y.Style&yaml.TaggedStyle != 0 && y.Tag != "!!str":
		return nil, n.errorf("the YAML tag %s is not supported; remove it", y.Tag)
	}
	switch y.Kind {
	case yaml.AliasNode:
		return c.convert(y.Alias, depth+1)
	case yaml.SequenceNode:
		n.kind = list
		return n, c.addItems(n, y.Content, depth+1)
	case yaml.MappingNode:
		n.kind = mapping
		return n, c.addEntries(n, y.Content, depth+1)
	}
	if y.ShortTag() != "!!null" {
		n.kind = scalar
		n.text = y.Value
		n.quoted = y.Style != 0
	}
	return n, nil
}

func (c *converter) addItems(n *node, items []*yaml.Node, depth int) error {
	for _, item := range items {
		value, err := c.convert(item, depth)
		if err != nil {
			return err
		}
		n.items = append(n.items, value)
	}
	return nil
}

// addEntries fills a mapping from alternating keys and values. Its own keys outrank those that << merges in.
func (c *converter) addEntries(n *node, keysAndValues []*yaml.Node, depth int) error {
	var merged []*node
	setAt := map[string]string{}
	for pair := range slices.Chunk(keysAndValues, 2) {
		key := pair[0]
		where := c.from.at(key.Line)
		if key.Kind != yaml.ScalarNode {
			return fmt.Errorf("%s: a key must be a plain name", where)
		}
		value, err := c.convert(pair[1], depth)
		if err != nil {
			return err
		}
		value.where = where
		earlier, repeated := setAt[key.Value]
		switch {
		case key.ShortTag() == "!!merge" && value.kind == list:
			merged = append(merged, value.items...)
		case key.ShortTag() == "!!merge":
			merged = append(merged, value)
		case repeated:
			return value.errorf("%s is already set at %s; keep one of them", key.Value, earlier)
		default:
			setAt[key.Value] = where
			n.add(key.Value, value)
		}
	}
	for _, m := range merged {
		if m.kind != mapping {
			return m.errorf("<< merges maps, not %s", m.describe())
		}
		for i, key := range m.keys {
			if _, isSet := setAt[key]; !isSet {
				setAt[key] = m.where
				n.add(key, m.items[i])
			}
		}
	}
	return nil
}
