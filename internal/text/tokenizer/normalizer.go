package tokenizer

import (
	"fmt"
	"regexp"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

// normalizer has the fields of every kind of normalizer.
type normalizer struct {
	Type     string       `json:"type"`
	Sequence []normalizer `json:"normalizers"`

	CharacterMap []byte                         `json:"precompiled_charsmap"`
	StripLeft    bool                           `json:"strip_left"`
	StripRight   bool                           `json:"strip_right"`
	Pattern      struct{ String, Regex string } `json:"pattern"`
	Content      string                         `json:"content"`

	Clean        *bool `json:"clean_text"`
	Lowercase    *bool `json:"lowercase"`
	StripAccents *bool `json:"strip_accents"`
	SplitChinese *bool `json:"handle_chinese_chars"`
}

var unicodeForms = map[string]norm.Form{"NFC": norm.NFC, "NFD": norm.NFD, "NFKC": norm.NFKC, "NFKD": norm.NFKD}

// whiteSpace is what \s matches in Hugging Face's patterns, as the inside of a class. Go's own \s is ASCII's.
const whiteSpace = `\t-\r\x{85}\p{Z}`

// replaceable has the patterns that SentencePiece's converters write, each as Go spells it.
var replaceable = map[string]string{
	` {2,}`:           ` {2,}`,
	`\s{2,}|[\n\r\t]`: `[` + whiteSpace + `]{2,}|[\n\r\t]`,
}

func (n *normalizer) build() (func(string) string, error) {
	if n == nil {
		return func(text string) string { return text }, nil
	}
	if form, ok := unicodeForms[n.Type]; ok {
		return form.String, nil
	}
	switch n.Type {
	case "Sequence":
		return n.buildSequence()
	case "Precompiled":
		m, err := newCharacterMap(n.CharacterMap)
		return m.normalize, err
	case "Lowercase":
		return func(text string) string { return strings.ToLower(strings.ReplaceAll(text, "İ", "i\u0307")) }, nil
	case "Strip":
		return n.strip, nil
	case "Replace":
		if n.Pattern.String != "" {
			return strings.NewReplacer(n.Pattern.String, n.Content).Replace, nil
		}
		if pattern, ok := replaceable[n.Pattern.Regex]; ok {
			compiled := regexp.MustCompile(pattern)
			return func(text string) string { return compiled.ReplaceAllLiteralString(text, n.Content) }, nil
		}
		return nil, fmt.Errorf("the normalizer Replace is not supported with the pattern %q", n.Pattern.Regex)
	}
	return nil, fmt.Errorf("the normalizer %s is not supported", n.Type)
}

func (n *normalizer) buildSequence() (func(string) string, error) {
	var steps []func(string) string
	for i := range n.Sequence {
		step, err := n.Sequence[i].build()
		if err != nil {
			return nil, err
		}
		steps = append(steps, step)
	}
	return func(text string) string {
		for _, step := range steps {
			text = step(text)
		}
		return text
	}, nil
}

func (n *normalizer) strip(text string) string {
	if n.StripLeft {
		text = strings.TrimLeftFunc(text, unicode.IsSpace)
	}
	if n.StripRight {
		text = strings.TrimRightFunc(text, unicode.IsSpace)
	}
	return text
}
