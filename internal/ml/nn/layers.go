package nn

import (
	"math"

	"github.com/edscore-go/edscore/internal/ml/torch"
)

// Linear is x·weightᵀ + bias.
type Linear struct {
	weights *torch.Rounded
	// quantized stands in for the weights, if it is set.
	quantized func(x torch.Tensor) torch.Tensor
}

// NewLinear starts with the variance of PyTorch's own linear layer.
func NewLinear(p Path, in, out int) Linear {
	return NewLinearFrom(p, in, out, Normal(1/math.Sqrt(3*float64(in))))
}

// NewLinearFrom starts the weight from init and the bias from zero.
func NewLinearFrom(p Path, in, out int, init Init) Linear {
	weights := &torch.Rounded{Weight: p.Weight("weight", init, out, in), Bias: p.Weight("bias", Constant(0), out)}
	p.params.linears = append(p.params.linears, weights)
	return Linear{weights: weights}
}

// Forward applies the layer to each row.
func (l Linear) Forward(x torch.Tensor) torch.Tensor {
	if l.quantized != nil {
		return l.quantized(x)
	}
	return l.weights.Forward(x)
}

// NewLayerNorm starts as plain standardisation.
func NewLayerNorm(p Path, width int, epsilon float64) torch.LayerNorm {
	return torch.LayerNorm{Weight: p.Weight("weight", Constant(1), width), Bias: p.Weight("bias", Constant(0), width), Epsilon: epsilon}
}

// scaleNorm is g·x / ‖x‖, of Nguyen and Salazar.
type scaleNorm struct{ g torch.Tensor }

func newScaleNorm(p Path, width int) scaleNorm {
	return scaleNorm{p.Weight("g", Constant(math.Sqrt(float64(width))), 1)}
}

func (s scaleNorm) Forward(x torch.Tensor) torch.Tensor { return x.ScaleNorm(s.g) }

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
