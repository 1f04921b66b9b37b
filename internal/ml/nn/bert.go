package nn

import (
	"math"
	"math/rand/v2"

	"github.com/edscore-go/edscore/internal/ml"
)

// BERT is the encoder of Devlin et al.
type BERT struct {
	BERTEmbedding
	Encoder Transformer
}

// BERTEmbedding sums a word piece's, a position's and a segment's embedding.
// With relative attention it has only the word piece's.
type BERTEmbedding struct {
	words, positions, segments ml.Tensor
	norm                       ml.LayerNorm
	dropout                    float64
}

// NewBERT makes p.embeddings and p.encoder. wordRate multiplies the learning rate
// of the word embeddings, and zero keeps them as they are.
func NewBERT(p Path, c BERTConfig, wordRate float64) BERT {
	e := p.Sub("embeddings")
	init := Normal(0.02)
	embedding := BERTEmbedding{dropout: c.Dropout}
	embedding.words = e.ScaleRate(wordRate).Weight("word_embeddings.weight", init, c.Vocabulary, c.Hidden)
	if c.Relative == nil {
		embedding.positions = e.Weight("position_embeddings.weight", init, c.Positions, c.Hidden)
		embedding.segments = e.Weight("token_type_embeddings.weight", init, c.Segments, c.Hidden)
	}
	embedding.norm = NewLayerNorm(e.Sub("LayerNorm"), c.Hidden, c.Epsilon)
	return BERT{BERTEmbedding: embedding, Encoder: NewTransformer(p.Sub("encoder"), c.transformer())}
}

// Embed returns the input of the first layer. If segments is nil, every row is in the first.
func (e BERTEmbedding) Embed(pass *Pass, ids, segments ml.Tensor, seqs ml.Packing) ml.Tensor {
	return pass.Scoped(func() ml.Tensor {
		if e.positions == nil {
			return pass.Dropout(e.words.Rows(ids).LayerNorm(e.norm), e.dropout)
		}
		segment := e.segments.Narrow(0, 0, 1)
		if segments != nil {
			segment = e.segments.Rows(segments)
		}
		position := e.positions.Rows(seqs.Index("places", func(_ int, place int64) int64 { return place }))
		sum := e.words.Rows(ids).Add(segment).Add(position)
		return pass.Dropout(sum.LayerNorm(e.norm), e.dropout)
	})
}

// Forward returns the last layer's states: those at rows, or all if rows is nil.
func (b BERT) Forward(pass *Pass, ids, segments ml.Tensor, seqs ml.Packing, rows ml.Tensor) ml.Tensor {
	return b.Encoder.Forward(pass, b.Embed(pass, ids, segments, seqs), seqs, rows)
}

// TwoDepths returns the states after two thirds of the layers, and after all of them.
func (b BERT) TwoDepths(pass *Pass, ids ml.Tensor, seqs ml.Packing) (middle, last ml.Tensor) {
	lower, upper := b.Encoder.split(2 * len(b.Encoder.layers) / 3)
	middle = lower.Forward(pass, b.Embed(pass, ids, nil, seqs), seqs, nil)
	return middle, upper.Forward(pass, middle, seqs, nil)
}

// MLMHead predicts word pieces through the word embeddings.
type MLMHead struct {
	dense       ml.Linear
	norm        ml.LayerNorm
	words, bias ml.Tensor
}

// NewMLMHead makes a head, with the names below BERT's cls.predictions, for states of the
// given width. A fresh one starts as a guess by frequency: its bias is the logarithm of
// counts, smoothed, and its transform is the identity.
func NewMLMHead(p Path, e BERTEmbedding, c BERTConfig, width int, counts []int) MLMHead {
	transform := Normal(1 / math.Sqrt(float64(width)))
	if width == c.Hidden {
		transform = func(_ *rand.Rand, values []float32) {
			for i := range width {
				values[i*width+i] = 1
			}
		}
	}
	frequency := func(_ *rand.Rand, values []float32) {
		for id := range values {
			count := 0.05
			if id < len(counts) {
				count += float64(counts[id])
			}
			values[id] = float32(math.Log(count))
		}
	}
	return MLMHead{
		dense: NewLinearFrom(p.Sub("transform.dense"), width, c.Hidden, transform),
		norm:  NewLayerNorm(p.Sub("transform.LayerNorm"), c.Hidden, c.Epsilon),
		words: e.words,
		bias:  p.Weight("bias", frequency, c.Vocabulary),
	}
}

// Forward returns a logit for each entry of the vocabulary.
func (h MLMHead) Forward(states ml.Tensor) ml.Tensor {
	return h.dense.ForwardGELU(states).LayerNorm(h.norm).Linear(h.words, h.bias)
}

// BERTGenerator is ELECTRA's generator: a small encoder on another's embeddings.
type BERTGenerator struct {
	// Width is that of its states.
	Width     int
	embedding BERTEmbedding
	enter     ml.Linear
	encoder   Transformer
}

// NewBERTGenerator makes one with a third of the heads, width and layers of c.
func NewBERTGenerator(p Path, e BERTEmbedding, c BERTConfig) BERTGenerator {
	s := c.transformer()
	s.Layers = max(1, s.Layers/3)
	s.Heads = max(1, s.Heads/3)
	s.Hidden = s.Heads * s.HeadWidth
	s.FeedForward = 4 * s.Hidden
	return BERTGenerator{
		Width:     s.Hidden,
		embedding: e,
		enter:     NewLinear(p.Sub("enter"), c.Hidden, s.Hidden),
		encoder:   NewTransformer(p.Sub("encoder"), s),
	}
}

// Forward returns the last layer's states at rows.
func (g BERTGenerator) Forward(pass *Pass, ids ml.Tensor, seqs ml.Packing, rows ml.Tensor) ml.Tensor {
	return g.encoder.Forward(pass, g.enter.Forward(g.embedding.Embed(pass, ids, nil, seqs)), seqs, rows)
}
