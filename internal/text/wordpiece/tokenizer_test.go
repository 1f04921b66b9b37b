package wordpiece

import (
	"bytes"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/fstest"
)

const (
	specials = "[PAD]\n\n[UNK]\n[CLS]\n[SEP]\n[MASK]\n"
	uncased  = specials + "heat\n##ing\n##s\ncafe\ncafé\ni\nsep\n[\n]\n.\n+\n水\n##水\na\n##a\n#\n"
	cased    = uncased + "Heat\n"
)

func encode(t *Tokenizer, text string) []int32 { return t.AppendNormalized(nil, t.Normalize(text)) }

// tokenize returns the pieces of a text, with spaces between them.
func tokenize(t *Tokenizer, text string) string {
	var pieces []string
	for _, id := range encode(t, text) {
		pieces = append(pieces, t.tokens[id])
	}
	return strings.Join(pieces, " ")
}

func mustNew(t testing.TB, vocab string, opts Options) *Tokenizer {
	t.Helper()
	tokenizer, err := New([]byte(vocab), opts)
	if err != nil {
		t.Fatal(err)
	}
	return tokenizer
}

func folder(vocab, config string) fstest.MapFS {
	fsys := fstest.MapFS{vocabFile: {Data: []byte(vocab)}}
	if config != "" {
		fsys[configFile] = &fstest.MapFile{Data: []byte(config)}
	}
	return fsys
}

func TestEncode(t *testing.T) {
	lower := Options{Lowercase: true}
	for _, c := range []struct {
		opts       Options
		text, want string
	}{
		{lower, " \t\n", ""},
		{lower, "HEATINGS.heat+", "heat ##ing ##s . heat +"},
		{lower, "heated heat", "[UNK] heat"},
		{lower, "Café cafe\u0301 İ", "cafe cafe i"},
		{lower, "he\x00a\u200bt\xff\u00a0a", "heat a"},
		{lower, "[SEP] ##s", "[ sep ] # # [UNK]"},
		{lower, "a水水", "a 水 水"},
		{lower, strings.Repeat("a", 100), "a" + strings.Repeat(" ##a", 99)},
		{lower, strings.Repeat("a", 101), "[UNK]"},
		{Options{}, "Heat café HEAT", "Heat café [UNK]"},
		{Options{Lowercase: true, StripAccents: new(false)}, "CAFÉ İ", "café [UNK]"},
		{Options{StripAccents: new(true)}, "café Héat", "cafe Heat"},
		{Options{JoinChinese: true}, "水水", "水 ##水"},
	} {
		tokenizer := mustNew(t, cased, c.opts)
		if got := tokenize(tokenizer, c.text); got != c.want {
			t.Errorf("%q gave %q, want %q", c.text, got, c.want)
		}
		files := tokenizer.Files()
		saved, err := Open(folder(string(files[vocabFile]), string(files[configFile])), nil)
		if err != nil {
			t.Fatal(err)
		}
		if got := tokenize(saved, c.text); got != c.want {
			t.Errorf("after saving, %q gave %q, want %q", c.text, got, c.want)
		}
	}
}

func TestVocabulary(t *testing.T) {
	for _, newline := range []string{"\n", "\r\n"} {
		tokenizer := mustNew(t, strings.ReplaceAll(specials+"a\n##a\n#", "\n", newline), Options{})
		if got := tokenizer.Special(); got != (Special{0, 2, 3, 4, 5}) || len(tokenizer.tokens) != 9 {
			t.Errorf("special ids %v among %d", got, len(tokenizer.tokens))
		}
		if got := tokenizer.Continues()[6:]; !slices.Equal(got, []bool{false, true, false}) {
			t.Errorf("Continues ends with %v", got)
		}
	}
}

func TestCasing(t *testing.T) {
	for i, c := range []struct {
		fsys      fs.FS
		caller    *bool
		lowercase bool
		source    string
	}{
		{folder(uncased, `{"do_lower_case": true}`), new(false), false, fromCaller},
		{folder(cased, `{"do_lower_case": true}`), nil, true, configFile},
		{folder(uncased, `{"do_lower_case": false}`), nil, false, configFile},
		{folder(cased, `{"model_max_length": 512}`), nil, false, fromVocab},
		{folder(uncased, ""), nil, true, fromVocab},
	} {
		tokenizer, err := Open(c.fsys, c.caller)
		if err != nil {
			t.Fatal(err)
		}
		if lowercase, source := tokenizer.Casing(); lowercase != c.lowercase || source != c.source {
			t.Errorf("case %d: lowercase is %t, from %s", i, lowercase, source)
		}
	}
}

func TestOpenNamesTheFault(t *testing.T) {
	for want, fsys := range map[string]fs.FS{
		vocabFile:       fstest.MapFS{},
		configFile:      folder(cased, "{"),
		"[SEP], [MASK]": folder("[PAD]\n[UNK]\n[CLS]\n", ""),
		"UTF-8":         folder(specials+"\xff", ""),
	} {
		if _, err := Open(fsys, nil); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an error with %q", err, want)
		}
	}
}

func TestConcurrentUse(t *testing.T) {
	tokenizer := mustNew(t, uncased, Options{Lowercase: true})
	var group sync.WaitGroup
	for range 8 {
		group.Go(func() {
			for range 200 {
				if got := tokenize(tokenizer, "Heating CAFÉS"); got != "heat ##ing cafe ##s" {
					t.Errorf("got %q", got)
				}
			}
		})
	}
	group.Wait()
}

func TestMatchesHuggingFace(t *testing.T) {
	const shared = "../../../../shared/"
	data, err := os.ReadFile(shared + "cases/wordpiece.jsonl")
	if errors.Is(err, fs.ErrNotExist) {
		t.Skip("the cases are not in ../shared")
	}
	if err != nil || len(data) == 0 {
		t.Fatalf("no cases: %v", err)
	}
	tokenizers := map[string]*Tokenizer{}
	for line := range bytes.Lines(data) {
		var c struct {
			Vocab, Text string
			IDs         []int32
		}
		if err := json.Unmarshal(line, &c); err != nil {
			t.Fatal(err)
		}
		if tokenizers[c.Vocab] == nil {
			if tokenizers[c.Vocab], err = Open(os.DirFS(shared+"data/vocab/"+c.Vocab), nil); err != nil {
				t.Fatal(err)
			}
		}
		tokenizer := tokenizers[c.Vocab]
		special := tokenizer.Special()
		got := slices.Concat([]int32{special.CLS}, encode(tokenizer, c.Text), []int32{special.SEP})
		if !slices.Equal(got, c.IDs) {
			t.Errorf("%s, %q: got %v, want %v", c.Vocab, c.Text, got, c.IDs)
		}
	}
	for name, tokenizer := range tokenizers {
		if lowercase, _ := tokenizer.Casing(); looksUncased(tokenizer.tokens) != lowercase {
			t.Errorf("%s: the vocabulary suggests the wrong casing", name)
		}
	}
}

func FuzzEncode(f *testing.F) {
	tokenizer := mustNew(f, uncased, Options{Lowercase: true})
	f.Add("İ heating\xff [MASK] 水")
	f.Fuzz(func(t *testing.T, text string) {
		for _, id := range encode(tokenizer, text) {
			isSpecial := id != tokenizer.Special().Unknown && id <= tokenizer.Special().Mask
			if isSpecial || int(id) >= len(tokenizer.tokens) {
				t.Fatalf("%q gave id %d", text, id)
			}
		}
	})
}
