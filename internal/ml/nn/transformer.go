package nn

import "github.com/edscore-go/edscore/internal/ml/torch"

// TransformerSpec gives the sizes of a stack of Transformer layers.
type TransformerSpec struct {
	Layers, Hidden, Heads, HeadWidth, FeedForward int
	Dropout, AttentionDropout, Epsilon            float64
	Causal                                        bool
}

// Transformer is the encoder of Vaswani et al., as BERT has it. Its weights have
// BERT's names, but for one attention.self.qkv in place of query, key and value.
type Transformer struct {
	spec   TransformerSpec
	layers []transformerLayer
	// precision is that of the weights.
	precision Precision
}

type transformerLayer struct {
	qkv, attentionOut, up, down Linear
	attentionNorm, outputNorm   torch.LayerNorm
}

// NewTransformer makes the layers under p.layer.N.
func NewTransformer(p Path, s TransformerSpec) Transformer {
	t, inner := Transformer{spec: s, precision: p.params.Precision}, s.Heads*s.HeadWidth
	for i := range s.Layers {
		p := p.Sub("layer", i)
		t.layers = append(t.layers, transformerLayer{
			qkv:           newRoundable(p.Sub("attention.self.qkv"), s.Hidden, 3*inner),
			attentionOut:  newRoundable(p.Sub("attention.output.dense"), inner, s.Hidden),
			attentionNorm: NewLayerNorm(p.Sub("attention.output.LayerNorm"), s.Hidden, s.Epsilon),
			up:            newRoundable(p.Sub("intermediate.dense"), s.Hidden, s.FeedForward),
			down:          newRoundable(p.Sub("output.dense"), s.FeedForward, s.Hidden),
			outputNorm:    NewLayerNorm(p.Sub("output.LayerNorm"), s.Hidden, s.Epsilon),
		})
	}
	return t
}

// Forward encodes x. If rows is defined it returns only those, and the last layer
// spends nothing on the others once they have been attended to.
func (t Transformer) Forward(pass *Pass, x torch.Tensor, seqs torch.Packing, rows torch.Tensor) torch.Tensor {
	if t.precision != BF16 {
		return t.encode(pass, x, seqs, rows)
	}
	torch.WithBFloat16(true, func() { x = t.encode(pass, x, seqs, rows) })
	return x.Float()
}

func (t Transformer) encode(pass *Pass, x torch.Tensor, seqs torch.Packing, rows torch.Tensor) torch.Tensor {
	s := t.spec
	return torch.Chain([]torch.Tensor{x}, len(t.layers), func(i int, state []torch.Tensor) []torch.Tensor {
		l, x := t.layers[i], state[0]
		attention := torch.SoftmaxAttention{Seqs: seqs, Heads: s.Heads, Causal: s.Causal, Dropout: pass.NextDropout(s.AttentionDropout)}
		attended := attention.Apply(l.qkv.Forward(x))
		if i == len(t.layers)-1 && rows.Defined() {
			x, attended = x.Rows(rows), attended.Rows(rows)
		}
		x = l.attentionNorm.Residual(x, l.attentionOut.Forward(attended), pass.NextDropout(s.Dropout))
		fed := l.down.Forward(l.up.Forward(x).GELU())
		return []torch.Tensor{l.outputNorm.Residual(x, fed, pass.NextDropout(s.Dropout))}
	})[0]
}
