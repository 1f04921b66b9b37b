package meaning

import (
	"regexp"
	"strings"

	"github.com/edscore-go/edscore/internal/lists"
)

// IsGenotype reports whether a word is pairs of one letter, such as Bb or TtYY.
func IsGenotype(typed string) bool {
	const mostGenes = 3
	lower := strings.ToLower(typed)
	if len(typed)%2 != 0 || len(typed) > 2*mostGenes || len(lower) != len(typed) || typed == "mm" {
		return false
	}
	for i := 0; i < len(lower); i += 2 {
		if lower[i] != lower[i+1] || lower[i] < 'a' || lower[i] > 'z' {
			return false
		}
	}
	return true
}

// genes splits a genotype, and puts each gene's capital first.
func genes(genotype string) (pairs []string) {
	for i := 0; i < len(genotype); i += 2 {
		pairs = append(pairs, string([]byte{min(genotype[i], genotype[i+1]), max(genotype[i], genotype[i+1])}))
	}
	return pairs
}

var letters = regexp.MustCompile(`[\pL\pN'’]+`)

func respellGenotypes(text string) string {
	return letters.ReplaceAllStringFunc(text, func(typed string) string {
		if !IsGenotype(typed) {
			return typed
		}
		return strings.Join(lists.Map(genes(typed), nameGene), " ")
	})
}

func nameGene(pair string) string {
	switch pair {
	case strings.ToUpper(pair):
		return pair + " homozygous dominant"
	case strings.ToLower(pair):
		return pair + " homozygous recessive"
	}
	return pair + " heterozygous"
}

// symbol matches a word such as Co or CO, whose second letter tells an element from a compound.
var symbol = regexp.MustCompile(`^[A-Z][A-Za-z][0-9]?$`)

// readCase claims of each genotype and each chemical symbol that its capitals are right.
func (s *Statement) readCase(c clause) {
	for _, w := range c {
		switch {
		case IsGenotype(w.typed):
			s.hasGenotype = true
			for _, pair := range genes(w.typed) {
				upper, lower := strings.ToUpper(pair), strings.ToLower(pair)
				s.spell(w.typed, pair, upper, lower, upper[:1]+lower[1:])
			}
		case w.stem != "" && symbol.MatchString(w.typed):
			s.spell(w.typed, w.typed, strings.ToUpper(w.typed), w.typed[:1]+w.lower[1:])
		}
	}
}

// spell claims that one of some spellings is right.
func (s *Statement) spell(typed, own string, spellings ...string) {
	var t test
	for _, other := range spellings {
		if other != own {
			t.add("spelled "+own, "spelled "+other)
		}
	}
	s.assert(claim{Conflict: Conflict{Kind: Case, Word: typed}, prior: 0.2, tests: []test{t}})
}
