//go:build cgo

package nn

import (
	"math"
	"testing"

	"github.com/edscore-go/edscore/internal/ml"
	"github.com/edscore-go/edscore/internal/ml/mltest"
	"github.com/edscore-go/edscore/internal/ml/native"
	"github.com/edscore-go/edscore/internal/ml/native/kernel"
	"github.com/edscore-go/edscore/internal/ml/torch"
	"github.com/edscore-go/edscore/internal/ml/torch/torchtest"
)

func TestLayersAndGradientsMatchPyTorch(t *testing.T) {
	for name, build := range smallLayers {
		want := referenceOf(t, name)
		torchtest.OnEveryPath(t, name, func(t *testing.T, d torch.Device) {
			store, backend := &torch.Weights{Device: d}, &torch.Backend{Device: d}
			defer store.Free()
			params := NewParams(store, 0)
			f := build(params.Root().From(Below(want, "weight.")))
			if err := params.Err(); err != nil {
				t.Fatal(err)
			}
			x := d.Floats(want["x"].Data, 29, len(want["x"].Data)/29).Track(true)
			y := torch.Of(f(Predicting(backend), x.ML(), backend.Pack(smallOffsets)))
			backend.Backward(y.Mul(d.Floats(want["dy"].Data, y.Shape()...)).Sum())
			mltest.Near(t, "output", y.Values(), want["y"].Data)
			mltest.Near(t, "input's gradient", x.Grad().Values(), want["dx"].Data)
			for _, p := range params.List {
				if p.Rate > 0 {
					mltest.Near(t, p.Name, torch.Of(p.Tensor).Grad().Values(), want["grad."+p.Name].Data)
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
			store, backend := &torch.Weights{Device: d}, &torch.Backend{Device: d}
			defer store.Free()
			params := NewParams(store, 1)
			pass := NewPass(backend, true, 7)
			states, _ := NewTower(params.Root(), spec)(pass, d.Uniform(2, 29, 12).ML(), pass.Pack(smallOffsets))
			backend.Backward(torch.Of(states()).Square().Sum())
			for _, p := range params.List {
				if p.Rate > 0 {
					all = append(all, torch.Of(p.Tensor).Grad().Values()...)
				}
			}
			return all
		}
		stored := gradients(false, 0.3)
		mltest.Near(t, "gradients", gradients(true, 0.3), stored)
		if without := gradients(false, 0); math.Abs(float64(without[0]-stored[0])) < 1e-3 {
			t.Error("dropout changed nothing")
		}
	})
}

func TestCausalTowerIgnoresLaterRows(t *testing.T) {
	torchtest.OnEveryPath(t, "", func(t *testing.T, d torch.Device) {
		spec := smallTower
		spec.Encoder, spec.Causal = EncoderTransformer, true
		store, backend := &torch.Weights{Device: d}, &torch.Backend{Device: d}
		defer store.Free()
		params := NewParams(store, 1)
		tower, x := NewTower(params.Root(), spec), d.Uniform(2, 20, 12).ML()
		whole, _ := tower(Predicting(backend), x, backend.Pack([]int64{0, 20}))
		start, _ := tower(Predicting(backend), x.Narrow(0, 0, 7), backend.Pack([]int64{0, 7}))
		mltest.Near(t, "states", whole().Narrow(0, 0, 7).Values(), start().Values())
	})
}

// run returns a tower's states and pooled states, end to end.
func run(t *testing.T, device ml.Device, spec TowerSpec, offsets []int64) (values []float32) {
	t.Helper()
	defer device.Close()
	tower := NewTower(NewParams(device, 1).Root().In(device.Precision()), spec)
	mltest.Do(t, device, func(b ml.Backend) { values = statesOf(b, tower, spec, offsets) })
	return values
}

func TestNativeTowersMatchLibtorch(t *testing.T) {
	offsets := []int64{0, 1, 6, 140, 171}
	for name, spec := range towers() {
		want := run(t, torch.NewPool(torch.CPU, ml.FP32, 1), spec, offsets)
		for _, kernels := range kernel.Supported() {
			got := run(t, native.New(kernels, ml.Options{}), spec, offsets)
			mltest.Near(t, name+" on "+kernels.Name, got, want)
		}
	}
}

// A value on the edge between two levels may round either way,
// so the two back ends are held together by their mean distance.
func TestNativeInt8MatchesLibtorchAndIsCloseToFloat(t *testing.T) {
	offsets := []int64{0, 1, 6, 40}
	distance := func(got, want []float32) float64 {
		var missed, size float64
		for i := range want {
			missed += math.Abs(float64(got[i] - want[i]))
			size += math.Abs(float64(want[i]))
		}
		return missed / size
	}
	for name, spec := range towers() {
		exact := run(t, torch.NewPool(torch.CPU, ml.FP32, 1), spec, offsets)
		rounded := run(t, torch.NewPool(torch.CPU, ml.Int8, 1), spec, offsets)
		for _, kernels := range kernel.Supported() {
			got := run(t, native.New(kernels, ml.Options{Precision: ml.Int8}), spec, offsets)
			fromFloat, fromRounded := distance(got, exact), distance(got, rounded)
			if !(fromFloat > 1e-4 && fromFloat < 0.02) {
				t.Errorf("%s on %s: %g from fp32", name, kernels.Name, fromFloat)
			}
			if spec.Encoder != EncoderBiLSTM && !(fromRounded < fromFloat/3) { // libtorch's LSTM is never rounded
				t.Errorf("%s on %s: %g from libtorch's int8, and %g from fp32",
					name, kernels.Name, fromRounded, fromFloat)
			}
		}
	}
}
