//go:build libtorch

package nn

import (
	"math"
	"testing"

	"github.com/edscore-go/edscore/internal/ml"
	"github.com/edscore-go/edscore/internal/ml/mltest"
	"github.com/edscore-go/edscore/internal/ml/native"
	"github.com/edscore-go/edscore/internal/ml/native/kernel"
	"github.com/edscore-go/edscore/internal/ml/torch"
)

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
		want := run(t, torch.CPU.NewDevice(ml.Options{Precision: ml.FP32}), spec, offsets)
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
		exact := run(t, torch.CPU.NewDevice(ml.Options{Precision: ml.FP32}), spec, offsets)
		rounded := run(t, torch.CPU.NewDevice(ml.Options{Precision: ml.Int8}), spec, offsets)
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

// The two back ends drop the same values, except in attention.
func TestNativeGradientsMatchLibtorch(t *testing.T) {
	for name, spec := range towers() {
		if spec.Encoder != EncoderTransformer {
			spec.Dropout = 0.2
		}
		for _, spec.Recompute = range []bool{false, spec.Encoder == EncoderPerformer} {
			want := towerGradients(t, torch.CPU.NewLearner(), spec, ml.FP32)
			for _, kernels := range kernel.Supported() {
				got := towerGradients(t, native.NewLearner(kernels, 0), spec, ml.FP32)
				mltest.SameGradients(t, name+" on "+kernels.Name, got, want)
			}
		}
	}
}
