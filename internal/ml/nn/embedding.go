package nn

import (
	"github.com/edscore-go/edscore/internal/ml"
	"github.com/edscore-go/edscore/pretrain"
)

// axialColumns is the second side of the grid of positions: [32, 32] for the paper's window.
const axialColumns = 32

// InteractionEmbedding is the embedding of Kim et al., section 4.1, which the
// generator and the discriminator share.
type InteractionEmbedding struct {
	features []pretrain.Feature
	// tables has a row for each value and special id of a categorical feature. For a
	// continuous one it has the feature's vector, and one for "unknown".
	tables      []ml.Tensor
	row, column ml.Tensor
}

// NewInteractionEmbedding makes a table under p.feature.NAME for each feature, and the axial positions.
func NewInteractionEmbedding(p Path, features []pretrain.Feature, window, width int) InteractionEmbedding {
	init := Normal(0.1)
	e := InteractionEmbedding{
		features: features,
		row:      p.Weight("row", init, (window+axialColumns-1)/axialColumns, width/4),
		column:   p.Weight("column", init, axialColumns, width-width/4),
	}
	for _, f := range features {
		rows := 2
		if f.Kind == pretrain.Categorical {
			rows = f.Size + 3
		}
		e.tables = append(e.tables, p.Sub("feature").Weight(f.Name, init, rows, width))
	}
	return e
}

// Forward sums the embeddings of each row's position and features.
func (e InteractionEmbedding) Forward(pass *Pass, in Input) ml.Tensor {
	return pass.Scoped(func() ml.Tensor {
		rows := in.Seqs.Index("axial rows", func(_ int, place int64) int64 { return place / axialColumns })
		columns := in.Seqs.Index("axial columns", func(_ int, place int64) int64 { return place % axialColumns })
		x := pass.Cat(1, e.row.Rows(rows), e.column.Rows(columns))
		return e.addFeatures(pass, x, in)
	})
}

// WithoutPositions sums the embeddings of each row's features alone.
func (e InteractionEmbedding) WithoutPositions(pass *Pass, in Input) ml.Tensor {
	rows := in.Seqs.Rows()
	width := e.row.Size(1) + e.column.Size(1)
	return e.addFeatures(pass, pass.Floats(make([]float32, rows*width), rows, width), in)
}

func (e InteractionEmbedding) addFeatures(pass *Pass, x ml.Tensor, in Input) ml.Tensor {
	var values, vectors []ml.Tensor
	for i, feature := range in.Features {
		switch {
		case feature == nil:
		case e.features[i].Kind == pretrain.Categorical:
			x = x.Add(e.tables[i].Rows(feature))
		default:
			values = append(values, feature)
			vectors = append(vectors, e.tables[i])
		}
	}
	if len(values) > 0 {
		x = x.Add(pass.Cat(1, values...).MatMul(pass.Cat(0, vectors...)))
	}
	return x
}

// Logits is E·h of section 4.3: a logit for each of a categorical feature's own
// values, never for mask or cls, or the one logit of a continuous feature.
func (e InteractionEmbedding) Logits(feature int, h ml.Tensor) ml.Tensor {
	return h.Linear(e.tables[feature].Narrow(0, 0, max(1, e.features[feature].Size)), nil)
}
