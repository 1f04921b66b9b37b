package serving

import (
	"fmt"
	"strings"
)

// Notes gathers what is unusual about one input: as a set of bits for programs, and in English for people.
type Notes[Reasons ~uint32] struct {
	Reasons Reasons
	texts   []string
}

// Add notes a reason.
func (n *Notes[Reasons]) Add(reason Reasons, format string, args ...any) {
	n.Reasons |= reason
	n.texts = append(n.texts, fmt.Sprintf(format, args...))
}

// Text returns the notes in English.
func (n *Notes[Reasons]) Text() string { return strings.Join(n.texts, NoteSeparator) }

// NameBits returns the names of the bits that are set, from the lowest up, with commas between them.
func NameBits(bits uint32, names []string) string {
	var set []string
	for i, name := range names {
		if bits&(1<<i) != 0 {
			set = append(set, name)
		}
	}
	return strings.Join(set, ",")
}

// NoteSeparator stands between two notes on the same input.
const NoteSeparator = "; "
