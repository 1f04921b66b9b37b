// Package wordpiece turns text into BERT's token ids, as Hugging Face's tokenizer does.
//
// It differs in one way on purpose: text that spells a special token, such as "[SEP]", gets
// the ids of those characters and never the special token.
package wordpiece

import (
	"bytes"
	"errors"
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/sugarme/tokenizer/model"
	"github.com/sugarme/tokenizer/model/wordpiece"
)

const (
	continuation  = "##"
	maxWordLength = 100 // characters; a longer word is unknown
)

// Options say how text is normalised. The zero value suits a cased model.
type Options struct {
	Lowercase bool
	// StripAccents, if set, overrides the usual rule that accents go when case does.
	StripAccents *bool
	// JoinChinese keeps a run of Chinese characters as one word, instead of one word each.
	JoinChinese bool
}

// Special holds the ids of the special tokens, which differ between vocabularies.
type Special struct {
	Pad, Unknown, CLS, SEP, Mask int32
}

// A Tokenizer is safe for concurrent use.
type Tokenizer struct {
	vocab        []byte
	tokens       []string
	model        wordpiece.WordPiece
	special      Special
	opts         Options
	casingSource string
}

// New makes a tokenizer from the content of a vocab.txt, in which a token's id is its line
// number, counted from zero.
func New(vocab []byte, opts Options) (*Tokenizer, error) {
	if !utf8.Valid(vocab) {
		return nil, errors.New("vocab.txt is not UTF-8 text")
	}
	t := &Tokenizer{vocab: bytes.Clone(vocab), opts: opts, casingSource: fromCaller}
	lines := bytes.Count(vocab, []byte("\n")) + 1
	ids := make(model.Vocab, lines)
	t.tokens = make([]string, 0, lines)
	// The model shares the map. It is built while that is empty, since it would also make a
	// reverse one, which is never used.
	t.model = wordpiece.NewWordPieceBuilder().Vocab(&ids).MaxInputCharsPerWord(maxWordLength).Build()
	for line := range strings.Lines(string(vocab)) {
		token := strings.TrimRightFunc(line, unicode.IsSpace)
		ids[token] = len(t.tokens) // an empty line still takes an id
		t.tokens = append(t.tokens, token)
	}
	var missing []string
	find := func(token string) int32 {
		id, ok := ids[token]
		if !ok {
			missing = append(missing, token)
		}
		return int32(id)
	}
	t.special = Special{find("[PAD]"), find("[UNK]"), find("[CLS]"), find("[SEP]"), find("[MASK]")}
	if missing != nil {
		return nil, fmt.Errorf("vocab.txt lacks %s; it must be a BERT vocabulary, with one token a line",
			strings.Join(missing, ", "))
	}
	return t, nil
}

// Normalize cleans a text, and lowers its case and strips its accents if the options say so.
func (t *Tokenizer) Normalize(text string) string { return t.opts.normalize(text) }

// AppendNormalized appends the ids of a text that [Tokenizer.Normalize] returned.
func (t *Tokenizer) AppendNormalized(ids []int32, text string) []int32 {
	for word := range words(text) {
		ids = t.appendWord(ids, word)
	}
	return ids
}

func (t *Tokenizer) appendWord(ids []int32, word string) []int32 {
	if id, ok := t.model.TokenToId(word); ok && utf8.RuneCountInString(word) <= maxWordLength {
		return append(ids, int32(id))
	}
	pieces, err := t.model.Tokenize(word)
	if err != nil {
		return append(ids, t.special.Unknown)
	}
	for _, piece := range pieces {
		ids = append(ids, int32(piece.Id))
	}
	return ids
}

// Vocabulary returns each id's token. It must not be changed.
func (t *Tokenizer) Vocabulary() []string { return t.tokens }

// Special returns the ids of the special tokens.
func (t *Tokenizer) Special() Special { return t.special }

// Continues reports, for each id, whether its piece continues a word.
func (t *Tokenizer) Continues() []bool {
	continues := make([]bool, len(t.tokens))
	for id, token := range t.tokens {
		continues[id] = len(token) > len(continuation) && strings.HasPrefix(token, continuation)
	}
	return continues
}
