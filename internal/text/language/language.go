// Package language matches answers with an encoder that can read them.
package language

import (
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/edscore-go/edscore/internal/lists"
	"github.com/edscore-go/edscore/internal/text/guard"
	"github.com/edscore-go/edscore/internal/text/tokenizer"
)

// The bases that are suggested. Both are small enough for a CPU.
const (
	EnglishBase      = "sentence-transformers/all-MiniLM-L6-v2"
	MultilingualBase = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
)

// word matches a letter, and the letters and digits after it. In a script with no spaces, that may be a whole clause.
var word = regexp.MustCompile(`[\pL\pM][\pL\pM\pN]*`)

// BaseFor suggests a base for some texts. Numbers, formulas and single terms are of no language, so they are passed
// over unless they are in another script.
func BaseFor(texts []string) string {
	const (
		leastProse = 4
		// In English prose, about half of the words are function words. Other languages share a few by chance.
		englishShare = 0.2
	)
	var letters, foreignLetters, proseWords, contentWords float64
	for _, text := range texts {
		words := word.FindAllString(text, -1)
		for _, w := range words {
			letters += float64(utf8.RuneCountInString(w))
			if isForeign(w) {
				foreignLetters += float64(utf8.RuneCountInString(w))
			}
		}
		if len(words) >= leastProse {
			proseWords += float64(len(words))
			contentWords += float64(len(guard.ContentWords(strings.Join(words, " "))))
		}
	}
	if foreignLetters > letters/10 || contentWords > (1-englishShare)*proseWords {
		return MultilingualBase
	}
	return EnglishBase
}

// isForeign reports whether a word is in another script than the Latin. A Greek letter or two is a symbol of science.
func isForeign(word string) bool {
	isOther := func(r rune) bool { return unicode.IsLetter(r) && !unicode.In(r, unicode.Latin, unicode.Common) }
	isGreek := strings.ContainsFunc(word, func(r rune) bool { return unicode.Is(unicode.Greek, r) })
	return strings.ContainsFunc(word, isOther) && (!isGreek || utf8.RuneCountInString(word) > 3)
}

// UnreadShare returns the share of some texts' letters that are in words which a tokenizer can't read.
// It looks at a few hundred of the texts, evenly spaced.
func UnreadShare(t *tokenizer.Tokenizer, texts []string) float64 {
	const mostTexts = 200
	var letters, unread float64
	for i := 0; i < len(texts); i += 1 + len(texts)/mostTexts {
		for _, w := range word.FindAllString(texts[i], -1) {
			count := float64(utf8.RuneCountInString(w))
			letters += count
			unread += count * unreadPart(t, w)
		}
	}
	return unread / max(1, letters)
}

// unreadPart returns the share of a word's pieces that are unknown. It is 1 for a word of another script that can only
// be spelled out, letter by letter or in bytes, as an English vocabulary does with Russian.
func unreadPart(t *tokenizer.Tokenizer, word string) float64 {
	pieces := t.EncodeWords(word)
	letters := utf8.RuneCountInString(word)
	// Where a character is a word or a syllable, it is a piece in any vocabulary.
	isSyllabic := strings.ContainsFunc(word, func(r rune) bool {
		return unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Hangul)
	})
	const shortWord = 3
	isSpelled := !isSyllabic && letters > shortWord && 4*len(pieces) > 3*letters
	isInBytes := len(pieces) > letters+1
	if isForeign(word) && (isSpelled || isInBytes) {
		return 1
	}
	unknown := lists.Filter(pieces, func(id int32) bool { return id == t.Special().Unknown })
	return float64(len(unknown)) / float64(max(1, len(pieces)))
}
