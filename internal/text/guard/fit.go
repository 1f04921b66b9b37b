package guard

import (
	"maps"
	"slices"

	"github.com/edscore-go/edscore/internal/eval/stats"
)

const (
	// englishShare of all words being English function words makes the answers English. It is about half in English prose.
	englishShare = 0.2
	// Each bar is set to catch about this share of real answers, within the limits below.
	wordsRate, pairsRate, listRate, topicRate = 0.01, 0.01, 0.02, 0.04

	minWordsBar, maxWordsBar = 0.2, 0.3
	minListBar, maxListBar   = 3, 4
	minTopicBar, maxTopicBar = 0.3, 0.55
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

// Fit sets each bar by checking every credited answer against all the others. It returns a topic for each item.
func Fit(answers []Answer, items int) (*Lexicon, []Topic) {
	allWords, allPairs, allStems := counter{}, counter{}, make([]counter, items)
	for i := range allStems {
		allStems[i] = counter{}
	}
	var running []string
	for _, a := range answers {
		own, given := words(a.Text), words(a.Context)
		running = append(running, own...)
		allWords.add(own)
		allWords.add(given)
		allPairs.add(pairs(given))
		allStems[a.Item].add(stems(given))
		if a.Credited {
			allPairs.add(pairs(own))
			allStems[a.Item].add(topicKeys(own))
		}
	}
	u := &Lexicon{Words: allWords.set(), Pairs: allPairs.set()}
	u.English = share(slices.DeleteFunc(running, isNumber), func(word string) bool { return functionWords[word] }) >= englishShare

	var wordShares, pairShares, lists, topicShares []float64
	for _, a := range answers {
		if own := words(a.Text); a.Credited {
			wordShares = append(wordShares, u.wordShare(own, allWords.elsewhere))
			pairShares = append(pairShares, pairShare(own, allPairs.elsewhere))
			lists = append(lists, float64(listPairs(own, allPairs.elsewhere)))
			topicShares = append(topicShares, topicShare(own, allStems[a.Item].elsewhere))
		}
	}
	u.MinKnownWords, u.MinKnownPairs = min(stats.Quantile(wordShares, wordsRate), maxWordsBar), stats.Quantile(pairShares, pairsRate)
	if u.English {
		u.MinKnownWords = max(u.MinKnownWords, minWordsBar)
		u.ListPairs = min(max(int(stats.Quantile(lists, 1-listRate))+1, minListBar), maxListBar)
	}
	topics := make([]Topic, items)
	least := min(max(stats.Quantile(topicShares, topicRate), minTopicBar), maxTopicBar)
	for i, stems := range allStems {
		topics[i] = Topic{MinOnTopic: least, Stems: stems.set()}
	}
	return u, topics
}

// FitNewTopic returns the topic of an item that has no training answers, and is known only by its context.
func FitNewTopic(answers []Answer) Topic {
	var shares []float64
	for _, a := range answers {
		if a.Credited {
			shares = append(shares, topicShare(words(a.Text), NewSet(stems(words(a.Context))).Has))
		}
	}
	// An answer with no word at all of its context is always off the topic, unless that is usual.
	const anyWord, usual = 0.01, 0.25
	if stats.Quantile(shares, usual) == 0 {
		return Topic{}
	}
	return Topic{MinOnTopic: min(max(stats.Quantile(shares, topicRate), anyWord), maxTopicBar)}
}
