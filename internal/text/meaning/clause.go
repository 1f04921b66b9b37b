package meaning

import (
	"regexp"
	"strings"

	"github.com/edscore-go/edscore/internal/text/guard"
)

// word is one as it was typed, in lower case, and as a stem. The stem is empty unless the word has content.
type word struct{ typed, lower, stem string }

// clause is a run of words that makes one assertion.
type clause []word

// token matches a word, or a mark that ends a clause.
var token = regexp.MustCompile(`[\pL\pN]+(?:['’][a-zA-Z]+)?|[:=]`)

// joiners begin a new clause.
var joiners = setOf("because cause cuz since but so while whereas although though however therefore if when then")

func setOf(words string) map[string]bool {
	set := map[string]bool{}
	for w := range strings.FieldsSeq(words) {
		set[w] = true
	}
	return set
}

var apostrophes = strings.NewReplacer("'", "", "’", "")

func endsSentence(r rune) bool { return strings.ContainsRune(".;!?\n", r) }

func clauses(text string) (all []clause) {
	var current clause
	for _, typed := range token.FindAllString(text, -1) {
		lower := apostrophes.Replace(strings.ToLower(typed))
		if joiners[lower] || typed == ":" || typed == "=" {
			all = append(all, current)
			current = nil
			continue
		}
		w := word{typed: typed, lower: lower}
		isName := len(current) > 0 && len(typed) == 1 && typed != lower && typed != "I" // as in "plastic A"
		if isName || hasContent(lower) {
			w.stem = shorten(root(lower))
		}
		current = append(current, w)
	}
	return append(all, current)
}

// hedges have no content, so a negation passes over them to what it is about.
var hedges = setOf("true false case fact way actually believe seem seems able going gonna always at all longer")

func hasContent(lower string) bool {
	isPolar := poles[root(lower)] != nil && !prepositions[lower]
	return !negators[lower] && (isPolar || !guard.IsFunctionWord(lower) && !hedges[lower])
}

// root takes the commonest endings off a word, so that "rises" and "rising" are one.
func root(lower string) string {
	const shortest = 3
	if strings.HasSuffix(lower, "ss") {
		return lower
	}
	for _, ending := range []string{"ing", "est", "ed", "er", "es", "ly", "s", "e"} {
		if rest, has := strings.CutSuffix(lower, ending); has && len(rest) >= shortest {
			lower = rest
			break
		}
	}
	last := len(lower) - 1
	switch {
	case last >= shortest && lower[last] == lower[last-1]:
		return lower[:last]
	case last >= shortest-1 && lower[last] == 'i':
		return lower[:last] + "y"
	}
	return lower
}

// shorten keeps the start of a root, which most misspellings share.
func shorten(root string) string {
	const letters = 5
	runes := []rune(root)
	return string(runes[:min(len(runes), letters)])
}

// furthest is how many words away a neighbour may be.
const furthest = 16

// before returns up to so many stems that come before a word, the nearest first.
func (c clause) before(at, most int) (stems []string) {
	for i := at - 1; i >= max(0, at-furthest) && len(stems) < most; i-- {
		if c[i].stem != "" {
			stems = append(stems, c[i].stem)
		}
	}
	return stems
}

// after returns up to so many stems that follow a word.
func (c clause) after(at, most int) (stems []string) {
	for i := at + 1; i < min(len(c), at+furthest) && len(stems) < most; i++ {
		if c[i].stem != "" {
			stems = append(stems, c[i].stem)
		}
	}
	return stems
}
