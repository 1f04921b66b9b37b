package tokenizer

import (
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// bytePairs is GPT-2's byte-level BPE, which RoBERTa uses. A space belongs to the word after it.
type bytePairs struct {
	normalize   func(string) string
	prefixSpace bool
	// byteIDs has the token of each byte alone.
	byteIDs [256]int32
	merges  merges
	tokens  []string
}

// byteSymbols has the visible character that stands for each byte in the vocabulary.
var byteSymbols = func() (symbols [256]rune) {
	spare := rune(len(symbols))
	for b := range rune(len(symbols)) {
		if unicode.IsPrint(b) && b != ' ' {
			symbols[b] = b
		} else {
			symbols[b] = spare
			spare++
		}
	}
	return symbols
}()

// nextWord is GPT-2's pattern without its look-ahead, which Go's regexp lacks. Instead it captures a run of white
// space, and [wordLength] gives the run's last character to the word after it.
var nextWord = regexp.MustCompile(`^(?:'s|'t|'re|'ve|'m|'ll|'d| ?\pL+| ?\pN+` +
	`| ?[^` + whiteSpace + `\pL\pN]+` +
	`|([` + whiteSpace + `]+))`)

// wordLength returns the number of bytes in the first word of a text that is not empty.
func wordLength(text string) int {
	match := nextWord.FindStringSubmatchIndex(text)
	end := match[1]
	isSpace := match[2] >= 0
	_, lastSize := utf8.DecodeLastRuneInString(text[:end])
	if isSpace && end < len(text) && end > lastSize {
		return end - lastSize
	}
	return end
}

// newBytePairs returns the scheme and its tokens.
func newBytePairs(p pipeline, normalize func(string) string) (*bytePairs, []string, error) {
	steps, types := p.PreTokenizer.steps()
	if types != "ByteLevel" || isFalse(steps[0].UseRegex) {
		return nil, nil, fmt.Errorf(
			"the pre-tokenizer %s is not supported with BPE; ByteLevel is, with its own pattern", types)
	}
	if m := p.Model; m.Prefix != "" || m.Suffix != "" || m.Dropout != 0 || m.IgnoreMerges {
		return nil, nil, errors.New("a prefix, a suffix, dropout and ignore_merges are not supported with BPE")
	}
	tokens, ids, err := p.Model.tokensByID()
	if err != nil {
		return nil, nil, err
	}
	b := &bytePairs{normalize: normalize, prefixSpace: !isFalse(steps[0].PrefixSpace), tokens: tokens}
	for value, symbol := range byteSymbols {
		id, ok := ids[string(symbol)]
		if !ok {
			return nil, nil, fmt.Errorf("the vocabulary has no token for the byte %d", value)
		}
		b.byteIDs[value] = int32(id)
	}
	if b.merges, err = readMerges(p.Model.Merges, ids); err != nil {
		return nil, nil, err
	}
	return b, slices.Clip(tokens), nil
}

// readMerges turns a list of merges, in order of rank, into merges of ids.
func readMerges(list []json.RawMessage, ids map[string]int) (merges, error) {
	all := make(merges, len(list))
	for rank, encoded := range list {
		left, right := readMerge(encoded)
		first, hasFirst := ids[left]
		second, hasSecond := ids[right]
		merged, hasMerged := ids[left+right]
		if !hasFirst || !hasSecond || !hasMerged {
			return nil, fmt.Errorf("the merge %s is not of tokens in the vocabulary", encoded)
		}
		all[[2]int32{int32(first), int32(second)}] = merge{rank: rank, id: int32(merged)}
	}
	return all, nil
}

// readMerge reads ["a", "b"], or the older "a b". Anything else gives empty tokens.
func readMerge(encoded []byte) (left, right string) {
	var pair [2]string
	if json.Unmarshal(encoded, &pair) == nil {
		return pair[0], pair[1]
	}
	var joined string
	if json.Unmarshal(encoded, &joined) == nil {
		left, right, _ = strings.Cut(joined, " ")
	}
	return left, right
}

func (b *bytePairs) Normalize(text string) string { return b.normalize(text) }

func (b *bytePairs) AppendNormalized(ids []int32, text string) []int32 {
	if b.prefixSpace && text != "" && text[0] != ' ' {
		text = " " + text
	}
	for text != "" {
		end := wordLength(text)
		first := len(ids)
		for _, c := range []byte(text[:end]) {
			ids = append(ids, b.byteIDs[c])
		}
		kept := b.merges.apply(ids[first:])
		ids = ids[:first+kept]
		text = text[end:]
	}
	return ids
}

// Continues is true of a piece that starts with a letter, a digit, or a byte beyond ASCII.
func (b *bytePairs) Continues() []bool {
	continues := make([]bool, len(b.tokens))
	for id, token := range b.tokens {
		symbol, _ := utf8.DecodeRuneInString(token)
		first := slices.Index(byteSymbols[:], symbol)
		continues[id] = first >= utf8.RuneSelf || first >= 0 && isWordCharacter(rune(first))
	}
	return continues
}
