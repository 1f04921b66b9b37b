// Package names numbers the ids that recur in a table's rows.
package names

import (
	"encoding/json"
	"math/rand/v2"
	"strings"

	"golang.org/x/text/unicode/norm"
)

// Set numbers strings from 0, in the order that they are first seen. The zero value is empty.
type Set struct {
	// List has a copy of each name, by its number. It must not be changed.
	List []string
	// Most ids are short. Those are packed into integers, in a hash table with open addressing,
	// where one read from memory finds them.
	short []slot
	long  map[string]int32
	// lastLong is the number of the latest long name. A student's rows come together, so the next is often the same.
	lastLong int
}

// slot is a short name and its number. An empty slot has the key 0.
type slot struct {
	key    uint64
	number int32
}

// multiplier spreads keys over the slots. It differs between runs, so that no file's names can all collide.
var multiplier = rand.Uint64() | 1

// pack packs a name of up to seven bytes with its length. It gives 0 for a longer one.
func pack(name string) uint64 {
	n := len(name)
	length := uint64(n+1) << 56
	switch {
	case n > 7:
		return 0
	case n >= 4: // as two halves that may overlap, which needs no loop
		return length | fourBytes(name) | fourBytes(name[n-4:])<<(8*(n-4))
	case n > 0:
		return length | uint64(name[0]) | uint64(name[n/2])<<8 | uint64(name[n-1])<<16
	}
	return length
}

func fourBytes(text string) uint64 {
	return uint64(uint32(text[0]) | uint32(text[1])<<8 | uint32(text[2])<<16 | uint32(text[3])<<24)
}

// slotOf gives the slot that has a key, or else the empty one where it belongs.
func (s *Set) slotOf(key uint64) *slot {
	mask := uint64(len(s.short) - 1) // the length is a power of two
	mixed := key * multiplier
	hash := (mixed ^ mixed>>32) * multiplier >> 32
	for i := hash; ; i++ {
		at := &s.short[i&mask]
		if at.key == key || at.key == 0 {
			return at
		}
	}
}

// Find returns a name's number, if it has one.
func (s *Set) Find(name string) (int, bool) {
	if key := pack(name); key != 0 && s.short != nil {
		at := s.slotOf(key)
		return int(at.number), at.key != 0
	}
	n, ok := s.long[name]
	return int(n), ok
}

// Add returns a name's number, new or not.
func (s *Set) Add(name string) int {
	key := pack(name)
	if key == 0 {
		return s.addLong(name)
	}
	filled := len(s.List) - len(s.long)
	if 2*filled >= len(s.short) {
		s.grow()
	}
	at := s.slotOf(key)
	if at.key == 0 {
		*at = slot{key, int32(len(s.List))}
		s.List = append(s.List, strings.Clone(name))
	}
	return int(at.number)
}

func (s *Set) grow() {
	const fewest = 64
	old := s.short
	s.short = make([]slot, max(fewest, 2*len(old)))
	for _, moved := range old {
		if moved.key != 0 {
			*s.slotOf(moved.key) = moved
		}
	}
}

func (s *Set) addLong(name string) int {
	if len(s.List) > 0 && s.List[s.lastLong] == name {
		return s.lastLong
	}
	n, seen := s.long[name]
	if !seen {
		if s.long == nil {
			s.long = map[string]int32{}
		}
		n = int32(len(s.List))
		s.List = append(s.List, strings.Clone(name))
		s.long[s.List[n]] = n
	}
	s.lastLong = int(n)
	return s.lastLong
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

// Clean spells a name as a file's reader does: with no spaces round it, and in Unicode's composed form.
func Clean(name string) string { return norm.NFC.String(strings.TrimSpace(name)) }
