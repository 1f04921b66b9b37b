// Package disjoint joins numbered things into sets.
package disjoint

// Sets has, for each thing, another of its set that is nearer to the set's root.
type Sets []int

// New returns so many things, each in a set of its own.
func New(count int) Sets {
	s := make(Sets, count)
	for i := range s {
		s[i] = i
	}
	return s
}

// Root returns the lowest number in a thing's set.
func (s Sets) Root(i int) int {
	for s[i] != i {
		s[i] = s[s[i]]
		i = s[i]
	}
	return i
}

// Join makes one set of those of two things.
func (s Sets) Join(a, b int) {
	a, b = s.Root(a), s.Root(b)
	s[max(a, b)] = min(a, b)
}
