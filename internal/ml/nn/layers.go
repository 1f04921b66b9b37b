package nn

import (
	"math"

	"github.com/edscore-go/edscore/internal/ml"
)

// NewLinear starts with the variance of PyTorch's own linear layer.
func NewLinear(p Path, in, out int) ml.Linear {
	return NewLinearFrom(p, in, out, Normal(1/math.Sqrt(3*float64(in))))
}

// NewLinearFrom starts the weight from init and the bias from zero.
func NewLinearFrom(p Path, in, out int, init Init) ml.Linear {
	return NewLinearWithBias(p, in, out, init, Constant(0))
}

// NewLinearWithBias starts the weight and the bias each from its own initialiser.
func NewLinearWithBias(p Path, in, out int, weightInit, biasInit Init) ml.Linear {
	weight := p.Weight("weight", weightInit, out, in)
	bias := p.Weight("bias", biasInit, out)
	if weight == nil || bias == nil {
		return nil
	}
	return p.params.store.Linear(weight, bias, p.precision)
}

// NewLayerNorm starts as plain standardisation.
func NewLayerNorm(p Path, width int, epsilon float64) ml.LayerNorm {
	return ml.LayerNorm{
		Weight:  p.Weight("weight", Constant(1), width),
		Bias:    p.Weight("bias", Constant(0), width),
		Epsilon: epsilon,
	}
}

// scaleNorm is g·x / ‖x‖, of Nguyen and Salazar.
type scaleNorm struct{ g ml.Tensor }

func newScaleNorm(p Path, width int) scaleNorm {
	return scaleNorm{p.Weight("g", Constant(math.Sqrt(float64(width))), 1)}
}

func (s scaleNorm) Forward(x ml.Tensor) ml.Tensor { return x.ScaleNorm(s.g) }

// FeedForward is the point-wise feed-forward layer.
type FeedForward struct {
	up, down ml.Linear
	dropout  float64
}

// NewFeedForward makes two linear layers with GELU and dropout between them.
func NewFeedForward(p Path, in, inner, out int, dropout float64) FeedForward {
	return FeedForward{
		up:      NewLinear(p.Sub("up"), in, inner),
		down:    NewLinear(p.Sub("down"), inner, out),
		dropout: dropout,
	}
}

// Forward applies the layer to each row.
func (f FeedForward) Forward(pass *Pass, x ml.Tensor) ml.Tensor {
	return f.down.Forward(pass.Dropout(f.up.ForwardGELU(x), f.dropout))
}
