package guard

import (
	"maps"
	"slices"

	"github.com/edscore-go/edscore/internal/eval/stats"
)

const (
	// The answers are English if englishShare of their words are its function words. In English prose, half are.
	englishShare = 0.2

	// Each threshold is set to flag about this share of real answers.
	wordsRate = 0.01
	pairsRate = 0.01
	listRate  = 0.02
	topicRate = 0.04

	// The more an answer says, the more ideas it has by chance. So one is too long to judge if it has over leastLong
	// words, and is so many times as long as any of its item's.
	leastLong, longerTimes = 60, 3

	// The thresholds are then kept within these limits.
	minWordsThreshold, maxWordsThreshold = 0.2, 0.3
	minListThreshold, maxListThreshold   = 3, 4
	minTopicThreshold, maxTopicThreshold = 0.3, 0.55
)

// Answer is a training answer.
type Answer struct {
	// Item numbers the items from 0.
	Item          int
	Text, Context string
	// Credited is false for an answer that earned nothing, which may itself be junk.
	Credited bool
}

// counter has the number of texts in which each key occurs.
type counter map[string]int

func (c counter) add(keys []string) {
	for _, key := range slices.Compact(slices.Sorted(slices.Values(keys))) {
		c[key]++
	}
}

// elsewhere reports, of a key of one of the texts, whether another has it too.
func (c counter) elsewhere(key string) bool { return c[key] > 1 }

func (c counter) set() Set { return NewSet(slices.Collect(maps.Keys(c))) }

// Fit learns the lexicon of all the answers, and a topic for each item. It sets each threshold by checking every
// credited answer against all the others.
func Fit(answers []Answer, items int) (*Lexicon, []Topic) {
	counts := countKeys(answers, items)
	lexicon := &Lexicon{English: isEnglish(answers), Words: counts.words.set(), Pairs: counts.pairs.set()}

	var wordShares, pairShares, listLengths, topicShares []float64
	for _, a := range answers {
		if !a.Credited {
			continue
		}
		own := words(a.Text)
		wordShares = append(wordShares, lexicon.wordShare(own, counts.words.elsewhere))
		pairShares = append(pairShares, pairShare(own, counts.pairs.elsewhere))
		listLengths = append(listLengths, float64(listPairs(own, counts.pairs.elsewhere)))
		topicShares = append(topicShares, topicShare(own, counts.stems[a.Item].elsewhere))
	}
	lexicon.MinKnownWords = min(stats.Quantile(wordShares, wordsRate), maxWordsThreshold)
	lexicon.MinKnownPairs = stats.Quantile(pairShares, pairsRate)
	if lexicon.English {
		lexicon.MinKnownWords = max(lexicon.MinKnownWords, minWordsThreshold)
		longestUsual := int(stats.Quantile(listLengths, 1-listRate))
		lexicon.ListPairs = min(max(longestUsual+1, minListThreshold), maxListThreshold)
	}

	onTopic := min(max(stats.Quantile(topicShares, topicRate), minTopicThreshold), maxTopicThreshold)
	topics := make([]Topic, items)
	for i, stems := range counts.stems {
		mostWords := max(leastLong, longerTimes*counts.longest[i])
		topics[i] = Topic{MinOnTopic: onTopic, MostWords: mostWords, Stems: stems.set()}
	}
	return lexicon, topics
}

// keyCounts counts the words and the pairs of words of all items, and the stems of each item.
type keyCounts struct {
	words, pairs counter
	stems        []counter
	// longest has the most words in an answer to each item.
	longest []int
}

// countKeys reads every context. Of an answer that earned nothing it takes only the words, since that may be junk.
func countKeys(answers []Answer, items int) keyCounts {
	counts := keyCounts{words: counter{}, pairs: counter{}, longest: make([]int, items)}
	for range items {
		counts.stems = append(counts.stems, counter{})
	}
	for _, a := range answers {
		own := words(a.Text)
		given := words(a.Context)
		counts.longest[a.Item] = max(counts.longest[a.Item], len(own))
		counts.words.add(own)
		counts.words.add(given)
		counts.pairs.add(pairs(given))
		counts.stems[a.Item].add(stems(given))
		if a.Credited {
			counts.pairs.add(pairs(own))
			counts.stems[a.Item].add(topicKeys(own))
		}
	}
	return counts
}

func isEnglish(answers []Answer) bool {
	var all []string
	for _, a := range answers {
		all = append(all, words(a.Text)...)
	}
	return share(slices.DeleteFunc(all, isNumber), IsFunctionWord) >= englishShare
}

// FitNewTopic returns the topic of an item that has no training answers, and is known only by its context.
func FitNewTopic(answers []Answer) Topic {
	var shares []float64
	for _, a := range answers {
		if a.Credited {
			shares = append(shares, Topic{}.share(words(a.Text), words(a.Context)))
		}
	}
	// An answer with no word of its context is off the topic, unless a quarter of the credited answers have none.
	if stats.Quantile(shares, 0.25) == 0 {
		return Topic{}
	}
	const anyWord = 0.01
	return Topic{MinOnTopic: min(max(stats.Quantile(shares, topicRate), anyWord), maxTopicThreshold)}
}
