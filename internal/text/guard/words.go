package guard

import (
	"slices"
	"strings"
	"unicode"

	"github.com/edscore-go/edscore/internal/text/tfidf"
)

// unspaced has the scripts that put no spaces between words. Each of their characters counts as a word.
var unspaced = []*unicode.RangeTable{
	unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Thai, unicode.Lao, unicode.Khmer, unicode.Myanmar,
}

// words returns the words of a text, in lower case. A number is a word.
func words(text string) []string {
	var spaced strings.Builder
	for _, r := range tfidf.Fold(text) {
		switch {
		case r > unicode.MaxLatin1 && unicode.In(r, unspaced...):
			spaced.WriteString(" " + string(r) + " ")
		case unicode.In(r, unicode.Letter, unicode.Number, unicode.Mark):
			spaced.WriteRune(r)
		default:
			spaced.WriteByte(' ')
		}
	}
	return strings.Fields(spaced.String())
}

func isNumber(word string) bool { return !strings.ContainsFunc(word, unicode.IsLetter) }

func isLatinLetter(r rune) bool { return unicode.Is(unicode.Latin, r) }

// IsFunctionWord reports whether a word in lower case is one that says nothing of a topic.
func IsFunctionWord(word string) bool { return functionWords[word] }

// functionWords are the words of English that say nothing of a topic, with those in which
// students say that they have no answer.
var functionWords = func() map[string]bool {
	set := map[string]bool{}
	for word := range strings.FieldsSeq(`
		a an the this that these those some any each every all both either neither no not none nor such other another
		i me my mine we us our you your he him his she her it its they them their there here one ones itself themselves
		am is are was were be been being do does did done doing have has had having get gets got
		will would shall should can could may might must cannot
		s t d m n ll re ve im dont don doesn doesnt didn didnt isn isnt wasn aren won wont cant couldn wouldn
		and or but so if then than because cause since as while when where which who whom whose what why how whether
		of in on at to from by with without for about into onto through over under up down out off between after before
		very really just only also too much many more most like well still even again ever never yes ok okay
		know idk dunno idea sure clue think guess understand remember forgot forget sorry please answer question
		something nothing anything thing things stuff`) {
		set[word] = true
	}
	return set
}()

// stemLength is how many letters two words must share to count as the same.
const stemLength = 5

// stems returns the start of each word that is no function word.
func stems(words []string) (stems []string) {
	for _, word := range words {
		if !IsFunctionWord(word) {
			letters := []rune(word)
			stems = append(stems, string(letters[:min(len(letters), stemLength)]))
		}
	}
	return stems
}

func pairs(words []string) (pairs []string) {
	for i := 1; i < len(words); i++ {
		pairs = append(pairs, words[i-1]+" "+words[i])
	}
	return pairs
}

// Set holds texts as their hashes, rising, in the single precision that a model is saved in. It holds no text.
type Set []float32

// NewSet returns the set of some texts.
func NewSet(texts []string) Set {
	s := make(Set, len(texts))
	for i, text := range texts {
		s[i] = float32(tfidf.Hash(text))
	}
	slices.Sort(s)
	return slices.Compact(s)
}

// Has reports whether the set has a text, or another with the same hash.
func (s Set) Has(text string) bool {
	_, found := slices.BinarySearch(s, float32(tfidf.Hash(text)))
	return found
}

// ContentWords returns a text's words that are neither function words nor numbers.
func ContentWords(text string) []string {
	return slices.DeleteFunc(words(text), func(word string) bool { return IsFunctionWord(word) || isNumber(word) })
}

// Words returns those of a text, in lower case.
func Words(text string) []string { return words(text) }
