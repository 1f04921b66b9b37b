package nn

import (
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/edscore-go/edscore/internal/ml"
	"github.com/edscore-go/edscore/internal/ml/devices"
	"github.com/edscore-go/edscore/internal/ml/devices/devicetest"
	"github.com/edscore-go/edscore/internal/ml/mltest"
	"github.com/edscore-go/edscore/internal/ml/native"
	"github.com/edscore-go/edscore/internal/ml/native/kernel"
)

func TestLayersAndGradientsMatchPyTorch(t *testing.T) {
	for name, build := range smallLayers {
		want := referenceOf(t, name)
		devicetest.OnEveryPath(t, name, func(t *testing.T, p devices.Processor) {
			learner := p.NewLearner()
			defer learner.Close()
			params := NewParams(learner, 0)
			f := build(params.Root().From(Below(want, "weight.")))
			if err := params.Err(); err != nil {
				t.Fatal(err)
			}
			width := len(want["x"].Data) / 29
			x := learner.Weight(want["x"].Data, []int{29, width}, true)
			mltest.Backward(t, learner, ml.FP32, func(b ml.Backend) ml.Tensor {
				y := f(Predicting(b), b.Full(0, 29, width).Add(x), b.Pack(smallOffsets))
				mltest.Near(t, "output", y.Values(), want["y"].Data)
				return y.Mul(b.Floats(want["dy"].Data, y.Size(0), y.Size(1))).Sum()
			})
			mltest.Near(t, "input's gradient", learner.Gradient(x), want["dx"].Data)
			for name, gradient := range gradientsOf(learner, params) {
				mltest.Near(t, name, gradient, want["grad."+name].Data)
			}
		})
	}
}

func gradientsOf(learner ml.Learner, params *Params) map[string][]float32 {
	gradients := map[string][]float32{}
	for _, p := range params.List {
		if p.Rate > 0 {
			gradients[p.Name] = learner.Gradient(p.Tensor)
		}
	}
	return gradients
}

// gradientOffsets has a lone row, short sequences, and one that spans several of any kernel's blocks.
var gradientOffsets = []int64{0, 1, 6, 140, 171}

func noise(b ml.Backend, seed uint64, rows, columns int) ml.Tensor {
	return b.Floats(Normal(1).Draw(rand.New(rand.NewPCG(seed, 2)), []int{rows, columns}), rows, columns)
}

// towerLoss returns a random function of a tower's states and of its pooled states, with dropout.
func towerLoss(tower Tower, spec TowerSpec) func(ml.Backend) ml.Tensor {
	return func(b ml.Backend) ml.Tensor {
		seqs := b.Pack(gradientOffsets)
		states, pooled := tower(NewPass(b, true, 7), noise(b, 1, seqs.Rows(), spec.Embedding), seqs)
		all := b.Cat(0, states(), pooled())
		return all.Mul(noise(b, 2, all.Size(0), all.Size(1))).Sum()
	}
}

// towerGradients closes the learner.
func towerGradients(t *testing.T, learner ml.Learner, spec TowerSpec, precision ml.Precision) map[string][]float32 {
	t.Helper()
	defer learner.Close()
	params := NewParams(learner, 1)
	mltest.Backward(t, learner, precision, towerLoss(NewTower(params.Root(), spec), spec))
	return gradientsOf(learner, params)
}

func flattened(gradients map[string][]float32) (all []float64) {
	for _, name := range slices.Sorted(maps.Keys(gradients)) {
		for _, x := range gradients[name] {
			all = append(all, float64(x))
		}
	}
	return all
}

// A small step along the gradient, with the same values dropped, must change the loss by the gradient's length.
func TestGradientsWithDropoutAreTheSlopeOfTheLoss(t *testing.T) {
	for name, spec := range towers() {
		spec.Dropout = 0.2
		learner := devices.CPU.NewLearner()
		params := NewParams(learner, 1)
		loss := towerLoss(NewTower(params.Root(), spec), spec)
		mltest.Backward(t, learner, ml.FP32, loss)
		gradients := gradientsOf(learner, params)
		length := floats.Norm(flattened(gradients), 2)
		lossAfter := func(step float64) float64 {
			for _, p := range params.List {
				values := p.Tensor.Values()
				for i, g := range gradients[p.Name] {
					values[i] += float32(step/length) * g
				}
				learner.Assign(p.Tensor, values)
			}
			return float64(mltest.Backward(t, learner, ml.FP32, loss))
		}
		const step = 0.005
		ahead := lossAfter(step)
		if slope := (ahead - lossAfter(-2*step)) / (2 * step); !(math.Abs(slope-length) < 2e-3*length) {
			t.Errorf("%s: the gradient's length is %g, and the slope %g", name, length, slope)
		}
		learner.Close()
	}
}

func TestGradientsHaveTheSameBitsOnAnyNumberOfThreads(t *testing.T) {
	for name, spec := range towers() {
		spec.Dropout = 0.2
		for _, precision := range []ml.Precision{ml.FP32, ml.BF16} {
			on := func(threads int) []float64 {
				return flattened(towerGradients(t, native.NewLearner(kernel.Best(), threads), spec, precision))
			}
			if alone := on(1); !slices.Equal(alone, on(2)) || !slices.Equal(alone, on(7)) {
				t.Errorf("%s in %s: they differ", name, precision)
			}
		}
	}
}

func TestGradientsInBFloat16AreCloseToExactOnes(t *testing.T) {
	for name, spec := range towers() {
		exact := flattened(towerGradients(t, devices.CPU.NewLearner(), spec, ml.FP32))
		for _, kernels := range kernel.Supported() {
			if kernels.Name == "plain" && strings.HasPrefix(name, "paper") {
				continue // it takes too long
			}
			rounded := flattened(towerGradients(t, native.NewLearner(kernels, 0), spec, ml.BF16))
			if off := floats.Distance(rounded, exact, 2) / floats.Norm(exact, 2); !(off > 1e-4 && off < 0.05) {
				t.Errorf("%s on %s: they are off by %g of their size", name, kernels.Name, off)
			}
		}
	}
}

func TestRecomputedGradientsEqualStoredOnesWithDropout(t *testing.T) {
	devicetest.OnEveryPath(t, "", func(t *testing.T, p devices.Processor) {
		gradients := func(recompute bool, dropout float64) map[string][]float32 {
			spec := smallTower
			spec.Encoder, spec.Layers, spec.Dropout, spec.Recompute = EncoderPerformer, 4, dropout, recompute
			return towerGradients(t, p.NewLearner(), spec, ml.FP32)
		}
		stored := gradients(false, 0.3)
		mltest.SameGradients(t, "recomputed", gradients(true, 0.3), stored)
		if floats.EqualApprox(flattened(gradients(false, 0)), flattened(stored), 1e-2) {
			t.Error("dropout changed nothing")
		}
	})
}

func TestCausalTowersIgnoreLaterRows(t *testing.T) {
	devicetest.OnEveryPath(t, "", func(t *testing.T, p devices.Processor) {
		for _, encoder := range []string{EncoderTransformer, EncoderPerformer} {
			spec := smallTower
			spec.Encoder, spec.Causal = encoder, true
			device := p.NewDevice(ml.Options{})
			tower := NewTower(NewParams(device, 1).Root(), spec)
			mltest.Do(t, device, func(b ml.Backend) {
				x := noise(b, 1, 120, spec.Embedding)
				whole, _ := tower(Predicting(b), x, b.Pack([]int64{0, 120}))
				start, _ := tower(Predicting(b), x.Narrow(0, 0, 70), b.Pack([]int64{0, 70}))
				mltest.Near(t, encoder, whole().Narrow(0, 0, 70).Values(), start().Values())
			})
			device.Close()
		}
	})
}
