// Package meaning notices when an English answer says the contrary of those that earned credit. Such an answer has
// nearly the same words as they do, so neither n-grams nor an encoder's states tell it apart.
//
// It reads an answer as claims: that a word is negated or not, that one of two opposites stands near a word, that one
// thing stands before another. Each claim has a contrary. A [Key] counts the claims of the answers with credit, and an
// answer conflicts with it if they back one of its claims far less than the contrary.
package meaning

import (
	"slices"
	"strings"

	"github.com/edscore-go/edscore/internal/text/tfidf"
)

// Kind is a way in which an answer can be contrary.
type Kind int

// The kinds, the plainest first. Stored keys have them in this order.
const (
	Number Kind = iota
	Unit
	Case
	Negation
	Opposite
	Swap
	kinds
)

// Conflict is a word or a quantity of an answer that is contrary to a key.
type Conflict struct {
	Kind Kind
	Word string
}

// Statement is what one text says.
type Statement struct {
	// facts has the hash of each thing that it says, once.
	facts      []uint32
	claims     []claim
	quantities []quantity
	// hasGenotype is set if it has one such as Bb.
	hasGenotype bool
}

// claim is something in a statement that may be contrary.
type claim struct {
	Conflict
	// prior is the chance that it is sound before any answer is counted.
	prior float64
	// tests run from the loosest to the most exact.
	tests []test
}

// soundness returns the chance that an answer with credit would make the claim, and not its contrary, given the weight
// of the answers that say some facts. Each test's result is the prior of the next, and counts as one answer there.
func (c claim) soundness(weigh func(facts []uint32) float64) float64 {
	chance := c.prior
	for _, t := range c.tests {
		same, contrary := weigh(t.same), weigh(t.contrary)
		if total := same + contrary; t.most > 0 && total > t.most {
			same *= t.most / total
			contrary *= t.most / total
		}
		chance = (same + chance) / (same + contrary + 1)
	}
	return chance
}

// test has some facts that bear a claim out, and those that say the contrary.
type test struct {
	same, contrary []uint32
	// most, unless it is zero, is the most answers that a loose test counts as.
	most float64
}

// add takes a fact and its contrary.
func (t *test) add(same, contrary string) {
	t.same = append(t.same, tfidf.Hash(same))
	t.contrary = append(t.contrary, tfidf.Hash(contrary))
}

// upTo returns the test as one that counts as at most so many answers.
func (t test) upTo(answers float64) test {
	t.most = answers
	return t
}

func testOf(same, contrary string) (t test) {
	t.add(same, contrary)
	return t
}

// Parse reads a text, as far as a scorer's encoder would.
func Parse(text string) Statement {
	const mostBytes = 50_000
	text = text[:min(len(text), mostBytes)]
	var s Statement
	s.readQuantities(text)
	for sentence := range strings.FieldsFuncSeq(text, endsSentence) {
		own := clauses(sentence)
		s.readOpposites(own)
		for _, c := range own {
			s.readCase(c)
			s.readNegations(c)
			s.readOrder(c)
		}
	}
	slices.Sort(s.facts)
	s.facts = slices.Compact(s.facts)
	return s
}

func (s *Statement) says(fact uint32) bool {
	_, found := slices.BinarySearch(s.facts, fact)
	return found
}

// assert adds a claim, and says all that bears it out.
func (s *Statement) assert(c claim) {
	s.claims = append(s.claims, c)
	for _, t := range c.tests {
		s.facts = append(s.facts, t.same...)
	}
}

// Respell writes equal quantities alike, and says in words what a genotype's capitals mean. So a scorer that ignores
// case and can't do arithmetic still reads 0.05 kN as 50 N, and tells Bb from bb.
func Respell(text string) string { return respellGenotypes(respellQuantities(text)) }
