// Package names numbers the ids that recur in a table's rows.
package names

import (
	"encoding/json"
	"strings"
)

// Set numbers strings from 0, in the order that they are first seen. The zero value is empty.
type Set struct {
	// List has a copy of each. It must not be changed.
	List []string
	last int32
	// Most ids are short. As numbers they are found without following a pointer.
	short map[uint64]int32
	long  map[string]int32
}

// asNumber packs a name of up to seven bytes with its length.
func asNumber(name string) (key uint64, short bool) {
	if len(name) > 7 {
		return 0, false
	}
	key = uint64(len(name))
	for i := range len(name) {
		key = key<<8 | uint64(name[i])
	}
	return key, true
}

// Find returns a name's number, if it has one.
func (s *Set) Find(name string) (int, bool) {
	if key, short := asNumber(name); short {
		n, ok := s.short[key]
		return int(n), ok
	}
	n, ok := s.long[name]
	return int(n), ok
}

// Add returns a name's number, new or not.
func (s *Set) Add(name string) int {
	if len(name) > 7 && len(s.List) > 0 && s.List[s.last] == name {
		return int(s.last)
	}
	n, seen := s.Find(name)
	if !seen {
		if s.List == nil {
			s.short, s.long = map[uint64]int32{}, map[string]int32{}
		}
		n, s.List = len(s.List), append(s.List, strings.Clone(name))
		if key, short := asNumber(name); short {
			s.short[key] = int32(n)
		} else {
			s.long[s.List[n]] = int32(n)
		}
	}
	s.last = int32(n)
	return n
}

// MarshalJSON writes the names as bytes, since an id need not be UTF-8.
func (s *Set) MarshalJSON() ([]byte, error) {
	list := make([][]byte, len(s.List))
	for i, name := range s.List {
		list[i] = []byte(name)
	}
	return json.Marshal(list)
}

// UnmarshalJSON reads what MarshalJSON wrote.
func (s *Set) UnmarshalJSON(data []byte) error {
	var list [][]byte
	err := json.Unmarshal(data, &list)
	*s = Set{}
	for _, name := range list {
		s.Add(string(name))
	}
	return err
}
