package tokenizer

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/edscore-go/edscore/internal/text/wordpiece"
)

const (
	pipelineFile = "tokenizer.json"
	// ConfigFile has a tokenizer's settings.
	ConfigFile = "tokenizer_config.json"
	vocabFile  = "vocab.txt"
	// addedFile is where the oldest checkpoints list their added tokens.
	addedFile = "added_tokens.json"
)

// config is the part of tokenizer_config.json, or of config.json, that package wordpiece doesn't read.
type config struct {
	Class string                `json:"tokenizer_class"`
	Added map[string]addedToken `json:"added_tokens_decoder"`
}

// Open reads the tokenizer of a checkpoint's or a model's folder.
// If lowercase is not nil, it overrides WordPiece's casing.
func Open(fsys fs.FS, lowercase *bool) (*Tokenizer, error) {
	var settings config
	for _, name := range []string{"config.json", ConfigFile} {
		if _, err := readJSON(fsys, name, &settings); err != nil {
			return nil, err
		}
	}
	var p pipeline
	encoded, err := readJSON(fsys, pipelineFile, &p)
	switch {
	case err != nil:
		return nil, err
	case encoded == nil || p.Model.kind() == "WordPiece":
		return openWordPiece(fsys, settings, p, lowercase)
	}
	t, err := p.build(encoded)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", pipelineFile, err)
	}
	if own, _ := t.Casing(); lowercase != nil && *lowercase != own {
		return nil, fmt.Errorf("only WordPiece's casing can be changed, and this tokenizer is %s", p.Model.kind())
	}
	return t, nil
}

// readJSON decodes a file, and returns its content. That is nil if there is no such file.
func readJSON(fsys fs.FS, name string, into any) ([]byte, error) {
	encoded, err := fs.ReadFile(fsys, name)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	if err == nil {
		err = json.Unmarshal(encoded, into)
	}
	if err != nil {
		return nil, fmt.Errorf("reading %s: %w", name, err)
	}
	return encoded, nil
}

// wordPieceClasses are transformers' names for BERT's tokenizer. Others, such as BertJapaneseTokenizer,
// also have a vocab.txt, but follow other rules.
var wordPieceClasses = []string{
	"", "BertTokenizer", "DistilBertTokenizer", "ElectraTokenizer", "PreTrainedTokenizer", "TokenizersBackend",
}

// openWordPiece takes the vocabulary from vocab.txt, or else from a pipeline. The pipeline is empty if there is no
// tokenizer.json.
func openWordPiece(fsys fs.FS, settings config, p pipeline, lowercase *bool) (*Tokenizer, error) {
	if !slices.Contains(wordPieceClasses, strings.TrimSuffix(settings.Class, "Fast")) {
		return nil, fmt.Errorf("its tokenizer is a %s, which is not supported without a %s of WordPiece, "+
			"byte-level BPE or Unigram", settings.Class, pipelineFile)
	}
	var w *wordpiece.Tokenizer
	_, err := fs.Stat(fsys, vocabFile)
	// These classes follow the pipeline whatever else the folder has. The others are BERT's whatever it says.
	followsPipeline := slices.Contains([]string{"PreTrainedTokenizerFast", "TokenizersBackend"}, settings.Class)
	if p.Model.Vocabulary != nil && (err != nil || followsPipeline) {
		w, err = p.wordPiece(fsys, lowercase)
	} else {
		w, err = wordpiece.Open(fsys, lowercase)
	}
	if err != nil {
		return nil, err
	}
	added, err := findAdded(fsys, settings, p)
	if err != nil {
		return nil, err
	}
	t := FromWordPiece(w)
	builtIn := t.AllSpecial()
	added = slices.DeleteFunc(added, func(token addedToken) bool { return slices.Contains(builtIn, token.ID) })
	if len(added) == 0 {
		return t, nil
	}
	if err := t.add(added); err != nil {
		return nil, err
	}
	t.files[ConfigFile], err = WithSetting(t.files[ConfigFile], "added_tokens_decoder", describeAdded(added))
	return t, err
}

// describeAdded returns added tokens as a [ConfigFile] lists them.
func describeAdded(added []addedToken) map[string]any {
	byID := map[string]any{}
	for _, token := range added {
		byID[fmt.Sprint(token.ID)] = map[string]any{
			"content":     token.Content,
			"single_word": token.SingleWord,
			"lstrip":      token.LeftStrip,
			"rstrip":      token.RightStrip,
			"normalized":  token.Normalized,
			"special":     token.Special,
		}
	}
	return byID
}

// FromWordPiece returns a tokenizer that has no added tokens.
func FromWordPiece(w *wordpiece.Tokenizer) *Tokenizer {
	return &Tokenizer{
		scheme:    w,
		wordPiece: w,
		tokens:    slices.Clip(w.Vocabulary()),
		special:   w.Special(),
		pair:      Pair{Separators: 1, Segment: 1},
		files:     w.Files(),
	}
}

// findAdded takes the added tokens from the first place that lists them, in the order that transformers looks.
func findAdded(fsys fs.FS, settings config, p pipeline) (added []addedToken, err error) {
	for _, key := range slices.Sorted(maps.Keys(settings.Added)) {
		id, err := strconv.ParseInt(key, 10, 32)
		if err != nil {
			return nil, fmt.Errorf("%s: the added token %q has no id", ConfigFile, settings.Added[key].Content)
		}
		token := settings.Added[key]
		token.ID = int32(id)
		added = append(added, token)
	}
	if added != nil {
		return added, nil
	}
	if p.Added != nil {
		return p.Added, nil
	}
	var ids map[string]int32
	_, err = readJSON(fsys, addedFile, &ids)
	for content, id := range ids {
		added = append(added, addedToken{ID: id, Content: content, Normalized: true})
	}
	return added, err
}

// WithSetting returns the content of a [ConfigFile] with one more key.
func WithSetting(content []byte, key string, value any) ([]byte, error) {
	var settings map[string]any
	if err := json.Unmarshal(content, &settings); err != nil {
		return nil, err
	}
	settings[key] = value
	encoded, err := json.MarshalIndent(settings, "", "  ")
	return append(encoded, '\n'), err
}
