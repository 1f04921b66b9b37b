package sciedbert

import (
	"github.com/edscore-go/edscore/internal/answers"
	"github.com/edscore-go/edscore/internal/data/store"
	"github.com/edscore-go/edscore/internal/ml/schedule"
	"github.com/edscore-go/edscore/internal/text/tokenizer"
	"github.com/edscore-go/edscore/pretrain"
)

// corpus is a stage's text, in windows. Its exported fields are stored beside the table.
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
	t := test.tokenizer
	stream := stage.stream()
	c = &corpus{unknown: t.Special().Unknown, Counts: make([]int, t.Size())}
	name := "text-" + schedule.Fingerprint(t.Files(), test.all, window, stage.KeepTestText)
	place := store.Place{Dir: stream.Dir, Version: stream.Version}
	c.table, err = store.Open(place, name, c, func(w *store.Writer) error {
		written := 0
		return stream.Read(func(text string) error {
			ids, found := test.remove(text)
			c.Overlap += found
			if found > 0 && stage.KeepTestText {
				ids = t.EncodeWords(text)
			}
			for _, pieces := range answers.CutEvenly(ids, window) {
				if err := c.write(w, written, pieces); err != nil {
					return err
				}
				written++
			}
			return nil
		})
	})
	c.Counts[c.unknown] = 0
	return c, err
}

// stream returns the stage's Stream, or else one that reads its Corpus into memory.
func (s Stage) stream() *Stream {
	if s.Stream != nil {
		return s.Stream
	}
	return &Stream{Read: func(add func(string) error) error {
		for _, text := range s.Corpus {
			if err := add(text); err != nil {
				return err
			}
		}
		return nil
	}}
}

// write adds the window with the given index to the table, and counts its word pieces.
func (c *corpus) write(w *store.Writer, index int, ids []int32) error {
	for _, id := range ids {
		c.Counts[id]++
		if err := w.Add(index, int64(id)); err != nil {
			return err
		}
	}
	return nil
}

// unknownShare returns the share of the word pieces that the vocabulary lacks.
func (c *corpus) unknownShare() float64 {
	known := 0
	for _, count := range c.Counts {
		known += count
	}
	return 1 - float64(known)/float64(c.table.Rows())
}

func (c *corpus) Len() int         { return c.table.Groups }
func (c *corpus) Length(i int) int { return c.table.Size(i) }
func (c *corpus) Key() string      { return c.table.Digest }

func (c *corpus) AppendTo(dst *pretrain.Batch, i, start, end int) {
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
		Modality:  pretrain.Text,
		MaxLength: window,
		Continues: t.Continues(),
		Features:  []pretrain.Feature{{Name: pretrain.Token, Kind: pretrain.Categorical, Size: t.Size()}},
		Special:   t.AllSpecial(),
	}
}
