package nn

import "github.com/edscore-go/edscore/internal/ml"

// TransformerSpec gives the sizes of a stack of Transformer layers.
type TransformerSpec struct {
	Layers, Hidden, Heads, HeadWidth, FeedForward int
	Dropout, AttentionDropout, Epsilon            float64
	Causal                                        bool
	// Relative is set for DeBERTa.
	Relative *Relative
}

// Transformer is the encoder of Vaswani et al., as BERT has it. Its weights have
// BERT's names, but for one attention.self.qkv in place of query, key and value.
type Transformer struct {
	spec   TransformerSpec
	layers []transformerLayer
	// distances is set with relative attention.
	distances *distances
}

type transformerLayer struct {
	qkv, attentionOut, up, down ml.Linear
	attentionNorm, outputNorm   ml.LayerNorm
}

// NewTransformer makes the layers under p.layer.N.
func NewTransformer(p Path, s TransformerSpec) Transformer {
	t := Transformer{spec: s}
	inner := s.Heads * s.HeadWidth
	if s.Relative != nil {
		t.distances = newDistances(p, s)
	}
	for i := range s.Layers {
		p := p.Sub("layer", i)
		t.layers = append(t.layers, transformerLayer{
			qkv:           NewLinear(p.Sub("attention.self.qkv"), s.Hidden, 3*inner),
			attentionOut:  NewLinear(p.Sub("attention.output.dense"), inner, s.Hidden),
			attentionNorm: NewLayerNorm(p.Sub("attention.output.LayerNorm"), s.Hidden, s.Epsilon),
			up:            NewLinear(p.Sub("intermediate.dense"), s.Hidden, s.FeedForward),
			down:          NewLinear(p.Sub("output.dense"), s.FeedForward, s.Hidden),
			outputNorm:    NewLayerNorm(p.Sub("output.LayerNorm"), s.Hidden, s.Epsilon),
		})
	}
	return t
}

// Forward encodes x. If rows is not nil it returns only those, and the last layer
// spends nothing on the others once they have been attended to.
func (t Transformer) Forward(pass *Pass, x ml.Tensor, seqs ml.Packing, rows ml.Tensor) ml.Tensor {
	s := t.spec
	return pass.Chain([]ml.Tensor{x}, len(t.layers), func(i int, state []ml.Tensor) []ml.Tensor {
		l := t.layers[i]
		x := pass.Scoped(func() ml.Tensor {
			x := state[0]
			attended := t.attend(pass, l.qkv, x, seqs)
			if i == len(t.layers)-1 && rows != nil {
				x, attended = x.Rows(rows), attended.Rows(rows)
			}
			return x.AddNorm(l.attentionOut.Forward(attended), pass.NextDropout(s.Dropout), l.attentionNorm)
		})
		fed := l.down.Forward(l.up.ForwardGELU(x))
		return []ml.Tensor{x.AddNorm(fed, pass.NextDropout(s.Dropout), l.outputNorm)}
	})[0]
}

func (t Transformer) attend(pass *Pass, project ml.Linear, x ml.Tensor, seqs ml.Packing) ml.Tensor {
	s := t.spec
	qkv := project.Forward(x)
	dropout := pass.NextDropout(s.AttentionDropout)
	if t.distances == nil {
		return seqs.SoftmaxAttention(qkv, s.Heads, s.Causal, dropout)
	}
	keys, queries := t.distances.project(pass, project, seqs.Longest())
	return seqs.RelativeAttention(qkv, s.Heads, keys, queries, dropout)
}

// split returns the first n layers, and the others.
func (t Transformer) split(n int) (lower, upper Transformer) {
	lower, upper = t, t
	lower.layers = t.layers[:n]
	upper.layers = t.layers[n:]
	return lower, upper
}
