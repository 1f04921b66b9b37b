package draft

import (
	"bytes"
	"errors"
	"slices"

	"gopkg.in/yaml.v3"

	"github.com/edscore-go/edscore/internal/data/display"
)

// section is a map of the file, which keeps its keys in order and has comments.
type section struct{ node *yaml.Node }

func newSection() section { return section{&yaml.Node{Kind: yaml.MappingNode}} }

func (s section) add(key string, value *yaml.Node) {
	name := &yaml.Node{}
	name.SetString(key)
	s.node.Content = append(s.node.Content, name, value)
}

// set adds a key whose value is written on its line.
func (s section) set(key string, value any, comment string) {
	node := &yaml.Node{}
	_ = node.Encode(value) // strings, numbers, and lists and maps of them always encode
	if node.Kind != yaml.ScalarNode {
		node.Style = yaml.FlowStyle
	}
	node.LineComment = comment
	s.add(key, node)
}

// child returns the map under a key, which it adds if need be.
func (s section) child(key string) section {
	for pair := range slices.Chunk(s.node.Content, 2) {
		if pair[0].Value == key {
			return section{pair[1]}
		}
	}
	below := newSection()
	s.add(key, below.node)
	return below
}

// noteFirst puts a comment at the top of the section.
func (s section) noteFirst(comment string) {
	const indent = 8 // of the deepest comment, with its #
	s.node.Content[0].HeadComment = display.Paragraphs(display.Name(comment), display.Width-indent)
}

func (s section) text(heading string) ([]byte, error) {
	var out bytes.Buffer
	encoder := yaml.NewEncoder(&out)
	encoder.SetIndent(2)
	err := encoder.Encode(&yaml.Node{Kind: yaml.DocumentNode, HeadComment: heading, Content: []*yaml.Node{s.node}})
	err = errors.Join(err, encoder.Close())
	return out.Bytes(), err
}

func oneOrList(values []string) any {
	if len(values) == 1 {
		return values[0]
	}
	return values
}
