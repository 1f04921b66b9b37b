package sciedbert

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/edscore-go/edscore/internal/data/store"
	"github.com/edscore-go/edscore/internal/ml/schedule"
	"github.com/edscore-go/edscore/internal/text/tokenizer"
	"github.com/edscore-go/edscore/pretrain"
)

// openingLength is the number of word pieces from which a test answer is too distinctive to
// occur by chance. Such an answer is looked for anywhere in a text, a shorter one as a whole line.
const openingLength = 12

// testText finds test answers in a corpus.
type testText struct {
	tokenizer *tokenizer.Tokenizer
	all       [][]int32
	short     map[string]bool
	long      map[[openingLength]int32][][]int32
}

func newTestText(t *tokenizer.Tokenizer, test []Scored) testText {
	f := testText{t, nil, map[string]bool{}, map[[openingLength]int32][][]int32{}}
	for _, a := range test {
		ids := t.EncodeWords(a.Text)
		f.all = append(f.all, ids)
		if len(ids) > 0 && len(ids) < openingLength {
			f.short[fmt.Sprint(ids)] = true
		}
		f.addLong(ids)
		// Quotes round an answer change the pieces of its first and last word, unless the pieces are WordPiece's.
		if words := strings.Fields(a.Text); len(words) > 2 && !t.IsWordPiece() {
			f.addLong(t.EncodeWords(strings.Join(words[1:len(words)-1], " ")))
		}
	}
	return f
}

func (f testText) addLong(ids []int32) {
	if len(ids) >= openingLength {
		opening := [openingLength]int32(ids)
		f.long[opening] = append(f.long[opening], ids)
	}
}

func (f testText) isShort(ids []int32) bool {
	return len(ids) < openingLength && f.short[fmt.Sprint(ids)]
}

// remove returns a text's word pieces without the test answers in it, and the number of those.
func (f testText) remove(text string) (kept []int32, found int) {
	var ids []int32
	for line := range strings.Lines(text) {
		if pieces := f.tokenizer.EncodeWords(line); f.isShort(pieces) {
			found++
		} else {
			ids = append(ids, pieces...)
		}
	}
	if f.isShort(ids) {
		return nil, found + 1
	}
	for len(ids) >= openingLength {
		longest := 0
		for _, answer := range f.long[[openingLength]int32(ids)] {
			if len(answer) <= len(ids) && slices.Equal(answer, ids[:len(answer)]) {
				longest = max(longest, len(answer))
			}
		}
		if longest > 0 {
			found++
		} else {
			kept = append(kept, ids[0])
		}
		ids = ids[max(1, longest):]
	}
	return append(kept, ids...), found
}

// corpus is a stage's text, in windows.
type corpus struct {
	table   *store.Table
	unknown int32
	// Overlap counts the test answers that were found in it.
	Overlap int
	// Counts has the frequency of each word piece.
	Counts []int
}

// newCorpus cuts each text into windows of equal length, or finds that done in the stream's folder.
func newCorpus(stage Stage, test testText, window int) (c *corpus, err error) {
	t, stream := test.tokenizer, cmp.Or(stage.Stream, &Stream{Read: func(add func(string) error) error {
		for _, text := range stage.Corpus {
			if err := add(text); err != nil {
				return err
			}
		}
		return nil
	}})
	c = &corpus{unknown: t.Special().Unknown, Counts: make([]int, t.Size())}
	name := "text-" + schedule.Fingerprint(t.Files(), test.all, window, stage.KeepTestText)
	c.table, err = store.Open(store.Place{Dir: stream.Dir, Version: stream.Version}, name, c, func(w *store.Writer) error {
		done := 0
		return stream.Read(func(text string) error {
			ids, found := test.remove(text)
			if c.Overlap += found; found > 0 && stage.KeepTestText {
				ids = t.EncodeWords(text)
			}
			windows := (len(ids) + window - 1) / window
			for i := range windows {
				for _, id := range ids[i*len(ids)/windows : (i+1)*len(ids)/windows] {
					c.Counts[id]++
					if err := w.Add(done+i, int64(id)); err != nil {
						return err
					}
				}
			}
			done += windows
			return nil
		})
	})
	c.Counts[c.unknown] = 0
	return c, err
}

func (c *corpus) Len() int         { return c.table.Groups }
func (c *corpus) Length(i int) int { return c.table.Size(i) }
func (c *corpus) Key() string      { return c.table.Digest }

func (c *corpus) AppendTo(dst *pretrain.Sequences, i, start, end int) {
	tokens := pretrain.Column{IDs: make([]int32, end-start), States: make([]pretrain.State, end-start)}
	for at, id := range c.table.Read(nil, i, 0, start, end) {
		if int32(id) == c.unknown {
			tokens.States[at] = pretrain.Unknown
		} else {
			tokens.IDs[at] = int32(id)
		}
	}
	dst.Append(pretrain.Sequences{Columns: []pretrain.Column{tokens}}, 0, end-start)
}

func textSchema(t *tokenizer.Tokenizer, window int) pretrain.Schema {
	return pretrain.Schema{
		Modality: pretrain.Text, MaxLength: window, Continues: t.Continues(),
		Features: []pretrain.Feature{{Name: pretrain.Token, Kind: pretrain.Categorical, Size: t.Size()}},
		Special:  t.AllSpecial(),
	}
}
