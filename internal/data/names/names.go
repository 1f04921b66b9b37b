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
	// Most ids are short. As numbers they are found without following a pointer.
	short map[uint64]int32
	long  map[string]int32
	// A student's rows come together, and parts and responses are few, so most names were added a moment ago.
	lastLong int
	recent   [64]struct{ key, next uint64 } // next is the name's number plus one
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
	key, short := asNumber(name)
	recent := &s.recent[key%uint64(len(s.recent))]
	if short && recent.key == key && recent.next > 0 {
		return int(recent.next - 1)
	} else if !short && len(s.List) > 0 && s.List[s.lastLong] == name {
		return s.lastLong
	}
	n, seen := s.Find(name)
	if !seen {
		if s.List == nil {
			s.short, s.long = map[uint64]int32{}, map[string]int32{}
		}
		if n, s.List = len(s.List), append(s.List, strings.Clone(name)); short {
			s.short[key] = int32(n)
		} else {
			s.long[s.List[n]] = int32(n)
		}
	}
	if short {
		recent.key, recent.next = key, uint64(n+1)
	} else {
		s.lastLong = n
	}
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
