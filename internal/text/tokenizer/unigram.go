package tokenizer

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

const (
	// wordStart stands for the space before a word.
	wordStart = "▁"
	// unknownPenalty makes an unknown character less likely than any piece, by as much as in SentencePiece.
	unknownPenalty = 10
)

// unigram is Kudo's model: a word is cut into the pieces whose log-probabilities have the highest sum.
// sugarme/tokenizer's favours long pieces and misses those of over 20 bytes, so its ids differ.
type unigram struct {
	normalize func(string) string
	// dropsSpace is set if any run of white space only parts words. Otherwise each space starts a word.
	dropsSpace bool
	pieces     []string
	scores     []float64
	ids        map[string]int32
	longest    int
	unknown    int32
	// unknownScore is that of one unknown character.
	unknownScore float64
}

func newUnigram(p pipeline, normalize func(string) string) (*unigram, []string, error) {
	steps, types := p.PreTokenizer.steps()
	if types != "Metaspace" && types != "WhitespaceSplit+Metaspace" {
		return nil, nil, fmt.Errorf("the pre-tokenizer %s is not supported with Unigram", types)
	}
	if p.Model.ByteFallback || !marksEveryWord(steps[len(steps)-1]) {
		return nil, nil, errors.New("byte_fallback is not supported with Unigram, " +
			"nor a Metaspace that doesn't start every word with " + wordStart)
	}
	var entries [][2]any
	if err := json.Unmarshal(p.Model.Vocabulary, &entries); err != nil {
		return nil, nil, fmt.Errorf("the vocabulary: %w", err)
	}
	u := &unigram{
		normalize:  normalize,
		dropsSpace: len(steps) == 2,
		ids:        make(map[string]int32, len(entries)),
		unknown:    p.Model.UnknownID,
	}
	for id, entry := range entries {
		piece, isText := entry[0].(string)
		score, isNumber := entry[1].(float64)
		if !isText || !isNumber {
			return nil, nil, fmt.Errorf("entry %d of the vocabulary is not a piece and its score", id)
		}
		u.pieces = append(u.pieces, piece)
		u.scores = append(u.scores, score)
		u.ids[piece] = int32(id)
		u.longest = max(u.longest, len(piece))
	}
	if u.unknown < 0 || int(u.unknown) >= len(u.pieces) {
		return nil, nil, errors.New("unk_id is not in the vocabulary")
	}
	u.unknownScore = slices.Min(u.scores) - unknownPenalty
	for _, token := range p.Added {
		if token.Special {
			delete(u.ids, token.Content)
		}
	}
	return u, slices.Clip(u.pieces), nil
}

// marksEveryWord reports whether a Metaspace cuts a text into words, and starts each with [wordStart].
func marksEveryWord(metaspace preTokenizer) bool {
	marksFirst := !isFalse(metaspace.PrefixSpace) && cmp.Or(metaspace.Prepend, "always") == "always"
	return metaspace.Replacement == wordStart && marksFirst && !isFalse(metaspace.Split)
}

func (u *unigram) Normalize(text string) string { return u.normalize(text) }

func (u *unigram) AppendNormalized(ids []int32, text string) []int32 {
	parts := []string{text}
	if u.dropsSpace {
		parts = strings.Fields(text)
	}
	for _, part := range parts {
		if part == "" {
			continue
		}
		marked := strings.ReplaceAll(part, " ", wordStart)
		for word := range strings.SplitSeq(strings.TrimPrefix(marked, wordStart), wordStart) {
			ids = u.appendWord(ids, wordStart+word)
		}
	}
	return ids
}

// appendWord finds the best cut by Viterbi's algorithm. A run of unknown characters becomes one token.
func (u *unigram) appendWord(ids []int32, word string) []int32 {
	// best[end] is the last piece of the best cut of word[:end].
	type node struct {
		score float64
		start int
		id    int32
	}
	best := slices.Repeat([]node{{score: math.Inf(-1)}}, len(word)+1)
	best[0].score = 0
	for start := range word {
		offer := func(end int, id int32, score float64) {
			if total := best[start].score + score; total > best[end].score {
				best[end] = node{total, start, id}
			}
		}
		_, size := utf8.DecodeRuneInString(word[start:])
		if _, known := u.ids[word[start:start+size]]; !known {
			offer(start+size, u.unknown, u.unknownScore)
		}
		for end := start + size; end <= min(len(word), start+u.longest); end++ {
			if end < len(word) && !utf8.RuneStart(word[end]) {
				continue
			}
			if id, ok := u.ids[word[start:end]]; ok {
				offer(end, id, u.scores[id])
			}
		}
	}
	first := len(ids)
	for end := len(word); end > 0; end = best[end].start {
		id := best[end].id
		extendsUnknown := id == u.unknown && len(ids) > first && ids[len(ids)-1] == u.unknown
		if !extendsUnknown {
			ids = append(ids, id)
		}
	}
	slices.Reverse(ids[first:])
	return ids
}

// Continues counts punctuation and Chinese characters as words of their own, as WordPiece does.
func (u *unigram) Continues() []bool {
	continues := make([]bool, len(u.pieces))
	for id, piece := range u.pieces {
		first, _ := utf8.DecodeRuneInString(piece)
		continues[id] = isWordCharacter(first) && !unicode.Is(unicode.Han, first)
	}
	return continues
}
