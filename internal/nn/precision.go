package nn

import (
	"fmt"
	"slices"

	"github.com/edscore-go/edscore/internal/torch"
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

// newRoundable is NewLinear, but keeps the weight only in [Params.Precision].
func newRoundable(p Path, in, out int) Linear {
	l, params := NewLinear(p, in, out), p.params
	if params.Precision == FP32 || !l.weight.Defined() {
		return l
	}
	param := params.List[slices.IndexFunc(params.List, func(param *Param) bool { return param.Tensor == l.weight })]
	torch.Scoped(func() torch.Tensor {
		if params.Precision == BF16 {
			weight := l.weight.BFloat16().Keep()
			param.Tensor, l.rounded = weight, func(x, bias torch.Tensor) (y torch.Tensor) {
				torch.WithBFloat16(true, func() { y = x.Linear(weight, bias) })
				return y
			}
			return torch.Tensor{}
		}
		q := torch.Quantize(l.weight)
		q.Levels, q.Steps = q.Levels.Keep(), q.Steps.Keep()
		param.Tensor, l.rounded = q.Levels, func(x, bias torch.Tensor) torch.Tensor { return x.LinearInt8(q, bias) }
		params.List = append(params.List, &Param{Tensor: q.Steps, Name: param.Name + ".steps"})
		return torch.Tensor{}
	})
	l.weight.Free()
	l.weight, param.Rate = torch.Tensor{}, 0
	return l
}
