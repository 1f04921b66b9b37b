package nn

import (
	"slices"

	"github.com/edscore-go/edscore/internal/ml"
	"github.com/edscore-go/edscore/pretrain"
)

// Input is a batch on the device.
type Input struct {
	Seqs ml.Packing
	// Features follows the schema; one that the model doesn't see is nil. A
	// categorical feature is a vector of ids. A continuous one has two columns: the
	// value (-1 if masked, and 0 at cls, as in the paper), and 1 where it is unknown.
	Features []ml.Tensor
	// When is nil unless the model reads times. It has the columns that [Clock] embeds.
	When ml.Tensor
}

// Specials holds the ids that stand for something other than a feature's values.
type Specials struct{ Unknown, Masked, Cls, Sep int64 }

// Framing says how sequences become a model's input.
type Framing struct {
	Schema pretrain.Schema
	// Inputs names the features that the model sees.
	Inputs []string
	// Text is set for a BERT, whose sequences also end in [SEP]. A log's special ids follow each feature's own.
	Text *Specials
	// Timed is set if the model reads the sequences' stamps, in shares of the schema's Span.
	Timed bool
}

// Extra returns the number of rows that framing adds to each sequence.
func (f Framing) Extra() int {
	if f.Text != nil {
		return 2
	}
	return 1
}

// Row returns where a packed position of the given sequence lands in the input.
func (f Framing) Row(sequence, position int) int64 { return int64(position + sequence*f.Extra() + 1) }

// Frame puts cls before each sequence and copies the inputs to the device. It
// reads no value that isn't present.
func (f Framing) Frame(b ml.Backend, s pretrain.Sequences) Input {
	offsets := make([]int64, s.Len()+1)
	for i, offset := range s.Offsets {
		offsets[i] = int64(int(offset) + i*f.Extra())
	}
	in := Input{Seqs: b.Pack(offsets), Features: make([]ml.Tensor, len(f.Schema.Features))}
	for i, feature := range f.Schema.Features {
		switch {
		case !slices.Contains(f.Inputs, feature.Name):
		case feature.Kind == pretrain.Continuous:
			in.Features[i] = b.Floats(f.values(s, s.Columns[i], in.Seqs.Rows()), in.Seqs.Rows(), 2)
		default:
			in.Features[i] = b.Ints(f.ids(s, s.Columns[i], int64(feature.Size)))
		}
	}
	if f.Timed {
		in.When = b.Floats(f.when(s, in.Seqs.Rows()), in.Seqs.Rows(), whenColumns)
	}
	return in
}

func (f Framing) ids(s pretrain.Sequences, c pretrain.Column, size int64) []int64 {
	special := Specials{Unknown: size, Masked: size + 1, Cls: size + 2}
	if f.Text != nil {
		special = *f.Text
	}
	ids := make([]int64, 0, s.Positions()+s.Len()*f.Extra())
	for i := range s.Len() {
		ids = append(ids, special.Cls)
		for at := s.Offsets[i]; at < s.Offsets[i+1]; at++ {
			switch c.States[at] {
			case pretrain.Present:
				ids = append(ids, int64(c.IDs[at]))
			case pretrain.Masked:
				ids = append(ids, special.Masked)
			default:
				ids = append(ids, special.Unknown)
			}
		}
		if f.Text != nil {
			ids = append(ids, special.Sep)
		}
	}
	return ids
}

func (f Framing) values(s pretrain.Sequences, c pretrain.Column, rows int) []float32 {
	values := make([]float32, 2*rows)
	for i := range s.Len() {
		for at := s.Offsets[i]; at < s.Offsets[i+1]; at++ {
			row := values[2*f.Row(i, int(at)):]
			switch c.States[at] {
			case pretrain.Present:
				row[0] = c.Values[at]
			case pretrain.Masked:
				row[0] = -1
			default:
				row[1] = 1
			}
		}
	}
	return values
}
