package nn

import (
	"math"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/edscore-go/edscore/internal/ml"
	"github.com/edscore-go/edscore/internal/ml/mltest"
	"github.com/edscore-go/edscore/internal/ml/native"
	"github.com/edscore-go/edscore/internal/ml/native/kernel"
	"github.com/edscore-go/edscore/internal/ml/weights"
)

// The sizes of testdata/make_performer.py.
var (
	smallOffsets = []int64{0, 1, 6, 26, 29}
	smallTower   = TowerSpec{
		Embedding:      12,
		Layers:         2,
		Hidden:         12,
		Heads:          2,
		HeadWidth:      4,
		FeedForward:    10,
		RandomFeatures: 8,
	}
)

type forward = func(*Pass, ml.Tensor, ml.Packing) ml.Tensor

// smallLayers makes each layer of that script. The first word of a name is the script's.
var smallLayers = map[string]func(Path) forward{
	"scale_norm": func(p Path) forward {
		norm := newScaleNorm(p, 6)
		return func(_ *Pass, x ml.Tensor, _ ml.Packing) ml.Tensor { return norm.Forward(x) }
	},
	"favor":     func(p Path) forward { return newFavor(p, 6, smallTower).Forward },
	"performer": func(p Path) forward { return newPerformer(p, smallTower).Forward },
	"performer recomputing": func(p Path) forward {
		spec := smallTower
		spec.Recompute = true
		return newPerformer(p, spec).Forward
	},
	"bilstm": func(p Path) forward { return newBiLSTM(p, smallTower) },
}

func referenceOf(t *testing.T, layer string) Arrays {
	t.Helper()
	reference, _, err := weights.Read(os.DirFS("testdata"), "performer.safetensors")
	if err != nil {
		t.Fatal(err)
	}
	return Below(reference, strings.Fields(layer)[0]+".")
}

func TestNativeLayersMatchPyTorch(t *testing.T) {
	for name, build := range smallLayers {
		want := referenceOf(t, name)
		for _, kernels := range kernel.Supported() {
			device := native.New(kernels, ml.Options{})
			f := build(NewParams(device, 0).Root().From(Below(want, "weight.")))
			mltest.Do(t, device, func(b ml.Backend) {
				y := f(Predicting(b), b.Floats(want["x"].Data, 29, len(want["x"].Data)/29), b.Pack(smallOffsets))
				mltest.Near(t, name+" on "+kernels.Name, y.Values(), want["y"].Data)
			})
			device.Close()
		}
	}
}

// towers has every encoder, at sizes that are whole groups of columns and at sizes that aren't.
func towers() map[string]TowerSpec {
	specs := map[string]TowerSpec{}
	for size, spec := range map[string]TowerSpec{
		"default": {
			Embedding:      64,
			Layers:         2,
			Hidden:         64,
			Heads:          2,
			HeadWidth:      16,
			FeedForward:    128,
			RandomFeatures: 32,
		},
		"ragged": {Embedding: 21, Layers: 2, Hidden: 38, Heads: 3, HeadWidth: 7, FeedForward: 50, RandomFeatures: 19},
		"paper": {
			Embedding:      256,
			Layers:         1,
			Hidden:         256,
			Heads:          8,
			HeadWidth:      64,
			FeedForward:    1024,
			RandomFeatures: 256,
		},
	} {
		if size == "paper" && testing.Short() {
			continue
		}
		for _, encoder := range []string{EncoderPerformer, EncoderBiLSTM, EncoderMLP, EncoderTransformer} {
			spec.Encoder = encoder
			specs[size+" "+encoder] = spec
		}
		spec.Causal = true
		specs[size+" causal transformer"] = spec
		spec.Encoder = EncoderPerformer
		specs[size+" causal performer"] = spec
	}
	return specs
}

// statesOf returns a tower's states and then its pooled states. A row's input depends only on its offset.
func statesOf(b ml.Backend, tower Tower, spec TowerSpec, offsets []int64) []float32 {
	first, end := offsets[0], offsets[len(offsets)-1]
	all := Normal(1).Draw(rand.New(rand.NewPCG(1, 2)), []int{int(end), spec.Embedding})
	input := all[int(first)*spec.Embedding:]
	var fromZero []int64
	for _, offset := range offsets {
		fromZero = append(fromZero, offset-first)
	}
	states, pooled := tower(Predicting(b), b.Floats(input, int(end-first), spec.Embedding), b.Pack(fromZero))
	return append(states().Values(), pooled().Values()...)
}

func TestNativeStatesDependOnNeitherBatchNorThreads(t *testing.T) {
	for name, spec := range towers() {
		for _, precision := range []ml.Precision{ml.FP32, ml.BF16, ml.Int8} {
			lastSequence := func(threads int, offsets ...int64) (values []float32) {
				device := native.New(kernel.Best(), ml.Options{Threads: threads})
				defer device.Close()
				tower := NewTower(NewParams(device, 1).Root().In(precision), spec)
				mltest.Do(t, device, func(b ml.Backend) { values = statesOf(b, tower, spec, offsets) })
				states := values[:len(values)-(len(offsets)-1)*spec.Hidden]
				return slices.Concat(states[len(states)-101*spec.Hidden:], values[len(values)-spec.Hidden:])
			}
			if alone := lastSequence(1, 160, 261); !slices.Equal(alone, lastSequence(5, 0, 1, 160, 261)) {
				t.Errorf("%s in %s: other bits in a batch on five threads", name, precision)
			}
		}
	}
}

// In one layer, a causal position's state is that of the last position of the sequence up to it, without causality.
func TestCausalAttentionIsAttentionToThePrefix(t *testing.T) {
	device := native.New(kernel.Best(), ml.Options{})
	defer device.Close()
	spec := towers()["ragged performer"]
	spec.Layers = 1
	whole := NewTower(NewParams(device, 1).Root(), spec)
	spec.Causal = true
	causal := NewTower(NewParams(device, 1).Root(), spec)
	mltest.Do(t, device, func(b ml.Backend) {
		states := statesOf(b, causal, spec, []int64{0, 70})
		for _, length := range []int{1, 2, 33, 70} {
			last := func(states []float32) []float32 { return states[(length-1)*spec.Hidden:][:spec.Hidden] }
			mltest.Near(t, "a prefix", last(states), last(statesOf(b, whole, spec, []int64{0, int64(length)})))
		}
	})
}

func TestAStreamGivesTheStatesOfTheWholeSequence(t *testing.T) {
	device := native.New(kernel.Best(), ml.Options{})
	defer device.Close()
	spec := towers()["ragged causal performer"]
	tower := NewTower(NewParams(device, 1).Root(), spec)
	mltest.Do(t, device, func(b ml.Backend) {
		x := b.Floats(Normal(1).Draw(rand.New(rand.NewPCG(1, 2)), []int{30, spec.Embedding}), 30, spec.Embedding)
		want, _ := tower(Predicting(b), x, b.Pack([]int64{0, 30}))
		var stream Stream
		var got []float32
		for _, rows := range [][2]int{{0, 1}, {1, 20}, {21, 1}, {22, 8}} {
			states, _ := tower(Predicting(b), x.Narrow(0, rows[0], rows[1]), stream.Continue(b, rows[1]))
			got = append(got, states().Values()...)
		}
		mltest.Near(t, "a stream", got, want().Values())
	})
}

func TestRandomFeaturesAreOrthogonalWithGaussianLengths(t *testing.T) {
	const d, rows = 16, 800
	w := make([]float32, rows*d)
	orthogonalFeatures(d)(rand.New(rand.NewPCG(1, 2)), w)
	dot := func(i, j int) (sum float64) {
		for k := range d {
			sum += float64(w[i*d+k] * w[j*d+k])
		}
		return sum
	}
	mean := 0.0
	for i := range rows {
		mean += dot(i, i) / rows
		for j := i / d * d; j < i; j++ {
			if math.Abs(dot(i, j)) > 1e-5 {
				t.Fatalf("rows %d and %d of one block have the product %g", i, j, dot(i, j))
			}
		}
	}
	if want := math.Sqrt(d); math.Abs(mean-want) > 0.15 { // E‖g‖² = d, times (d^-¼)²
		t.Errorf("mean squared length %g, want %g", mean, want)
	}
}
