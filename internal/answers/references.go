package answers

import (
	"cmp"
	"slices"
	"strings"

	"github.com/edscore-go/edscore/internal/text/tfidf"
)

// referenceSeparator is ASCII's record separator, which no one types.
const referenceSeparator = "\x1e"

// JoinReferences writes several references as one answer's Reference. Blank ones are left out.
func JoinReferences(references ...string) string {
	return strings.Join(withoutBlanks(slices.Clone(references)), referenceSeparator)
}

// SplitReferences undoes [JoinReferences].
func SplitReferences(joined string) []string {
	return withoutBlanks(strings.Split(joined, referenceSeparator))
}

func withoutBlanks(texts []string) []string {
	return slices.DeleteFunc(texts, func(text string) bool { return strings.TrimSpace(text) == "" })
}

// nearestFirst returns the references in order of how much of each a text says.
func nearestFirst(joined, text string) []string {
	references := SplitReferences(joined)
	slices.SortFunc(references, func(a, b string) int {
		return cmp.Or(cmp.Compare(tfidf.Coverage(b, text), tfidf.Coverage(a, text)), cmp.Compare(a, b))
	})
	return references
}

// ReferenceCoverage returns the largest share of any of the references that a text says, or 0 if there are none.
func ReferenceCoverage(joined, text string) (most float64) {
	for _, reference := range SplitReferences(joined) {
		most = max(most, tfidf.Coverage(reference, text))
	}
	return most
}
