package torch

// #include "bridge.h"
import "C"

import "github.com/sugarme/gotch/libtch"

// suitsNormKernels reports whether a warp can hold a row of x in its registers, two values at a time.
func suitsNormKernels(x Tensor) bool {
	width := x.Size(1)
	return width%2 == 0 && width <= 1024
}

// LayerNorm standardises each row, then scales and shifts it.
type LayerNorm struct {
	Weight, Bias Tensor
	Epsilon      float64
}

// Apply normalises x, in float32.
func (n LayerNorm) Apply(x Tensor) Tensor {
	return op(func(o *libtch.Ctensor) {
		libtch.AtgLayerNorm(o, x.Float().c, wide(n.Weight.Shape()), 1, n.Weight.c, n.Bias.c, n.Epsilon, 1)
	})
}

// Residual normalises x + dropout(branch), as after each half of a Transformer's layer.
func (n LayerNorm) Residual(x, branch Tensor, dropout Dropout) Tensor {
	if suitsNormKernels(x) && x.Device().runsAt(addNormKernel, shape{width: x.Size(1)}) {
		return n.kernel(x, branch, dropout)
	}
	return n.Apply(x.Add(dropout.Apply(branch)))
}

func (n LayerNorm) kernel(x, branch Tensor, dropout Dropout) Tensor {
	d := x.Device()
	if !d.launchesKernels() {
		return standIn(n.asKernel(dropout), x, branch, n.Weight, n.Bias)
	}
	p := program{device: d, file: "norms.cu", name: "addNorm", width: x.Size(1)}
	return own(C.ed_add_norm(p.compiled(), x.ptr(), branch.ptr(), C.double(dropout.Rate), C.uint64_t(dropout.Seed),
		n.Weight.ptr(), n.Bias.ptr(), C.double(n.Epsilon)))
}

// asKernel returns a function of x, the branch, the weight and the bias that drops the same values as the kernel.
func (n LayerNorm) asKernel(dropout Dropout) func([]Tensor) Tensor {
	return func(x []Tensor) Tensor { return LayerNorm{x[2], x[3], n.Epsilon}.Apply(x[0].Add(dropout.hashed(x[1]))) }
}

// leastLength keeps ScaleNorm from dividing by zero.
const leastLength = 1e-5

// ScaleNorm returns gain·t / max(‖t‖, 1e-5) for each row: the normalisation of Nguyen and Salazar.
func (t Tensor) ScaleNorm(gain Tensor) Tensor {
	if suitsNormKernels(t) && t.Device().runsAt(scaleNormKernel, shape{width: t.Size(1)}) {
		return t.scaleNormKernel(gain)
	}
	return t.plainScaleNorm(gain)
}

func (t Tensor) plainScaleNorm(gain Tensor) Tensor {
	return t.Mul(gain.Div(t.Norm().AtLeast(leastLength)))
}

func (t Tensor) scaleNormKernel(gain Tensor) Tensor {
	d := t.Device()
	if !d.launchesKernels() {
		return standIn(func(x []Tensor) Tensor { return x[0].plainScaleNorm(x[1]) }, t, gain)
	}
	p := program{device: d, file: "norms.cu", name: "scaleNorm", width: t.Size(1)}
	return own(C.ed_scale_norm(p.compiled(), t.ptr(), gain.ptr(), leastLength))
}
