package settings

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strconv"
	"strings"

	"gopkg.in/yaml.v3"
)

// parseYAML turns one YAML document into nodes. where names a line, or with 0 the whole text.
func parseYAML(data []byte, where func(line int) string) (*node, error) {
	if len(data) > maxFileBytes {
		return nil, fmt.Errorf("%s: over the limit of 1 MiB for settings; is this an experiment file?", where(0))
	}
	decoder := yaml.NewDecoder(bytes.NewReader(data))
	var first *yaml.Node
	for {
		var doc yaml.Node
		if err := decoder.Decode(&doc); errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return nil, syntaxError(err, where)
		}
		if len(doc.Content) == 0 || doc.Content[0].ShortTag() == "!!null" {
			continue
		}
		if first != nil {
			return nil, fmt.Errorf("%s: a second YAML document begins here; remove the --- or give it a file of its own", where(doc.Line))
		}
		first = doc.Content[0]
	}
	if first == nil {
		return &node{where: where(0)}, nil
	}
	c := converter{where: where}
	return c.convert(first, 0)
}

var syntaxLine = regexp.MustCompile(`^line (\d+): `)

func syntaxError(err error, where func(int) string) error {
	cause, line := strings.TrimPrefix(err.Error(), "yaml: "), 0
	if m := syntaxLine.FindStringSubmatch(cause); m != nil {
		line, _ = strconv.Atoi(m[1])
		cause = cause[len(m[0]):]
	}
	fix := "indent with spaces, not tabs, and put text that holds : # * or \\ in single quotes"
	if strings.Contains(cause, "UTF-8") || strings.Contains(cause, "control characters") {
		fix = "save the file as UTF-8"
	}
	return fmt.Errorf("%s: not valid YAML: %s; %s", where(line), cause, fix)
}

// converter copies the library's tree, expanding aliases and merge keys as it goes.
type converter struct {
	where  func(int) string
	values int
}

func (c *converter) convert(y *yaml.Node, depth int) (*node, error) {
	n := &node{where: c.where(y.Line)}
	if c.values++; c.values > maxValues {
		return nil, fmt.Errorf("%s: over the limit of %d values, counting each use of an alias", n.where, maxValues)
	}
	if depth > maxDepth {
		return nil, fmt.Errorf("%s: nested over the limit of %d levels; does an alias contain itself?", n.where, maxDepth)
	}
	if y.Style&yaml.TaggedStyle != 0 && y.Tag != "!!str" {
		return nil, fmt.Errorf("%s: the YAML tag %s is not supported; remove it", n.where, y.Tag)
	}
	switch y.Kind {
	case yaml.AliasNode:
		return c.convert(y.Alias, depth+1)
	case yaml.SequenceNode:
		n.kind = list
		for _, item := range y.Content {
			value, err := c.convert(item, depth+1)
			if err != nil {
				return nil, err
			}
			n.items = append(n.items, value)
		}
	case yaml.MappingNode:
		n.kind = mapping
		return n, c.fill(n, y.Content, depth+1)
	default:
		if y.ShortTag() != "!!null" {
			n.kind, n.text, n.quoted = scalar, y.Value, y.Style != 0
		}
	}
	return n, nil
}

func (c *converter) fill(n *node, pairs []*yaml.Node, depth int) error {
	var merged []*node
	seen := map[string]string{}
	for i := 0; i+1 < len(pairs); i += 2 {
		key, where := pairs[i], c.where(pairs[i].Line)
		if key.Kind != yaml.ScalarNode {
			return fmt.Errorf("%s: a key must be a plain name", where)
		}
		value, err := c.convert(pairs[i+1], depth)
		if err != nil {
			return err
		}
		value.where = where
		switch {
		case key.ShortTag() == "!!merge" && value.kind == list:
			merged = append(merged, value.items...)
		case key.ShortTag() == "!!merge":
			merged = append(merged, value)
		case seen[key.Value] != "":
			return fmt.Errorf("%s: %s is already set at %s; keep one of them", where, key.Value, seen[key.Value])
		default:
			seen[key.Value] = where
			n.add(key.Value, value)
		}
	}
	for _, m := range merged {
		if m.kind != mapping {
			return fmt.Errorf("%s: << merges maps, not %s", m.where, m.describe())
		}
		for i, key := range m.keys {
			if seen[key] == "" {
				seen[key] = m.where
				n.add(key, m.items[i])
			}
		}
	}
	return nil
}
