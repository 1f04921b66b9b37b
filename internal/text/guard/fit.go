package guard

import (
	"maps"
	"slices"

	"gonum.org/v1/gonum/stat"
)

const (
	// englishShare of all words being English function words makes the answers English. It is about half in English prose.
	englishShare = 0.2
	// Each bar is set to catch about this share of real answers, within the limits below.
	wordsRate, pairsRate, listRate, topicRate = 0.01, 0.01, 0.02, 0.04

	leastWordsBar, mostWordsBar = 0.2, 0.3
	leastListBar, mostListBar   = 3, 4
	leastTopicBar, mostTopicBar = 0.3, 0.55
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
func Fit(answers []Answer, items int) (*Usage, []Topic) {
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
	u := &Usage{Words: allWords.set(), Pairs: allPairs.set()}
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
	u.LeastWords, u.LeastPairs = min(quantile(wordShares, wordsRate), mostWordsBar), quantile(pairShares, pairsRate)
	if u.English {
		u.LeastWords = max(u.LeastWords, leastWordsBar)
		u.ListPairs = min(max(int(quantile(lists, 1-listRate))+1, leastListBar), mostListBar)
	}
	topics := make([]Topic, items)
	least := min(max(quantile(topicShares, topicRate), leastTopicBar), mostTopicBar)
	for i, stems := range allStems {
		topics[i] = Topic{Least: least, Stems: stems.set()}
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
	if quantile(shares, usual) == 0 {
		return Topic{}
	}
	return Topic{Least: min(max(quantile(shares, topicRate), anyWord), mostTopicBar)}
}

// quantile is 0 without values.
func quantile(values []float64, p float64) float64 {
	if len(values) == 0 {
		return 0
	}
	slices.Sort(values)
	return stat.Quantile(p, stat.Empirical, values, nil)
}
