package meaning

import "regexp"

var negators = setOf(`not no never none neither nor without cannot cant dont doesnt didnt isnt arent wasnt werent wont
	wouldnt couldnt shouldnt hasnt havent hadnt mustnt neednt dosent dosnt doesent hardly barely rarely nothing nobody
	unable untrue false fail fails failed lack lacks`)

// negatingPrefix matches a word such as "unbalanced", but not one such as "under" or "unit".
var negatingPrefix = regexp.MustCompile(`^(?:non|un)([a-z]{4,})$`)

var notNegated = regexp.MustCompile(`^un(?:der|i[tvfoq]|less|til|able|true)`)

// readNegations claims of each word with content that it is negated, or that it isn't.
func (s *Statement) readNegations(c clause) {
	negator := ""
	previous := ""
	for at, w := range c {
		if negators[w.lower] && !c.isIdiom(at) {
			negator = w.typed
		}
		if w.stem == "" {
			continue
		}
		stem := w.stem
		if parts := negatingPrefix.FindStringSubmatch(w.lower); parts != nil && !notNegated.MatchString(w.lower) {
			negator, stem = w.typed, shorten(root(parts[1]))
		}
		if negator != "" {
			s.deny(negator, previous, stem, c.after(at, 2))
		} else {
			s.affirm(w.typed, previous, stem)
		}
		negator, previous = "", stem
	}
	if negator != "" && previous != "" { // as in "the wood doesn't"
		s.deny(negator, "", previous, nil)
	}
}

// isIdiom reports whether a negator negates nothing, as in "not only" and "or not".
func (c clause) isIdiom(at int) bool {
	next := c[min(at+1, len(c)-1)].lower
	return next == "only" || next == "matter" || at > 0 && c[at-1].lower == "or"
}

// deny claims that a stem is negated. The stems after it are within the negation too, and speak for it if it is new.
func (s *Statement) deny(negator, previous, stem string, later []string) {
	around := test{most: 1}
	for _, other := range append(later, previous) {
		around.add("near not "+other, "is "+other)
	}
	s.assert(claim{
		Conflict: Conflict{Kind: Negation, Word: negator},
		prior:    0.1,
		tests: []test{
			around,
			testOf("not "+stem, "is "+stem).upTo(2),
			testOf(previous+" not "+stem, previous+" is "+stem).upTo(8),
		},
	})
}

// affirm claims that a stem is not negated. Most aren't, so it takes more to doubt that.
func (s *Statement) affirm(typed, previous, stem string) {
	s.assert(claim{
		Conflict: Conflict{Kind: Negation, Word: typed},
		prior:    0.9,
		tests: []test{
			testOf("is "+stem, "not "+stem).upTo(4),
			testOf(previous+" is "+stem, previous+" not "+stem),
		},
	})
}
