package meaning

// prepositions set one thing against another, so that their order matters.
var prepositions = setOf("than to into onto from before after up down through over under above below on off in out")

// readOrder claims of each preposition and each word with content that the things on either side of it are the right
// way round.
func (s *Statement) readOrder(c clause) {
	for at, w := range c {
		pivot, reach := w.stem, 1
		switch {
		case w.lower == "than":
			pivot, reach = w.lower, 5
		case prepositions[w.lower]:
			pivot, reach = w.lower, 2
		case pivot == "" || c.isSymmetric(at):
			continue
		}
		var order test
		for _, first := range c.before(at, reach) {
			for _, second := range c.after(at, min(reach, 3)) {
				if first != second {
					order.add(first+" "+pivot+" "+second, second+" "+pivot+" "+first)
				}
			}
		}
		s.assert(claim{Conflict: Conflict{Kind: Swap, Word: w.typed}, prior: 0.5, tests: []test{order}})
	}
}

// symmetric words stand where the order of two things is free, or is turned round by the grammar.
var symmetric = setOf("and or by of with is are was were be")

// isSymmetric reports whether a word has one of those beside it.
func (c clause) isSymmetric(at int) bool {
	return symmetric[c[max(at-1, 0)].lower] || symmetric[c[min(at+1, len(c)-1)].lower]
}
