package meaning

import (
	"github.com/edscore-go/edscore/internal/lists"
	"github.com/edscore-go/edscore/internal/text/tfidf"
)

// expected is a quantity that most of a question's credit goes with, by the hashes of its parts.
type expected struct {
	Fact   uint32 `json:"quantity"`
	Number uint32 `json:"number"`
	Unit   uint32 `json:"unit"`
}

func (s *Statement) readQuantities(text string) {
	s.quantities = findQuantities(text)
	for _, q := range s.quantities {
		s.facts = append(s.facts, q.fact())
	}
}

// expect finds the expected ones among the quantities that the key learned. It allows those of the question.
func (k *Key) expect(learned []quantity, question Statement) {
	const usual = 0.7
	for _, q := range learned {
		isUsual := float64(k.weights[q.fact()]) >= usual*k.Total
		if isUsual && !question.says(q.fact()) {
			k.Expected = lists.AppendNew(k.Expected, expected{q.fact(), tfidf.Hash(q.number()), tfidf.Hash(q.unit)})
		}
	}
	for _, q := range question.quantities {
		k.weights[q.fact()] = float32(k.Total)
		k.weights[quantity{value: q.value}.fact()] = float32(k.Total)
	}
}

// checkQuantities finds a quantity that stands where an expected one should, or beside it as a rival.
func (k *Key) checkQuantities(s Statement) (_ Conflict, found bool) {
	const rare, always = 0.05, 0.9
	for _, e := range k.Expected {
		has := s.says(e.Fact)
		for _, q := range s.quantities {
			sameUnit := tfidf.Hash(q.unit) == e.Unit
			switch {
			case float64(k.weights[q.fact()]) > rare*k.Total:
			case !has && !sameUnit && tfidf.Hash(q.number()) == e.Number:
				return Conflict{Kind: Unit, Word: q.typed}, true
			case !has && (sameUnit || q.unit != ""), sameUnit && q.unit != "":
				return Conflict{Kind: Number, Word: q.typed}, true
			}
		}
		if !has && float64(k.weights[e.Fact]) >= always*k.Total && k.Total > referenceWeight {
			return Conflict{Kind: Number}, true
		}
	}
	return Conflict{}, false
}
