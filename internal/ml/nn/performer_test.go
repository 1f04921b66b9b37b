package nn

import (
	"math"
	"math/rand/v2"
	"os"
	"strings"
	"testing"

	"github.com/edscore-go/edscore/internal/ml/torch"
	"github.com/edscore-go/edscore/internal/ml/torch/torchtest"
	"github.com/edscore-go/edscore/internal/ml/weights"
)

// The sizes of testdata/make_performer.py.
var (
	smallOffsets = []int64{0, 1, 6, 26, 29}
	smallTower   = TowerSpec{Embedding: 12, Layers: 2, Hidden: 12, Heads: 2, HeadWidth: 4, FeedForward: 10, RandomFeatures: 8}
)

func TestLayersMatchPyTorch(t *testing.T) {
	reference, _, err := weights.Read(os.DirFS("testdata"), "performer.safetensors")
	if err != nil {
		t.Fatal(err)
	}
	type forward = func(*Pass, torch.Tensor, torch.Packing) torch.Tensor
	recomputing := smallTower
	recomputing.Recompute = true
	for name, build := range map[string]func(Path) forward{
		"scale_norm": func(p Path) forward {
			norm := newScaleNorm(p, 6)
			return func(_ *Pass, x torch.Tensor, _ torch.Packing) torch.Tensor { return norm.Forward(x) }
		},
		"favor":                 func(p Path) forward { return newFavor(p, 6, smallTower).Forward },
		"performer":             func(p Path) forward { return newPerformer(p, smallTower).Forward },
		"performer recomputing": func(p Path) forward { return newPerformer(p, recomputing).Forward },
		"bilstm":                func(p Path) forward { return newBiLSTM(p, smallTower) },
	} {
		want := Below(reference, strings.Fields(name)[0]+".")
		torchtest.OnEveryPath(t, name, func(t *testing.T, d torch.Device) {
			params := NewParams(d, 0)
			defer params.Free()
			f := build(params.Root().From(Below(want, "weight.")))
			if err := params.Err(); err != nil {
				t.Fatal(err)
			}
			x, pass := d.Floats(want["x"].Data, 29, len(want["x"].Data)/29).Track(true), &Pass{}
			y := f(pass, x, d.Pack(smallOffsets...))
			pass.Backward(y.Mul(d.Floats(want["dy"].Data, y.Shape()...)).Sum())
			torchtest.Near(t, "output", y.Values(), want["y"].Data)
			torchtest.Near(t, "input's gradient", x.Grad().Values(), want["dx"].Data)
			for _, p := range params.List {
				if p.Rate > 0 {
					torchtest.Near(t, p.Name, p.Grad().Values(), want["grad."+p.Name].Data)
				}
			}
		})
	}
}

func TestRecomputedGradientsEqualStoredOnesWithDropout(t *testing.T) {
	torchtest.OnEveryPath(t, "", func(t *testing.T, d torch.Device) {
		gradients := func(recompute bool, dropout float64) (all []float32) {
			spec := smallTower
			spec.Encoder, spec.Layers, spec.Dropout, spec.Recompute = EncoderPerformer, 4, dropout, recompute
			params := NewParams(d, 1)
			defer params.Free()
			pass := NewPass(true, 7)
			states, _ := NewTower(params.Root(), spec)(pass, d.Uniform(2, 29, 12), d.Pack(smallOffsets...))
			pass.Backward(states().Square().Sum())
			for _, p := range params.List {
				if p.Rate > 0 {
					all = append(all, p.Grad().Values()...)
				}
			}
			return all
		}
		stored := gradients(false, 0.3)
		torchtest.Near(t, "gradients", gradients(true, 0.3), stored)
		if without := gradients(false, 0); math.Abs(float64(without[0]-stored[0])) < 1e-3 {
			t.Error("dropout changed nothing")
		}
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

func TestCausalTowerIgnoresLaterRows(t *testing.T) {
	torchtest.OnEveryPath(t, "", func(t *testing.T, d torch.Device) {
		spec := smallTower
		spec.Encoder, spec.Causal = EncoderTransformer, true
		params := NewParams(d, 1)
		defer params.Free()
		tower, x := NewTower(params.Root(), spec), d.Uniform(2, 20, 12)
		whole, _ := tower(&Pass{}, x, d.Pack(0, 20))
		start, _ := tower(&Pass{}, x.Narrow(0, 0, 7), d.Pack(0, 7))
		torchtest.Near(t, "states", whole().Narrow(0, 0, 7).Values(), start().Values())
	})
}
