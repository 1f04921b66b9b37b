package torch

import (
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/edscore-go/edscore/internal/panics"
)

// trialOffsets has a lone row, a sequence that ends inside a tile, and one that spans several of any kernel's blocks.
var trialOffsets = []int64{0, 1, 20, 160}

const trialRows, trialHeads, trialWidth = 160, 2, 16

func trials() [operatorCount]trial {
	return [...]trial{
		nativeGELU:         {"GELU", tryGELU(Tensor.nativeGELU)},
		nativeDropout:      {"dropout", tryDropout(Dropout.native)},
		jointNorm:          {"the gradients' norm", tryJointNorm},
		efficientAttention: {"memory-efficient attention", tryAttention(SoftmaxAttention.efficient)},
		flashAttention:     {"flash attention", tryAttention(SoftmaxAttention.flash)},
		roundedLinear:      {"products with rounded weights", tryLinear(throughCopies)},
		favorKernel:        {"FAVOR+", shape{trialWidth, 32}.try(favorKernel)},
		addNormKernel:      {"residual LayerNorm", shape{width: 70}.try(addNormKernel)},
		scaleNormKernel:    {"ScaleNorm", shape{width: 70}.try(scaleNormKernel)},
	}
}

// shape is what one of edscore's own kernels is compiled for.
type shape struct{ width, features int }

// shapedTrials has the trials of those kernels, for any shape.
func shapedTrials() map[operator]func(Device, shape) {
	return map[operator]func(Device, shape){
		favorKernel:     tryFavor,
		addNormKernel:   tryAddNorm,
		scaleNormKernel: tryScaleNorm,
	}
}

func (s shape) try(o operator) func(Device) {
	return func(d Device) { shapedTrials()[o](d, s) }
}

func tryLinear(fast func(x, weight, bias Tensor) Tensor) func(Device) {
	return func(d Device) {
		d.compare([][]int{{21, 41}, {70, 41}, {70}},
			func(x []Tensor) Tensor { return fast(x[0], x[1], x[2]) },
			func(x []Tensor) Tensor { return x[0].Linear(x[1], x[2]) })
	}
}

// throughCopies rounds zeros first, so that the result shows whether the copies follow the weight.
func throughCopies(x, weight, bias Tensor) Tensor {
	layer := &Rounded{Weight: weight.Scale(0), Bias: bias}
	defer layer.Free()
	round([]*Rounded{layer})
	layer.Weight = weight
	round([]*Rounded{layer})
	return layer.fromCopies(x)
}

func tryGELU(fast func(Tensor) Tensor) func(Device) {
	return func(d Device) {
		d.compare([][]int{{9, 37}},
			func(x []Tensor) Tensor { return fast(x[0].Scale(4)) },
			func(x []Tensor) Tensor { return x[0].Scale(4).plainGELU() })
	}
}

func tryDropout(fast func(Dropout, Tensor) Tensor) func(Device) {
	return func(d Device) { d.checkDropout(fast) }
}

func tryAttention(fast func(SoftmaxAttention, Tensor) Tensor) func(Device) {
	return func(d Device) {
		for _, causal := range []bool{false, true} {
			d.compareAttention(trialWidth, func(qkv Tensor, seqs Packing, isFast bool) Tensor {
				a := SoftmaxAttention{Seqs: seqs, Heads: trialHeads, Causal: causal}
				if isFast {
					return fast(a, qkv)
				}
				return a.plain(qkv)
			})
		}
		qk := trialInput(1, trialRows, 2*trialHeads*trialWidth).To(d)
		d.checkDropout(func(dropout Dropout, v Tensor) Tensor {
			a := SoftmaxAttention{Seqs: d.Pack(trialOffsets...), Heads: trialHeads, Dropout: dropout}
			return fast(a, Cat(1, qk, v))
		})
	}
}

func tryFavor(d Device, s shape) {
	d.compareAttention(s.width, func(qkv Tensor, seqs Packing, isFast bool) Tensor {
		a := FavorAttention{
			Seqs:     seqs,
			Heads:    trialHeads,
			Features: trialInput(9, s.features, s.width).To(qkv.Device()),
		}
		if isFast {
			return a.kernel(qkv)
		}
		return a.plain(qkv)
	})
}

// compareAttention keeps q, k and v apart, so that a small gradient is not hidden by a large one.
func (d Device) compareAttention(width int, attend func(qkv Tensor, seqs Packing, isFast bool) Tensor) {
	d.compare(slices.Repeat([][]int{{trialRows, trialHeads * width}}, 3),
		func(x []Tensor) Tensor { return attend(Cat(1, x...), d.Pack(trialOffsets...), true) },
		func(x []Tensor) Tensor { return attend(Cat(1, x...), CPU.Pack(trialOffsets...), false) })
}

func tryAddNorm(d Device, s shape) {
	const rows, epsilon = 19, 0.1
	width := s.width
	dropout := Dropout{Rate: 0.25, Seed: 1<<40 + 7}
	d.compare([][]int{{rows, width}, {rows, width}, {width}, {width}},
		func(x []Tensor) Tensor { return LayerNorm{x[2], x[3], epsilon}.kernel(x[0], x[1], dropout) },
		LayerNorm{Epsilon: epsilon}.asKernel(dropout))
}

// tryScaleNorm squares the result, so that the gain's gradient is not a small difference of rounded terms.
func tryScaleNorm(d Device, s shape) {
	d.compare([][]int{{19, s.width}, {1}},
		func(x []Tensor) Tensor { return x[0].scaleNormKernel(x[1]).Square() },
		func(x []Tensor) Tensor { return x[0].plainScaleNorm(x[1]).Square() })
}

func tryJointNorm(d Device) {
	weights := []Tensor{trialInput(1, 9, 37).To(d).Track(true), trialInput(2, 5).To(d).Track(true)}
	for _, w := range weights {
		w.Square().Sum().Backward(Tensor{})
	}
	mustAgree("the norm", gradientNorm(weights, true), gradientNorm(weights, false))
}

// trialInput returns random numbers from −1 to 1 on the CPU, which bfloat16 holds exactly.
func trialInput(seed int, shape ...int) Tensor {
	return CPU.Uniform(uint64(seed), shape...).Scale(2).Shift(-1).BFloat16().Float()
}

// compare holds a fast function on the device to a plain one on the CPU in float32.
// It compares their results and their gradients.
func (d Device) compare(shapes [][]int, fast, plain func([]Tensor) Tensor) {
	evaluate := func(d Device, f func([]Tensor) Tensor) (result Tensor, inputs []Tensor) {
		for i, shape := range shapes {
			inputs = append(inputs, trialInput(i, shape...).To(d).Track(true))
		}
		result = f(inputs).Float()
		result.Backward(trialInput(len(shapes), result.Shape()...).Shift(0.5).To(d))
		return result, inputs
	}
	got, gotInputs := evaluate(d, fast)
	var want Tensor
	var wantInputs []Tensor
	WithBFloat16(false, func() { want, wantInputs = evaluate(CPU, plain) })
	mustAgree("the result", got, want)
	for i := range shapes {
		mustAgree(fmt.Sprint("the gradient at input ", i+1), gotInputs[i].Grad(), wantInputs[i].Grad())
	}
}

// checkDropout tries an operator that is linear in v, and that maps ones to ones when it drops nothing. Its random
// choices are its own, so it is held to the properties that the plain version has.
func (d Device) checkDropout(f func(dropout Dropout, v Tensor) Tensor) {
	dropout, shape := Dropout{Rate: 0.5, Seed: 1<<40 + 7}, []int{trialRows, trialHeads * trialWidth}
	v := trialInput(2, shape...).To(d).Track(true)
	y := f(dropout, v).Float()
	mustAgree("a second result with the same seed", f(dropout, v), y)
	if other := f(Dropout{dropout.Rate, dropout.Seed + 1000}, v); distance(other, y) < 0.3 {
		panics.Fail("another seed drops the same values")
	}
	// For y = Av, the gradient at v is Aᵀy, and its product with v is y·y.
	// It is less if A drops other values going back.
	y.Backward(y.Detach())
	mustAgree("the gradient with dropout", v.Grad().Mul(v).Sum(), y.Square().Sum())
	ones := d.Zeros(shape...).Shift(1)
	if mean := f(dropout, ones).Sum().Item() / float64(count(shape)); math.Abs(mean-1) > 0.1 {
		panics.Fail("dropout changes the mean from 1 to %.3g", mean)
	}
}

func mustAgree(what string, got, want Tensor) {
	tolerance := 1e-4
	if reduced() {
		tolerance = 0.03
	}
	if !got.Defined() || !slices.Equal(got.Shape(), want.Shape()) {
		panics.Fail("%s is missing or has the wrong shape", what)
	}
	if off := distance(got, want); !(off <= tolerance) {
		panics.Fail("%s is off by %.2g of its size", what, off)
	}
}

// distance returns ‖got − want‖ / ‖want‖.
func distance(got, want Tensor) float64 {
	a, b := widen(got.Values()), widen(want.Values())
	return floats.Distance(a, b, 2) / floats.Norm(b, 2)
}

func widen(values []float32) []float64 {
	wide := make([]float64, len(values))
	for i, x := range values {
		wide[i] = float64(x)
	}
	return wide
}
