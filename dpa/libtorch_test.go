//go:build libtorch

package dpa_test

import (
	"math"
	"testing"

	"github.com/edscore-go/edscore/dpa"
	"github.com/edscore-go/edscore/internal/ml/torch"
	_ "github.com/edscore-go/edscore/libtorch"
	"github.com/edscore-go/edscore/pretrain"
	"github.com/edscore-go/edscore/training"
)

func TestAGPUsOperatorsConvergeOnTheCPU(t *testing.T) {
	want := trainOn(t, training.Options{Device: "cpu", Precision: "fp32"})
	torch.AsOnGPU(func() { convergesAlike(t, trainOn(t, training.Options{Device: "cpu", Precision: "fp32"}), want) })
}

func TestAModelMovesBetweenGPUAndCPU(t *testing.T) {
	if torch.GPUs() == 0 {
		t.Skip("there is no GPU")
	}
	results := []*dpa.Result{
		trainOn(t, training.Options{Device: "cuda"}),
		trainOn(t, training.Options{Device: "cpu", Precision: "fp32"}),
	}
	convergesAlike(t, results[0], results[1])
	for _, result := range results {
		onGPU, dir := open(t, result)
		onCPU, err := dpa.Open(dir, dpa.WithDevice("cpu"))
		if err != nil {
			t.Fatal(err)
		}
		histories := students(20).Histories
		if got, want := predict(t, onGPU, histories...), predict(t, onCPU, histories...); !same(got, want) {
			t.Errorf("%v on the GPU, %v on the CPU", got, want)
		}
		_ = onCPU.Close()
	}
}

// The encoders mix the types of their tensors each in its own way.
// Their first loss in bf16 is that in fp32, to rounding.
func TestEveryEncoderTrainsInBFloat16OnAGPUsPath(t *testing.T) {
	for _, encoder := range []string{"performer", "transformer", "bilstm", "mlp"} {
		config := tiny()
		config.Model.Encoder = encoder
		config.Model.Dropout = new(0.0)
		config.Model.HeadWidth, config.Model.RandomFeatures = 16, 16
		config.Pretrain[0].Objective = pretrain.DPA{Mask: []string{"response", "elapsed_time"}}
		firstLoss := func(options training.Options) (loss float64) {
			options.Progress = func(p training.Progress) {
				if loss == 0 && p.Point != nil {
					loss = p.Point.Loss
				}
			}
			if _, err := dpa.Train(t.Context(), students(30), config, options); err != nil {
				t.Fatalf("%s: %v", encoder, err)
			}
			return loss
		}
		want := firstLoss(training.Options{Device: "cpu", Precision: "fp32"})
		torch.AsOnGPU(func() {
			if got := firstLoss(training.Options{Precision: "bf16"}); got == want || math.Abs(got-want) > 0.02*want {
				t.Errorf("%s: the first loss is %g, and in fp32 on the CPU %g", encoder, got, want)
			}
		})
	}
}

func TestAGPUsOperatorsPredictTheSame(t *testing.T) {
	data := students(45)
	for _, encoder := range []string{"performer", "transformer", "bilstm", "mlp"} {
		config := tiny()
		config.Model.Encoder = encoder
		config.Finetune.Blend = new(false)
		native, dir := open(t, train(t, data, config))
		want := predict(t, native, data.Histories...)
		torch.AsOnGPU(func() {
			onLibtorch, err := dpa.Open(dir)
			if err != nil {
				t.Fatal(err)
			}
			defer onLibtorch.Close()
			got := predict(t, onLibtorch, data.Histories...)
			if onLibtorch.Info().Runtime.Kernels != "libtorch" || !same(got, want) {
				t.Errorf("%s: they predict otherwise", encoder)
			}
		})
	}
}
