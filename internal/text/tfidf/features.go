package tfidf

import (
	"hash/fnv"
	"maps"
	"math"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"
	"gonum.org/v1/gonum/floats"

	"github.com/edscore-go/edscore/internal/method/linear"
)

// manyTexts is the size of training set from which n-grams seen in a single text are dropped.
// They are most of a large vocabulary, and all that a small one has.
const manyTexts = 500

// Fold puts a text in lower case, and joins each accent to its letter. So neither changes the text's n-grams.
func Fold(text string) string { return strings.ToLower(norm.NFC.String(text)) }

// An analyzer emits the n-grams of a folded text.
type analyzer func(text string, emit func(gram string))

// wordGrams emits words and pairs of words.
func wordGrams(text string, emit func(string)) {
	isSeparator := func(r rune) bool { return !unicode.In(r, unicode.Letter, unicode.Number, unicode.Mark) }
	words := strings.FieldsFunc(text, isSeparator)
	for i, word := range words {
		emit(word)
		if i > 0 {
			emit(words[i-1] + " " + word)
		}
	}
}

// characterGrams emits the runs of 2 to 5 characters in each word, padded with a space either side.
func characterGrams(text string, emit func(string)) {
	var starts []int
	for word := range strings.FieldsSeq(text) {
		word = " " + word + " "
		starts = starts[:0]
		for at := range word {
			starts = append(starts, at)
		}
		starts = append(starts, len(word))
		for i, start := range starts {
			for n := 2; n <= 5 && i+n < len(starts); n++ {
				emit(word[start:starts[i+n]])
			}
		}
	}
}

// buckets is the number of hashes. A float32 holds each of them exactly.
const buckets = 1 << 24

// Hash stands for an n-gram, so that a saved model holds no text.
func Hash(gram string) uint32 {
	h := fnv.New64a()
	_, _ = h.Write([]byte(gram)) // a hash never fails
	sum := h.Sum64()
	return uint32((sum ^ sum>>32) % buckets)
}

// A vocabulary weighs the n-grams of one analyzer, by their hashes.
type vocabulary struct {
	index map[uint32]int
	idf   []float64
}

// gram is the hash of an n-gram, and how often a text has it.
type gram struct{ hash, count uint32 }

// count returns the n-grams of a folded text, in order of their hashes.
func (analyze analyzer) count(text string) (grams []gram) {
	var hashes []uint32
	analyze(text, func(gram string) { hashes = append(hashes, Hash(gram)) })
	slices.Sort(hashes)
	for i, hash := range hashes {
		if i == 0 || hash != hashes[i-1] {
			grams = append(grams, gram{hash: hash})
		}
		grams[len(grams)-1].count++
	}
	return slices.Clone(grams)
}

func newVocabulary(texts [][]gram) vocabulary {
	frequency := map[uint32]int{}
	for _, text := range texts {
		for _, g := range text {
			frequency[g.hash]++
		}
	}
	v := vocabulary{index: map[uint32]int{}}
	for _, hash := range slices.Sorted(maps.Keys(frequency)) {
		if frequency[hash] > 1 || len(texts) < manyTexts {
			v.index[hash] = len(v.idf)
			v.idf = append(v.idf, 1+math.Log(float64(1+len(texts))/float64(1+frequency[hash])))
		}
	}
	return v
}

// appendTo adds (1 + ln count) · idf for each known n-gram to a row, scaled to unit length. Its inputs begin at first.
func (v vocabulary) appendTo(row linear.Row, text []gram, first int) linear.Row {
	start := len(row)
	values := make([]float64, 0, len(text))
	for _, g := range text {
		if feature, ok := v.index[g.hash]; ok {
			row = append(row, linear.Entry{Input: int32(first + feature)})
			values = append(values, (1+math.Log(float64(g.count)))*v.idf[feature])
		}
	}
	length := math.Sqrt(floats.Dot(values, values))
	for i, value := range values {
		row[start+i].Value = float32(value / length)
	}
	return row
}

// appendPresence adds 1 for each known n-gram to a row. Its inputs begin at first.
func (v vocabulary) appendPresence(row linear.Row, text []gram, first int) linear.Row {
	for _, g := range text {
		if feature, ok := v.index[g.hash]; ok {
			row = append(row, linear.Entry{Input: int32(first + feature), Value: 1})
		}
	}
	return row
}

// Coverage returns the share of a text's character n-grams that another text also has.
func Coverage(text, by string) float64 {
	known := map[string]bool{}
	characterGrams(Fold(by), func(gram string) { known[gram] = true })
	covered, all := 0.0, 0.0
	characterGrams(Fold(text), func(gram string) {
		all++
		if known[gram] {
			covered++
		}
	})
	return covered / max(1, all)
}
