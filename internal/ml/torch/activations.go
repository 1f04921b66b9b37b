package torch

// #include "bridge.h"
import "C"

import (
	"math"
	"slices"

	"github.com/sugarme/gotch/libtch"

	"github.com/edscore-go/edscore/internal/ml/native/kernel"
)

// GELU returns t·Φ(t).
func (t Tensor) GELU() Tensor {
	if t.Device().runs(nativeGELU) {
		return t.nativeGELU()
	}
	return t.plainGELU()
}

// gotch's own binding leaks the string that it passes to C.
func (t Tensor) nativeGELU() Tensor { return own(C.ed_native_gelu(t.ptr())) }

func (t Tensor) plainGELU() Tensor {
	erf := op(func(o *libtch.Ctensor) { libtch.AtgErf(o, t.Scale(1/math.Sqrt2).c) })
	return t.Mul(erf.Shift(1)).Scale(0.5)
}

// Dropout says how to zero a share of some values and scale up the rest. The same seed drops the same ones.
type Dropout struct {
	Rate float64
	Seed uint64
}

// Apply drops values of x.
func (p Dropout) Apply(x Tensor) Tensor {
	switch d := x.Device(); {
	case p.Rate == 0:
		return x
	case !d.ActsAsGPU():
		return p.hashed(x)
	case d.runs(nativeDropout):
		return p.native(x)
	}
	return p.plain(x)
}

// hashed drops the values that package native does, and the kernel in norms.cu. It makes its mask on the host.
func (p Dropout) hashed(x Tensor) Tensor {
	n := count(x.Shape())
	mask := kernel.Over(slices.Repeat([]float32{1}, kernel.Padded(n)), 1, n)
	kernel.Best().Dropout(mask, mask, kernel.NewMask(p.Rate, p.Seed, 0, n))
	return x.Mul(x.Device().Floats(mask.Row(0), x.Shape()...))
}

func (p Dropout) native(x Tensor) Tensor {
	return own(C.ed_native_dropout(x.ptr(), C.double(p.Rate), C.uint64_t(p.Seed)))
}

func (p Dropout) plain(x Tensor) Tensor {
	dropped := x.Device().Uniform(p.Seed, x.Shape()...).Above(1 - p.Rate)
	return x.Fill(dropped, 0).Scale(1 / (1 - p.Rate))
}
