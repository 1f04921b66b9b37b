package tokenizer

import (
	"encoding/binary"
	"errors"
	"strings"

	"github.com/rivo/uniseg"
)

// characterMap is SentencePiece's normalisation: a trie in Darts' double-array form, whose leaves
// point into a list of replacements.
type characterMap struct {
	units []uint32
	// replacements each end in a zero byte.
	replacements string
}

// newCharacterMap reads the trie's size in bytes, the trie, and the replacements.
func newCharacterMap(data []byte) (m characterMap, err error) {
	if len(data) < 4 || uint64(binary.LittleEndian.Uint32(data)) > uint64(len(data)-4) {
		return m, errors.New("the character map is cut short")
	}
	m.units = make([]uint32, binary.LittleEndian.Uint32(data)/4)
	read, err := binary.Decode(data[4:], binary.LittleEndian, m.units)
	m.replacements = string(data[4+read:])
	return m, err
}

// normalize replaces each short grapheme whole if it can, and otherwise each of its characters, as Hugging Face does.
func (m characterMap) normalize(text string) string {
	const longestKey = 5
	var out strings.Builder
	out.Grow(len(text))
	for state := -1; text != ""; {
		var grapheme string
		grapheme, text, _, state = uniseg.FirstGraphemeClusterInString(text, state)
		if replacement, ok := m.find(grapheme); ok && len(grapheme) <= longestKey {
			out.WriteString(replacement)
			continue
		}
		for _, r := range grapheme {
			if replacement, ok := m.find(string(r)); ok {
				out.WriteString(replacement)
			} else {
				out.WriteRune(r)
			}
		}
	}
	return out.String()
}

// find returns the replacement of the shortest start of key that has one.
func (m characterMap) find(key string) (replacement string, ok bool) {
	const (
		hasLeaf   = 1 << 8
		isWide    = 1 << 9
		isLeaf    = 1 << 31
		labelBits = isLeaf | 0xFF
	)
	// children returns the offset of a node's children. It is in the top 22 bits, and a wide one counts in 256s.
	children := func(unit uint32) uint32 {
		offset := unit >> 10
		if unit&isWide != 0 {
			return offset << 8
		}
		return offset
	}
	at := children(m.unit(0))
	for _, b := range []byte(key) {
		at ^= uint32(b)
		unit := m.unit(at)
		if b == 0 || unit&labelBits != uint32(b) {
			return "", false
		}
		at ^= children(unit)
		if unit&hasLeaf != 0 {
			start := min(int(m.unit(at)&^isLeaf), len(m.replacements))
			replacement, _, _ = strings.Cut(m.replacements[start:], "\x00")
			return replacement, true
		}
	}
	return "", false
}

// unit is zero beyond the trie's end, where only a damaged one leads.
func (m characterMap) unit(at uint32) uint32 {
	if uint64(at) >= uint64(len(m.units)) {
		return 0
	}
	return m.units[at]
}
