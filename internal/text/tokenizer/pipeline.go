package tokenizer

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"github.com/edscore-go/edscore/internal/text/wordpiece"
)

// pipeline is a tokenizer.json.
type pipeline struct {
	Added         []addedToken  `json:"added_tokens"`
	Normalizer    *normalizer   `json:"normalizer"`
	PreTokenizer  *preTokenizer `json:"pre_tokenizer"`
	Model         pieceModel    `json:"model"`
	PostProcessor postProcessor `json:"post_processor"`
}

// pieceModel has the fields of every kind of model.
type pieceModel struct {
	Type       string            `json:"type"`
	Vocabulary json.RawMessage   `json:"vocab"`
	Merges     []json.RawMessage `json:"merges"`
	UnknownID  int32             `json:"unk_id"`

	Prefix       string  `json:"continuing_subword_prefix"`
	Suffix       string  `json:"end_of_word_suffix"`
	LongestWord  int     `json:"max_input_chars_per_word"`
	Dropout      float64 `json:"dropout"`
	ByteFallback bool    `json:"byte_fallback"`
	IgnoreMerges bool    `json:"ignore_merges"`
}

// kind tells the type from the fields, since older files don't name it.
func (m pieceModel) kind() string {
	switch {
	case m.Type != "":
		return m.Type
	case m.Merges != nil:
		return "BPE"
	case bytes.HasPrefix(m.Vocabulary, []byte("[")):
		return "Unigram"
	}
	return "WordPiece"
}

// tokensByID lists a vocabulary that maps tokens to ids.
func (m pieceModel) tokensByID() (tokens []string, ids map[string]int, err error) {
	if err := json.Unmarshal(m.Vocabulary, &ids); err != nil {
		return nil, nil, fmt.Errorf("the vocabulary: %w", err)
	}
	tokens = make([]string, len(ids))
	for token, id := range ids {
		if id < 0 || id >= len(tokens) || tokens[id] != "" {
			return nil, nil, errors.New("the vocabulary's ids don't run from 0 without a gap")
		}
		tokens[id] = token
	}
	return tokens, ids, nil
}

// preTokenizer has the fields of every kind of pre-tokenizer.
type preTokenizer struct {
	Type     string         `json:"type"`
	Sequence []preTokenizer `json:"pretokenizers"`
	// PrefixSpace is the older way to give Prepend.
	PrefixSpace *bool  `json:"add_prefix_space"`
	Prepend     string `json:"prepend_scheme"`
	Replacement string `json:"replacement"`
	Split       *bool  `json:"split"`
	UseRegex    *bool  `json:"use_regex"`
}

// steps returns a sequence's members, or any other pre-tokenizer alone, and their types joined by "+".
func (p *preTokenizer) steps() (steps []preTokenizer, types string) {
	switch {
	case p == nil:
		return nil, "none"
	case p.Type == "Sequence":
		steps = p.Sequence
	default:
		steps = []preTokenizer{*p}
	}
	var names []string
	for _, step := range steps {
		names = append(names, step.Type)
	}
	return steps, strings.Join(names, "+")
}

func isFalse(b *bool) bool { return b != nil && !*b }

// wordPiece makes BERT's tokenizer of a pipeline, for a checkpoint that has no vocab.txt.
func (p pipeline) wordPiece(fsys fs.FS, lowercase *bool) (*wordpiece.Tokenizer, error) {
	if !p.isBERTs() {
		return nil, fmt.Errorf("%s: WordPiece is supported only with BERT's own BertNormalizer, BertPreTokenizer, "+
			"prefix and longest word", pipelineFile)
	}
	tokens, _, err := p.Model.tokensByID()
	if err != nil {
		return nil, fmt.Errorf("%s: %w", pipelineFile, err)
	}
	if slices.ContainsFunc(tokens, func(token string) bool { return strings.Contains(token, "\n") }) {
		return nil, fmt.Errorf("%s: a word piece holds a line break", pipelineFile)
	}
	declared := &wordpiece.Options{
		Lowercase:    !isFalse(p.Normalizer.Lowercase),
		StripAccents: p.Normalizer.StripAccents,
		JoinChinese:  isFalse(p.Normalizer.SplitChinese),
	}
	return wordpiece.FromVocabulary(fsys, []byte(strings.Join(tokens, "\n")+"\n"), declared, lowercase)
}

// isBERTs reports whether every step of the pipeline is as in BERT's own.
func (p pipeline) isBERTs() bool {
	n := p.Normalizer
	if n == nil || n.Type != "BertNormalizer" || isFalse(n.Clean) {
		return false
	}
	_, types := p.PreTokenizer.steps()
	return types == "BertPreTokenizer" && p.Model.Prefix == "##" && p.Model.LongestWord == 100
}

// build makes a tokenizer of BPE or Unigram. encoded is the file that p came from.
func (p pipeline) build(encoded []byte) (*Tokenizer, error) {
	normalize, err := p.Normalizer.build()
	if err != nil {
		return nil, err
	}
	t := &Tokenizer{}
	switch kind := p.Model.kind(); kind {
	case "BPE":
		t.scheme, t.tokens, err = newBytePairs(p, normalize)
	case "Unigram":
		t.scheme, t.tokens, err = newUnigram(p, normalize)
	default:
		err = fmt.Errorf("the model %s is not supported; WordPiece, byte-level BPE and Unigram are", kind)
	}
	if err != nil {
		return nil, err
	}
	if err := t.add(p.Added); err != nil {
		return nil, err
	}
	cls, sep, err := p.PostProcessor.layOut(&t.pair)
	if err != nil {
		return nil, err
	}
	if err := t.findSpecial(cls, sep); err != nil {
		return nil, err
	}
	config, err := t.settingsForTransformers()
	t.files = map[string][]byte{pipelineFile: encoded, ConfigFile: config}
	return t, err
}

// findSpecial looks among the added tokens for the five that an encoder needs.
func (t *Tokenizer) findSpecial(cls, sep string) error {
	for _, wanted := range []struct {
		id    *int32
		names []string
	}{
		{&t.special.Pad, []string{"<pad>", "[PAD]"}},
		{&t.special.Unknown, []string{"<unk>", "[UNK]"}},
		{&t.special.Mask, []string{"<mask>", "[MASK]"}},
		{&t.special.CLS, []string{cls}},
		{&t.special.SEP, []string{sep}},
	} {
		i := slices.IndexFunc(t.added, func(token addedToken) bool {
			return token.Special && slices.Contains(wanted.names, token.Content)
		})
		if i < 0 {
			return fmt.Errorf("it has no special token %s", strings.Join(wanted.names, " or "))
		}
		*wanted.id = t.added[i].ID
	}
	return nil
}

// settingsForTransformers returns the [ConfigFile] with which transformers loads the tokenizer from its pipeline.
func (t *Tokenizer) settingsForTransformers() ([]byte, error) {
	inputs := []string{"input_ids", "attention_mask"}
	if t.pair.Segment > 0 {
		inputs = []string{"input_ids", "token_type_ids", "attention_mask"}
	}
	settings := map[string]any{
		"tokenizer_class":   "PreTrainedTokenizerFast",
		"model_input_names": inputs,
		"pad_token":         t.tokens[t.special.Pad],
		"unk_token":         t.tokens[t.special.Unknown],
		"mask_token":        t.tokens[t.special.Mask],
		"cls_token":         t.tokens[t.special.CLS],
		"sep_token":         t.tokens[t.special.SEP],
	}
	encoded, err := json.MarshalIndent(settings, "", "  ")
	return append(encoded, '\n'), err
}
