package nn

import (
	"slices"

	"github.com/edscore-go/edscore/internal/lists"
	"github.com/edscore-go/edscore/internal/ml"
)

// Stream lets a causal Performer read one sequence a few rows at a time, at a cost that doesn't grow with the rows
// before. It is for prediction only. The zero value is at the start of a sequence.
type Stream struct {
	// Layers has the sums of each head of each layer.
	Layers [][]ml.FavorSums `json:"layers"`
}

// Clone returns a stream that shares nothing with this one.
func (s *Stream) Clone() (c Stream) {
	for _, heads := range s.Layers {
		c.Layers = append(c.Layers, lists.Map(heads, ml.FavorSums.Clone))
	}
	return c
}

// IsLike reports whether two streams have the same sizes.
func (s *Stream) IsLike(other Stream) bool {
	return slices.EqualFunc(s.Layers, other.Layers, func(a, b []ml.FavorSums) bool {
		return slices.EqualFunc(a, b, func(a, b ml.FavorSums) bool {
			return len(a.Values) == len(b.Values) && len(a.Totals) == len(b.Totals)
		})
	})
}

// Continue returns the packing of so many more rows, for one pass through the tower.
func (s *Stream) Continue(b ml.Backend, rows int) ml.Packing {
	return &continued{Packing: b.Pack([]int64{0, int64(rows)}), backend: b, stream: s}
}

type continued struct {
	ml.Packing
	backend ml.Backend
	stream  *Stream
	// layer counts the layers that have attended so far.
	layer int
}

func (c *continued) CausalFavorAttention(qkv ml.Tensor, heads int, features ml.Tensor) ml.Tensor {
	if c.layer == len(c.stream.Layers) {
		c.stream.Layers = append(c.stream.Layers, make([]ml.FavorSums, heads))
	}
	sums := c.stream.Layers[c.layer]
	c.layer++

	rows := qkv.Size(0)
	inner := qkv.Size(1) / 3
	width := inner / heads
	projection := features.Values()
	attended := make([]float32, rows*inner)
	out := attended
	for row := range slices.Chunk(qkv.Float().Values(), 3*inner) {
		for head := range sums {
			own := row[head*width:]
			sums[head].Attend(out[:width], own[:width], own[inner:][:width], own[2*inner:][:width], projection)
			out = out[width:]
		}
	}
	return c.backend.Floats(attended, rows, inner)
}

// Shifted returns a packing whose places count from first. They stop at last, where position embeddings end.
func Shifted(seqs ml.Packing, first, last int) ml.Packing {
	return shifted{Packing: seqs, first: int64(first), last: int64(last)}
}

type shifted struct {
	ml.Packing
	first, last int64
}

func (s shifted) Index(name string, f func(seq int, place int64) int64) ml.Tensor {
	return s.Packing.Index("shifted "+name, func(seq int, place int64) int64 {
		return f(seq, min(s.first+place, s.last))
	})
}
