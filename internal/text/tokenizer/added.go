package tokenizer

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// addedToken is a token that is matched whole, before the text is cut into words.
type addedToken struct {
	ID      int32  `json:"id"`
	Content string `json:"content"`
	// SingleWord keeps it from matching inside a word. LeftStrip and RightStrip have it take the white space beside it.
	SingleWord bool `json:"single_word"`
	LeftStrip  bool `json:"lstrip"`
	RightStrip bool `json:"rstrip"`
	// Normalized has it matched in the normalised text.
	Normalized bool `json:"normalized"`
	Special    bool `json:"special"`
}

// add gives the tokenizer its added tokens. Each has an id of the vocabulary, or the next after it.
func (t *Tokenizer) add(tokens []addedToken) error {
	t.added = slices.SortedFunc(slices.Values(tokens), func(a, b addedToken) int { return int(a.ID) - int(b.ID) })
	raw := map[string]addedToken{}
	normalized := map[string]addedToken{}
	for _, token := range t.added {
		if int(token.ID) == len(t.tokens) {
			t.tokens = append(t.tokens, token.Content)
		}
		switch {
		case token.ID < 0 || int(token.ID) >= len(t.tokens) || t.tokens[token.ID] != token.Content:
			return fmt.Errorf("the added token %q has the id %d, which doesn't fit the vocabulary",
				token.Content, token.ID)
		case token.Special: // Text that spells one must not match it.
		case token.Normalized:
			normalized[t.scheme.Normalize(token.Content)] = token
		default:
			raw[token.Content] = token
		}
	}
	var err error
	if t.raw, err = newMatcher(raw); err != nil {
		return err
	}
	t.normalized, err = newMatcher(normalized)
	return err
}

// matcher finds added tokens, the leftmost first and then the longest. Its zero value finds none.
type matcher struct {
	pattern *regexp.Regexp
	tokens  map[string]addedToken
}

func newMatcher(tokens map[string]addedToken) (m matcher, err error) {
	var quoted []string
	for text := range tokens {
		if text != "" {
			quoted = append(quoted, regexp.QuoteMeta(text))
		}
	}
	if len(quoted) == 0 {
		return m, nil
	}
	slices.Sort(quoted)
	if m.pattern, err = regexp.Compile(strings.Join(quoted, "|")); err != nil {
		return m, fmt.Errorf("the added tokens: %w", err)
	}
	m.pattern.Longest()
	m.tokens = tokens
	return m, nil
}

// split appends the id of each added token in a text, and has encode append those of what lies between.
func (m matcher) split(ids []int32, text string, encode func(ids []int32, part string) []int32) []int32 {
	if m.pattern == nil {
		return encode(ids, text)
	}
	done := 0
	for _, match := range m.pattern.FindAllStringIndex(text, -1) {
		start, end := match[0], match[1]
		token := m.tokens[text[start:end]]
		before, _ := utf8.DecodeLastRuneInString(text[:start])
		after, _ := utf8.DecodeRuneInString(text[end:])
		if token.SingleWord && (isWordCharacter(before) || isWordCharacter(after)) {
			continue
		}
		if token.LeftStrip {
			start = len(strings.TrimRightFunc(text[:start], unicode.IsSpace))
		}
		if token.RightStrip {
			end = len(text) - len(strings.TrimLeftFunc(text[end:], unicode.IsSpace))
		}
		if done < start {
			ids = encode(ids, text[done:start])
		}
		ids = append(ids, token.ID)
		done = end
	}
	return encode(ids, text[done:])
}

func isWordCharacter(r rune) bool { return unicode.In(r, unicode.L, unicode.M, unicode.Nd, unicode.Pc) }
