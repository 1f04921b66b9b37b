// Package tokenizer turns text into an encoder's token ids, as Hugging Face's tokenizers do. It has WordPiece,
// byte-level BPE and Unigram, with added tokens. A tokenizer with any other part is refused by name.
//
// It differs in one way on purpose: text that spells a special token, such as "[SEP]", gets
// the ids of those characters and never the special token.
package tokenizer

import (
	"maps"
	"slices"
	"strings"

	"github.com/edscore-go/edscore/internal/text/wordpiece"
)

// Special holds the ids of the special tokens, which differ between vocabularies.
type Special = wordpiece.Special

// Pair says how a second text follows the first in one input.
type Pair struct {
	// Separators is the number of SEP tokens between the two, and Segment is the second's segment.
	Separators, Segment int
}

// scheme is one way to cut text into pieces.
type scheme interface {
	Normalize(text string) string
	AppendNormalized(ids []int32, text string) []int32
	// Continues reports, for each of its own ids, whether that piece continues a word.
	Continues() []bool
}

// A Tokenizer is safe for concurrent use.
type Tokenizer struct {
	scheme scheme
	// wordPiece is the scheme, if that is WordPiece.
	wordPiece *wordpiece.Tokenizer
	tokens    []string
	special   Special
	pair      Pair
	added     []addedToken
	// raw finds the added tokens that are matched before normalising, and normalized those that are matched after.
	raw, normalized matcher
	files           map[string][]byte
}

// Encode returns the ids of all of text, without the special tokens round it. Invalid UTF-8 is dropped.
func (t *Tokenizer) Encode(text string) []int32 {
	ids := make([]int32, 0, len(text)/4+1)
	return t.raw.split(ids, strings.ToValidUTF8(text, ""), t.appendPart)
}

// appendPart appends the ids of a text in which no added token is matched before normalising.
func (t *Tokenizer) appendPart(ids []int32, part string) []int32 {
	return t.normalized.split(ids, t.scheme.Normalize(part), t.scheme.AppendNormalized)
}

// EncodeWords is Encode with one space before each word and no other white space. So a word
// has the same ids wherever it stands, which with byte-level BPE it otherwise doesn't.
func (t *Tokenizer) EncodeWords(text string) []int32 {
	if t.IsWordPiece() {
		return t.Encode(text)
	}
	words := strings.Fields(text)
	if len(words) == 0 {
		return nil
	}
	return t.Encode(" " + strings.Join(words, " "))
}

// IsWordPiece reports whether the scheme is BERT's, in which white space leaves no trace and each
// punctuation mark stands alone.
func (t *Tokenizer) IsWordPiece() bool { return t.wordPiece != nil }

// Tokens returns each id's entry in the vocabulary, and the unknown token for an id outside it.
func (t *Tokenizer) Tokens(ids []int32) []string {
	tokens := make([]string, len(ids))
	for i, id := range ids {
		if id < 0 || int(id) >= len(t.tokens) {
			id = t.special.Unknown
		}
		tokens[i] = t.tokens[id]
	}
	return tokens
}

// Size is the number of ids.
func (t *Tokenizer) Size() int { return len(t.tokens) }

// Special returns the ids of the five special tokens that an encoder needs.
func (t *Tokenizer) Special() Special { return t.special }

// AllSpecial lists, in increasing order, every id that stands for no text.
func (t *Tokenizer) AllSpecial() []int32 {
	s := t.special
	ids := []int32{s.Pad, s.Unknown, s.CLS, s.SEP, s.Mask}
	for _, token := range t.added {
		if token.Special {
			ids = append(ids, token.ID)
		}
	}
	slices.Sort(ids)
	return slices.Compact(ids)
}

// Pair returns the layout of two texts in one input.
func (t *Tokenizer) Pair() Pair { return t.pair }

// Continues reports, for each id, whether its piece continues a word.
func (t *Tokenizer) Continues() []bool {
	continues := make([]bool, t.Size())
	copy(continues, t.scheme.Continues())
	for _, token := range t.added {
		continues[token.ID] = false
	}
	return continues
}

// Casing reports whether text is lower-cased, and what decided that: "the settings", "the
// vocabulary", or a file's name.
func (t *Tokenizer) Casing() (lowercase bool, source string) {
	if t.IsWordPiece() {
		return t.wordPiece.Casing()
	}
	return t.scheme.Normalize("A") == "a", pipelineFile
}

// Files returns, by name, the files from which Open and transformers make this same tokenizer.
// Their content must not be changed.
func (t *Tokenizer) Files() map[string][]byte { return maps.Clone(t.files) }
