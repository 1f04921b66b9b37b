package nn

import (
	"fmt"
	"slices"

	"github.com/edscore-go/edscore/internal/ml/torch"
)

// Precision is the type of number in which a model for prediction holds and multiplies its matrices.
type Precision int

// The precisions. The zero value rounds nothing.
const (
	FP32 Precision = iota
	BF16
	Int8
)

// ParsePrecision reads fp32, bf16 or int8.
func ParsePrecision(name string) (Precision, error) {
	i := slices.Index([]string{FP32: "fp32", BF16: "bf16", Int8: "int8"}, name)
	if i < 0 {
		return FP32, fmt.Errorf("precision %q is not fp32, bf16 or int8", name)
	}
	return Precision(i), nil
}

// newRoundable is NewLinear, but keeps a loaded weight only in [Params.Precision].
func newRoundable(p Path, in, out int) Linear {
	params := p.params
	if params.Precision == FP32 {
		return NewLinear(p, in, out)
	}
	weight, bias := p.Faster(0).add("weight", Constant(0), []int{out, in}), p.Faster(0).add("bias", Constant(0), []int{out})
	if !weight.Defined() || !bias.Defined() {
		return Linear{} // the source has noted why
	}
	var l Linear
	torch.Scoped(func() torch.Tensor {
		if params.Precision == BF16 {
			weight.replace(weight.BFloat16())
			bias.replace(bias.BFloat16())
			l.quantized = func(x torch.Tensor) torch.Tensor { return x.LinearBFloat16(weight.Tensor, bias.Tensor) }
			return torch.Tensor{}
		}
		q := torch.Quantize(weight.Tensor)
		weight.replace(q.Levels)
		q.Levels, q.Steps = weight.Tensor, q.Steps.Keep()
		params.List = append(params.List, &Param{Tensor: q.Steps, Name: weight.Name + ".steps"})
		l.quantized = func(x torch.Tensor) torch.Tensor { return x.LinearInt8(q, bias.Tensor) }
		return torch.Tensor{}
	})
	return l
}

func (p *Param) replace(t torch.Tensor) {
	p.Free()
	p.Tensor = t.Keep()
}

// WithBFloat16 is [torch.WithBFloat16] for these weights, which f must not change.
func (p *Params) WithBFloat16(on bool, f func()) {
	torch.WithBFloat16(on, func() {
		p.Device.Round(p.linears)
		f()
	})
}
