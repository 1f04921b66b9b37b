package dpa

import (
	"encoding/json"
	"strings"
)

// names numbers strings in the order that they are first seen.
type names struct {
	list    []string
	numbers map[string]int
	last    int
}

func (n *names) number(name string) int {
	if len(n.list) > 0 && n.list[n.last] == name {
		return n.last
	}
	var seen bool
	if n.last, seen = n.numbers[name]; !seen {
		n.last, n.list = len(n.list), append(n.list, strings.Clone(name))
		put(&n.numbers, n.list[n.last], n.last)
	}
	return n.last
}

// MarshalJSON writes the names as bytes, since an id need not be UTF-8.
func (n *names) MarshalJSON() ([]byte, error) {
	list := make([][]byte, len(n.list))
	for i, name := range n.list {
		list[i] = []byte(name)
	}
	return json.Marshal(list)
}

func (n *names) UnmarshalJSON(data []byte) error {
	var list [][]byte
	err := json.Unmarshal(data, &list)
	*n = names{numbers: make(map[string]int, len(list))}
	for _, name := range list {
		n.number(string(name))
	}
	return err
}
