package nn

import (
	"math"

	"github.com/edscore-go/edscore/internal/ml"
)

// Relative describes the relative positions of DeBERTa-v3 (He et al.).
type Relative struct {
	// Distances up to half of Buckets have a bucket each.
	// Longer ones share buckets on a log scale, which ends at Reach.
	Buckets int `json:"buckets"`
	Reach   int `json:"reach"`
}

// row returns the embedding's row for a query that comes so far after its key.
func (r Relative) row(distance int) int {
	half := r.Buckets / 2
	size := max(distance, -distance)
	if size > half {
		// The logarithms are in single precision, as transformers' are, so that the buckets have the same ends.
		logRatio := func(x int) float32 { return float32(math.Log(float64(float32(x) / float32(half)))) }
		share := logRatio(size) / logRatio(r.Reach-1)
		size = half + int(math.Ceil(float64(share*float32(half-1))))
	}
	if distance < 0 {
		size = -size
	}
	return min(max(r.Buckets+size, 0), 2*r.Buckets-1)
}

// distances is the embedding of distances that all layers share.
type distances struct {
	Relative
	table   ml.Tensor
	norm    ml.LayerNorm
	dropout float64
}

func newDistances(p Path, s TransformerSpec) *distances {
	return &distances{
		Relative: *s.Relative,
		table:    p.Weight("rel_embeddings.weight", Normal(0.02), 2*s.Relative.Buckets, s.Hidden),
		norm:     NewLayerNorm(p.Sub("LayerNorm"), s.Hidden, s.Epsilon),
		dropout:  s.Dropout,
	}
}

// project puts the distances that occur through a layer's own projection.
// It returns them as [ml.Packing]'s RelativeAttention takes them.
func (d *distances) project(pass *Pass, qkv ml.Linear, longest int) (keys, queries ml.Tensor) {
	first, last := d.row(1-longest), d.row(longest-1)
	var used, ofKeys, ofQueries []int64
	for row := first; row <= last; row++ {
		used = append(used, int64(row))
	}
	for distance := 1 - longest; distance < longest; distance++ {
		ofKeys = append(ofKeys, int64(d.row(-distance)-first))
		ofQueries = append(ofQueries, int64(d.row(distance)-first))
	}
	embedded := d.table.Rows(pass.Ints(used)).LayerNorm(d.norm)
	projected := qkv.Forward(pass.Dropout(embedded, d.dropout))
	inner := projected.Size(1) / 3
	keys = projected.Narrow(1, inner, inner).Rows(pass.Ints(ofKeys))
	queries = projected.Narrow(1, 0, inner).Rows(pass.Ints(ofQueries))
	return keys, queries
}
