package answers

import (
	"crypto/sha256"
	"encoding/binary"
	"strings"

	"golang.org/x/text/unicode/norm"
	"gonum.org/v1/gonum/floats"

	"github.com/edscore-go/edscore/internal/method"
)

// Marks has the scores that people gave to an item's training answers, by the answers' [Item.MarkKey].
type Marks map[uint64]Mark

// Mark is a score that was given to the same words every time.
type Mark struct {
	Score string `json:"score"`
	// Count is the number of answers that had those words.
	Count int `json:"count"`
}

// MarkKey is a hash of an answer's words, with its question and references. It is too long for two answers to share by
// chance. It keeps their case, which can be all that tells Bb from BB.
func (it *Item) MarkKey(a Answer) uint64 {
	words := func(text string) string { return strings.Join(strings.Fields(norm.NFC.String(text)), " ") }
	text := strings.TrimSuffix(words(it.Wording(a.Text)), ".")
	sum := sha256.Sum256([]byte(text + referenceSeparator + words(it.ContextOf(a))))
	return binary.BigEndian.Uint64(sum[:])
}

// overrule returns the choice of a mark in place of the model's. The model's probabilities count as one more marking.
func (mark Mark) overrule(s method.Scale, c method.Choice) method.Choice {
	c.Level = s.Level(mark.Score)
	c.Value = s.Value(c.Level)
	if s.Resolution > 0 {
		c.Value, _ = method.ParseScore(mark.Score)
	}
	c.P[c.Level] += float64(mark.Count)
	floats.Scale(1/float64(mark.Count+1), c.P)
	return c
}
