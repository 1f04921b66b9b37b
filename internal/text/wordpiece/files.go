package wordpiece

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"strings"
	"unicode"
)

const (
	vocabFile  = "vocab.txt"
	configFile = "tokenizer_config.json"

	fromCaller = "the settings"
	fromVocab  = "the vocabulary"
)

// config is the part of tokenizer_config.json that changes BERT's ids.
type config struct {
	Lowercase    *bool `json:"do_lower_case"`
	StripAccents *bool `json:"strip_accents"`
	SplitChinese *bool `json:"tokenize_chinese_chars"`
}

// Open reads the tokenizer of a checkpoint's folder. It lower-cases as lowercase says, or if
// that is nil as tokenizer_config.json says, or failing that as the vocabulary suggests.
func Open(fsys fs.FS, lowercase *bool) (*Tokenizer, error) {
	vocab, err := fs.ReadFile(fsys, vocabFile)
	if err != nil {
		return nil, fmt.Errorf("reading the vocabulary: %w", err)
	}
	return FromVocabulary(fsys, vocab, nil, lowercase)
}

// FromVocabulary is [Open] for a vocabulary from elsewhere.
// If declared is not nil, it settles what tokenizer_config.json doesn't.
func FromVocabulary(fsys fs.FS, vocab []byte, declared *Options, lowercase *bool) (*Tokenizer, error) {
	var c config
	if declared != nil {
		c = config{
			Lowercase:    new(declared.Lowercase),
			StripAccents: declared.StripAccents,
			SplitChinese: new(!declared.JoinChinese),
		}
	}
	encoded, err := fs.ReadFile(fsys, configFile)
	if err == nil {
		err = json.Unmarshal(encoded, &c)
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("reading %s: %w", configFile, err)
	}
	joinChinese := c.SplitChinese != nil && !*c.SplitChinese
	t, err := New(vocab, Options{StripAccents: c.StripAccents, JoinChinese: joinChinese})
	if err != nil {
		return nil, err
	}
	switch {
	case lowercase != nil:
		t.opts.Lowercase = *lowercase
		t.casingSource = fromCaller
	case c.Lowercase != nil:
		t.opts.Lowercase = *c.Lowercase
		t.casingSource = configFile
	default:
		t.opts.Lowercase = looksUncased(t.tokens)
		t.casingSource = fromVocab
	}
	return t, nil
}

// looksUncased allows for strays: uncased SciBERT has a capital in one entry in 200, and cased
// BERT in more than one in four.
func looksUncased(tokens []string) bool {
	var words, capitalised int
	for _, token := range tokens {
		if strings.HasPrefix(token, "[") || !strings.ContainsFunc(token, unicode.IsLetter) {
			continue
		}
		words++
		if strings.ToLower(token) != token {
			capitalised++
		}
	}
	return capitalised*50 <= words
}

// Casing reports whether text is lower-cased, and what decided that: "the settings",
// "tokenizer_config.json" or "the vocabulary".
func (t *Tokenizer) Casing() (lowercase bool, source string) {
	return t.opts.Lowercase, t.casingSource
}

// Files returns, by name, the files from which Open and transformers make this same tokenizer.
func (t *Tokenizer) Files() map[string][]byte {
	settings := fmt.Appendf(nil, `{
  "tokenizer_class": "BertTokenizer",
  "do_lower_case": %t,
  "strip_accents": %s,
  "tokenize_chinese_chars": %t
}
`, t.opts.Lowercase, jsonBool(t.opts.StripAccents), !t.opts.JoinChinese)
	return map[string][]byte{vocabFile: bytes.Clone(t.vocab), configFile: settings}
}

func jsonBool(b *bool) string {
	if b == nil {
		return "null"
	}
	return fmt.Sprint(*b)
}
