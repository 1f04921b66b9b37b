package sciedbert

import (
	"fmt"
	"slices"
	"strings"

	"github.com/edscore-go/edscore/internal/text/tokenizer"
)

// openingLength is the number of word pieces from which a test answer is too distinctive to
// occur by chance. Such an answer is looked for anywhere in a text, a shorter one as a whole line.
const openingLength = 12

// testText finds test answers in a corpus, by their word pieces.
type testText struct {
	tokenizer *tokenizer.Tokenizer
	all       [][]int32
	// short has the answers of fewer than openingLength pieces, printed.
	short map[string]bool
	// long has the others, by their openings.
	long map[[openingLength]int32][][]int32
}

func newTestText(t *tokenizer.Tokenizer, test []Scored) testText {
	f := testText{tokenizer: t, short: map[string]bool{}, long: map[[openingLength]int32][][]int32{}}
	for _, a := range test {
		ids := t.EncodeWords(a.Text)
		f.all = append(f.all, ids)
		if len(ids) > 0 && len(ids) < openingLength {
			f.short[fmt.Sprint(ids)] = true
		}
		f.addLong(ids)
		// Quotes round an answer change the pieces of its first and last word, unless the pieces are WordPiece's.
		if words := strings.Fields(a.Text); len(words) > 2 && !t.IsWordPiece() {
			inner := strings.Join(words[1:len(words)-1], " ")
			f.addLong(t.EncodeWords(inner))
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

// longestAt returns the length of the longest long answer that some word pieces begin with, or 0 if there is none.
func (f testText) longestAt(ids []int32) (longest int) {
	if len(ids) < openingLength {
		return 0
	}
	for _, answer := range f.long[[openingLength]int32(ids)] {
		if len(answer) <= len(ids) && slices.Equal(answer, ids[:len(answer)]) {
			longest = max(longest, len(answer))
		}
	}
	return longest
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
	for len(ids) > 0 {
		if length := f.longestAt(ids); length > 0 {
			found++
			ids = ids[length:]
		} else {
			kept = append(kept, ids[0])
			ids = ids[1:]
		}
	}
	return kept, found
}
