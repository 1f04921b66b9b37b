package nn

import (
	"math"

	"github.com/edscore-go/edscore/internal/ml"
	"github.com/edscore-go/edscore/internal/panics"
)

// The encoders of the DPA paper's Table 5.
const (
	EncoderPerformer   = "performer"
	EncoderTransformer = "transformer"
	EncoderBiLSTM      = "bilstm"
	EncoderMLP         = "mlp"
)

// TowerSpec describes a tower over interaction embeddings.
type TowerSpec struct {
	Encoder        string  `json:"encoder"`
	Embedding      int     `json:"embedding"`
	Layers         int     `json:"layers"`
	Hidden         int     `json:"hidden"`
	Heads          int     `json:"heads"`
	HeadWidth      int     `json:"head_width"`
	FeedForward    int     `json:"feed_forward"`
	RandomFeatures int     `json:"random_features"`
	Dropout        float64 `json:"dropout"`
	Causal         bool    `json:"causal"`
	Recompute      bool    `json:"recompute"`
}

// Tower turns interaction embeddings into a state for each position and one for each sequence.
// Both are computed when asked for, and are TowerSpec.Hidden wide.
type Tower func(pass *Pass, x ml.Tensor, seqs ml.Packing) (states, pooled func() ml.Tensor)

// NewTower makes the paper's first feed-forward layer and the encoder after it.
// The last feed-forward layer belongs to whichever head reads the tower.
func NewTower(p Path, s TowerSpec) Tower {
	enter := NewLinear(p.Sub("enter"), s.Embedding, s.Hidden)
	if s.Encoder == EncoderMLP {
		return newMLP(p, enter, s)
	}
	var encode func(*Pass, ml.Tensor, ml.Packing) ml.Tensor
	pool := ml.Packing.Mean
	switch s.Encoder {
	case EncoderPerformer:
		encode = newPerformer(p, s).Forward
	case EncoderBiLSTM:
		encode = newBiLSTM(p, s)
		pool = ml.Packing.Max
	case EncoderTransformer:
		t := NewTransformer(p, TransformerSpec{
			Layers:           s.Layers,
			Hidden:           s.Hidden,
			Heads:            s.Heads,
			HeadWidth:        s.HeadWidth,
			FeedForward:      s.FeedForward,
			Dropout:          s.Dropout,
			AttentionDropout: s.Dropout,
			Epsilon:          1e-5,
			Causal:           s.Causal,
		})
		encode = func(pass *Pass, x ml.Tensor, seqs ml.Packing) ml.Tensor {
			return t.Forward(pass, x, seqs, nil)
		}
	default:
		panics.Fail("there is no encoder %q", s.Encoder)
	}
	return func(pass *Pass, x ml.Tensor, seqs ml.Packing) (states, pooled func() ml.Tensor) {
		h := encode(pass, enter.Forward(x), seqs)
		return func() ml.Tensor { return h }, func() ml.Tensor { return pool(seqs, h) }
	}
}

// newMLP sums the embeddings over time. A position's state reads its own embedding with that sum.
func newMLP(p Path, enter ml.Linear, s TowerSpec) Tower {
	norm := newScaleNorm(p.Sub("norm"), s.Embedding)
	position := NewFeedForward(p.Sub("position"), s.Embedding+s.Hidden, s.FeedForward, s.Hidden, s.Dropout)
	var layers []FeedForward
	for i := range s.Layers {
		layers = append(layers, NewFeedForward(p.Sub("layer", i), s.Hidden, s.FeedForward, s.Hidden, s.Dropout))
	}
	return func(pass *Pass, x ml.Tensor, seqs ml.Packing) (states, pooled func() ml.Tensor) {
		h := enter.Forward(norm.Forward(seqs.Sum(x))) // a sum of 1,000 rows would swamp one of 10
		for _, layer := range layers {
			h = h.Add(layer.Forward(pass, h))
		}
		states = func() ml.Tensor { return position.Forward(pass, pass.Cat(1, x, h.Rows(seqs.Owners()))) }
		return states, func() ml.Tensor { return h }
	}
}

// newBiLSTM stacks layers that read each sequence forwards and backwards, with half the width each way.
func newBiLSTM(p Path, s TowerSpec) func(*Pass, ml.Tensor, ml.Packing) ml.Tensor {
	half := s.Hidden / 2
	init := Normal(1 / math.Sqrt(3*float64(half)))
	direction := func(p Path) ml.LSTM {
		w := ml.LSTMWeights{
			Input:      p.Weight("weight_ih", init, 4*half, s.Hidden),
			Hidden:     p.Weight("weight_hh", init, 4*half, half),
			InputBias:  p.Weight("bias_ih", Constant(0), 4*half),
			HiddenBias: p.Weight("bias_hh", Constant(0), 4*half),
		}
		if w.Input == nil || w.Hidden == nil || w.InputBias == nil || w.HiddenBias == nil {
			return nil
		}
		return p.params.store.LSTM(w, p.precision)
	}
	var forwards, backwards []ml.LSTM
	for i := range s.Layers {
		forwards = append(forwards, direction(p.Sub("layer", i, "forward")))
		backwards = append(backwards, direction(p.Sub("layer", i, "backward")))
	}
	return func(pass *Pass, x ml.Tensor, seqs ml.Packing) ml.Tensor {
		for i := range s.Layers {
			x = pass.Dropout(x, s.Dropout)
			x = pass.Cat(1, forwards[i](x, seqs), seqs.Reverse(backwards[i](seqs.Reverse(x), seqs)))
		}
		return x
	}
}
