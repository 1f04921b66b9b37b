package sciedbert

import (
	"fmt"
	"slices"
	"strings"

	"github.com/edscore-go/edscore/internal/wordpiece"
	"github.com/edscore-go/edscore/pretrain"
)

// openingLength is the number of word pieces from which a test answer is too distinctive to
// occur by chance. Such an answer is looked for anywhere in a text, a shorter one as a whole line.
const openingLength = 12

// testText finds test answers in a corpus.
type testText struct {
	tokenizer *wordpiece.Tokenizer
	short     map[string]bool
	long      map[[openingLength]int32][][]int32
}

func newTestText(t *wordpiece.Tokenizer, test []Scored) testText {
	f := testText{t, map[string]bool{}, map[[openingLength]int32][][]int32{}}
	for _, a := range test {
		switch ids := t.Encode(a.Text); {
		case len(ids) >= openingLength:
			opening := [openingLength]int32(ids)
			f.long[opening] = append(f.long[opening], ids)
		case len(ids) > 0:
			f.short[fmt.Sprint(ids)] = true
		}
	}
	return f
}

func (f testText) isShort(ids []int32) bool {
	return len(ids) < openingLength && f.short[fmt.Sprint(ids)]
}

// remove returns a text's word pieces without the test answers in it, and the number of those.
func (f testText) remove(text string) (kept []int32, found int) {
	var ids []int32
	for line := range strings.Lines(text) {
		if pieces := f.tokenizer.Encode(line); f.isShort(pieces) {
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
	pretrain.Sequences
	// overlap counts the test answers that were found in it.
	overlap int
	// counts has the frequency of each word piece.
	counts []int
}

// newCorpus cuts each text into windows of equal length.
func newCorpus(stage Stage, test testText, window int) corpus {
	t := test.tokenizer
	c, tokens := corpus{counts: make([]int, t.Size())}, pretrain.Column{}
	c.Offsets = []int32{0}
	for _, text := range stage.Corpus {
		ids, found := test.remove(text)
		if c.overlap += found; found > 0 && stage.KeepTestText {
			ids = t.Encode(text)
		}
		for i, windows := 1, (len(ids)+window-1)/window; i <= windows; i++ {
			c.Offsets = append(c.Offsets, int32(len(tokens.IDs)+i*len(ids)/windows))
		}
		for _, id := range ids {
			state := pretrain.Present
			if id == t.Special().Unknown {
				id, state = 0, pretrain.Unknown
			} else {
				c.counts[id]++
			}
			tokens.IDs, tokens.States = append(tokens.IDs, id), append(tokens.States, state)
		}
	}
	c.Columns = []pretrain.Column{tokens}
	return c
}

func textSchema(t *wordpiece.Tokenizer, window int) pretrain.Schema {
	s := t.Special()
	return pretrain.Schema{
		Modality: pretrain.Text, MaxLength: window, Continues: t.Continues(),
		Features: []pretrain.Feature{{Name: pretrain.Token, Kind: pretrain.Categorical, Size: t.Size()}},
		Special:  slices.Sorted(slices.Values([]int32{s.Pad, s.Unknown, s.CLS, s.SEP, s.Mask})),
	}
}
