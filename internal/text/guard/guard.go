// Package guard finds answers that a model's score says little about: those in another language, off the topic, padded
// with keywords, or repeated. It learns what is usual from the training answers alone, so it works from the first one.
package guard

import (
	"slices"
	"strings"
	"unicode/utf8"
)

const (
	// minPairs is the fewest pairs of words from which wording is judged.
	minPairs = 4
	// minWords is the fewest words in the Latin script from which the language is judged.
	minWords = 4
	// sentenceLength is the fewest words among which English prose has a function word.
	sentenceLength = 6
	// maxRepeated is the largest share of an answer that may say again what it has said. Saying it all twice gives a half.
	maxRepeated = 0.45
)

// Lexicon describes how the training answers to all items are written. A bar of zero turns its check off.
type Lexicon struct {
	// English is set if the answers have English function words, which are then known in any item.
	English bool `json:"english"`
	// An answer needs these shares of its letters to be in known words, and of its pairs of words to be known.
	MinKnownWords float64 `json:"least_words"`
	MinKnownPairs float64 `json:"least_pairs"`
	// ListPairs is the number of unknown pairs that makes a run of content words a list.
	ListPairs int `json:"list_pairs"`

	Words Set `json:"-"`
	Pairs Set `json:"-"`
}

// Topic describes what the answers that earn credit on one item are about.
type Topic struct {
	// MinOnTopic is the share of an answer's content words that must be among the Stems.
	MinOnTopic float64 `json:"least"`
	Stems      Set     `json:"-"`
}

// Findings says what is unusual about an answer.
type Findings struct {
	Foreign, Repeated, Listed, Unfamiliar, OffTopic bool
}

// Check looks at an answer. The words of its context, which is its question and references, count as known.
func (u *Lexicon) Check(topic Topic, text, context string) (f Findings) {
	own, given := words(text), words(context)
	givenWords, givenPairs, givenStems := NewSet(given), NewSet(pairs(given)), NewSet(stems(given))
	knownPair := func(pair string) bool { return u.Pairs.Has(pair) || givenPairs.Has(pair) }
	knownWord := func(word string) bool { return u.Words.Has(word) || givenWords.Has(word) }
	return Findings{
		Foreign:    u.wordShare(own, knownWord) < u.wordsNeeded(own),
		Repeated:   repeatedShare(own) > maxRepeated,
		Listed:     u.ListPairs > 0 && max(listPairs(own, knownPair), commaPairs(text, knownPair)) >= u.ListPairs,
		Unfamiliar: pairShare(own, knownPair) < u.MinKnownPairs,
		OffTopic:   topicShare(own, func(stem string) bool { return topic.Stems.Has(stem) || givenStems.Has(stem) }) < topic.MinOnTopic,
	}
}

// wordsNeeded returns the share of an answer that must be known words. The terms of science are alike in many
// languages, so it is doubled for a sentence that has none of English's function words.
// Of a few unknown words, none is needed: they are far more often misspelled than foreign.
func (u *Lexicon) wordsNeeded(words []string) float64 {
	spelled := slices.DeleteFunc(slices.Clone(words), isNumber)
	isLatin := !slices.ContainsFunc(spelled, func(word string) bool { return !strings.ContainsFunc(word, isLatinLetter) })
	if u.English && isLatin && len(spelled) < minWords {
		return 0
	}
	hasFunctionWord := slices.ContainsFunc(spelled, func(word string) bool { return functionWords[word] })
	if u.English && len(spelled) >= sentenceLength && !hasFunctionWord {
		return 2 * u.MinKnownWords
	}
	return u.MinKnownWords
}

// share returns that of some texts which are known, or 1 if there are none.
func share(texts []string, known func(string) bool) float64 {
	if len(texts) == 0 {
		return 1
	}
	count := 0.0
	for _, text := range texts {
		if known(text) {
			count++
		}
	}
	return count / float64(len(texts))
}

// wordShare goes by letters, since other languages have short words that English has too.
func (u *Lexicon) wordShare(words []string, known func(string) bool) float64 {
	all, met := 0, 0
	for _, word := range words {
		if isNumber(word) {
			continue
		}
		all += utf8.RuneCountInString(word)
		if known(word) || u.English && functionWords[word] {
			met += utf8.RuneCountInString(word)
		}
	}
	if all == 0 {
		return 1
	}
	return float64(met) / float64(all)
}

func pairShare(words []string, known func(string) bool) float64 {
	if len(words) <= minPairs {
		return 1
	}
	return share(pairs(words), known)
}

func topicShare(words []string, known func(string) bool) float64 {
	return share(topicKeys(words), known)
}

// topicKeys returns an answer's stems. One such as "yes, it does" has none, and is then known only as a whole.
func topicKeys(words []string) []string {
	if keys := stems(words); len(keys) > 0 {
		return keys
	}
	return []string{strings.Join(words, " ")}
}

// listPairs returns the most unknown pairs in any run of words that has no function word but "and" and "or".
func listPairs(words []string, known func(string) bool) (most int) {
	words = slices.DeleteFunc(slices.Clone(words), func(word string) bool { return isNumber(word) || word == "and" || word == "or" })
	run := 0
	for i, pair := range pairs(words) {
		switch {
		case functionWords[words[i]] || functionWords[words[i+1]]:
			run = 0
		case !known(pair):
			run++
			most = max(most, run)
		}
	}
	return most
}

// commaPairs returns the most unknown pairs in any run of single words with commas between them.
func commaPairs(text string, known func(string) bool) (most int) {
	run, previous := 0, ""
	for field := range strings.SplitSeq(text, ",") {
		own := words(field)
		if len(own) != 1 || isNumber(own[0]) {
			run, previous = 0, ""
			continue
		}
		if previous != "" && !known(previous+" "+own[0]) {
			run++
			most = max(most, run)
		}
		previous = own[0]
	}
	return most
}

// repeatedShare returns the share of the words that are in a phrase which came before. A phrase has three words, if there is room for two.
func repeatedShare(words []string) float64 {
	length := min(3, len(words)/2)
	if len(words) < 3 {
		return 0
	}
	seen, repeated, covered := map[string]bool{}, 0, 0
	for end := length; end <= len(words); end++ {
		phrase := strings.Join(words[end-length:end], " ")
		if seen[phrase] {
			repeated += min(length, end-covered)
			covered = end
		}
		seen[phrase] = true
	}
	return float64(repeated) / float64(len(words))
}
