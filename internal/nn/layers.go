package nn

import (
	"math"

	"github.com/edscore-go/edscore/internal/torch"
)

// Linear is x·weightᵀ + bias.
type Linear struct {
	weight, bias torch.Tensor
	// rounded stands in for the weight, if it is set.
	rounded func(x, bias torch.Tensor) torch.Tensor
}

// NewLinear starts with the variance of PyTorch's own linear layer.
func NewLinear(p Path, in, out int) Linear {
	return NewLinearFrom(p, in, out, Normal(1/math.Sqrt(3*float64(in))))
}

// NewLinearFrom starts the weight from init and the bias from zero.
func NewLinearFrom(p Path, in, out int, init Init) Linear {
	return Linear{weight: p.Weight("weight", init, out, in), bias: p.Weight("bias", Constant(0), out)}
}

// Forward applies the layer to each row.
func (l Linear) Forward(x torch.Tensor) torch.Tensor {
	if l.rounded != nil {
		return l.rounded(x, l.bias)
	}
	return x.Linear(l.weight, l.bias)
}

// LayerNorm is layer normalisation.
type LayerNorm struct {
	weight, bias torch.Tensor
	epsilon      float64
}

// NewLayerNorm starts as plain standardisation.
func NewLayerNorm(p Path, width int, epsilon float64) LayerNorm {
	return LayerNorm{p.Weight("weight", Constant(1), width), p.Weight("bias", Constant(0), width), epsilon}
}

// Forward normalises each row.
func (l LayerNorm) Forward(x torch.Tensor) torch.Tensor {
	return x.LayerNorm(l.weight, l.bias, l.epsilon)
}

// scaleNorm is g·x / max(‖x‖, 1e-5), of Nguyen and Salazar.
type scaleNorm struct{ g torch.Tensor }

func newScaleNorm(p Path, width int) scaleNorm {
	return scaleNorm{p.Weight("g", Constant(math.Sqrt(float64(width))), 1)}
}

func (s scaleNorm) Forward(x torch.Tensor) torch.Tensor {
	return x.Mul(s.g.Div(x.Norm().AtLeast(1e-5)))
}

// FeedForward is the point-wise feed-forward layer.
type FeedForward struct {
	up, down Linear
	dropout  float64
}

// NewFeedForward makes two linear layers with GELU and dropout between them.
func NewFeedForward(p Path, in, inner, out int, dropout float64) FeedForward {
	return FeedForward{NewLinear(p.Sub("up"), in, inner), NewLinear(p.Sub("down"), inner, out), dropout}
}

// Forward applies the layer to each row.
func (f FeedForward) Forward(pass *Pass, x torch.Tensor) torch.Tensor {
	return f.down.Forward(pass.Dropout(f.up.Forward(x).GELU(), f.dropout))
}
