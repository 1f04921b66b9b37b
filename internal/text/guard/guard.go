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
	// leastRead is the share of an answer's letters that must be in words of some kind.
	leastRead = 0.5
	// maxRepeated is the largest share of an answer that may say again what it has said.
	// Saying it all twice gives a half.
	maxRepeated = 0.45
)

// Lexicon describes how the training answers to all items are written. A threshold of zero turns its check off.
type Lexicon struct {
	// English is set if the answers have English function words, which are then known in any item.
	English bool `json:"english"`
	// MinKnownWords is the share of an answer's letters that must be in known words.
	MinKnownWords float64 `json:"least_words"`
	// MinKnownPairs is the share of an answer's pairs of words that must be known.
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
	// MostWords, unless it is zero, is the length beyond which an answer is unlike any that was learned from.
	MostWords int `json:"most_words,omitempty"`
	Stems     Set `json:"-"`
}

// UnknownShare returns the share of an answer's content words that are neither the topic's nor its context's.
func (t Topic) UnknownShare(text, context string) float64 {
	return 1 - t.share(words(text), words(context))
}

// share returns the share of an answer's content words that are the topic's or its context's.
func (t Topic) share(answer, context []string) float64 {
	given := NewSet(stems(context))
	return topicShare(answer, func(stem string) bool { return t.Stems.Has(stem) || given.Has(stem) })
}

// Findings says what is unusual about an answer.
type Findings struct {
	Foreign, Repeated, Listed, Unfamiliar, OffTopic, Overlong bool
	// Strange is set if the answers are English, and it has too few known words to rule out [Lexicon.IsUnread].
	Strange bool
}

// Check looks at an answer. The words of its context, which is its question and references, count as known.
func (l *Lexicon) Check(topic Topic, text, context string) Findings {
	own, given := words(text), words(context)
	givenWords := NewSet(given)
	givenPairs := NewSet(pairs(given))
	knownPair := func(pair string) bool { return l.Pairs.Has(pair) || givenPairs.Has(pair) }
	knownWord := func(word string) bool { return l.Words.Has(word) || givenWords.Has(word) }
	knownShare := l.wordShare(own, knownWord)
	return Findings{
		Strange:    l.English && (knownShare < leastRead || len(own) == 0),
		Foreign:    knownShare < l.wordsNeeded(own),
		Repeated:   repeatedShare(own) > maxRepeated,
		Listed:     l.ListPairs > 0 && max(listPairs(own, knownPair), commaPairs(text, knownPair)) >= l.ListPairs,
		Unfamiliar: pairShare(own, knownPair) < l.MinKnownPairs,
		Overlong:   topic.MostWords > 0 && len(own) > topic.MostWords,
		OffTopic:   topic.share(own, given) < topic.MinOnTopic,
	}
}

// wordsNeeded returns the share of an answer that must be known words.
func (l *Lexicon) wordsNeeded(words []string) float64 {
	if !l.English {
		return l.MinKnownWords
	}
	spelled := slices.DeleteFunc(slices.Clone(words), isNumber)
	isOtherScript := func(word string) bool { return !strings.ContainsFunc(word, isLatinLetter) }
	switch {
	case len(spelled) < minWords && !slices.ContainsFunc(spelled, isOtherScript):
		// A few unknown words are far more often misspelled than foreign.
		return 0
	case len(spelled) >= sentenceLength && !slices.ContainsFunc(spelled, IsFunctionWord):
		// The terms of science are alike in many languages, so a sentence with no English function word needs more.
		return 2 * l.MinKnownWords
	}
	return l.MinKnownWords
}

// share returns the share of some texts that are known, or 1 if there are none.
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

// wordShare returns the share of an answer that is in known words.
// It counts letters, since other languages have short words that English has too.
func (l *Lexicon) wordShare(words []string, known func(string) bool) float64 {
	all, met := 0, 0
	for _, word := range words {
		if isNumber(word) {
			continue
		}
		all += utf8.RuneCountInString(word)
		if known(word) || l.English && IsFunctionWord(word) {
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
	isSkipped := func(word string) bool { return isNumber(word) || word == "and" || word == "or" }
	words = slices.DeleteFunc(slices.Clone(words), isSkipped)
	run := 0
	for i, pair := range pairs(words) {
		switch {
		case IsFunctionWord(words[i]) || IsFunctionWord(words[i+1]):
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

// repeatedShare returns the share of the words that are in a phrase which came before.
// A phrase has three words, if there is room for two.
func repeatedShare(words []string) float64 {
	if len(words) < 3 {
		return 0
	}
	length := min(3, len(words)/2)
	seen := map[string]bool{}
	repeated := 0
	covered := 0 // This is where the latest repeated phrase ends.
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

// IsUnread reports whether most of a text's letters are in words that it doesn't know, and that isWord doesn't either.
// So is a text that has neither letters nor digits, such as an emoji.
func (l *Lexicon) IsUnread(text string, isWord func(string) bool) bool {
	own := words(text)
	isRead := func(word string) bool { return l.Words.Has(word) || isWord(word) }
	return len(own) == 0 || l.wordShare(own, isRead) < leastRead
}
