//go:build cgo

package dpa_test

import (
	"math"
	"testing"

	"github.com/edscore-go/edscore/dpa"
	"github.com/edscore-go/edscore/internal/ml/torch"
	"github.com/edscore-go/edscore/pretrain"
	"github.com/edscore-go/edscore/training"
)

// trainOn learns enough that a broken device or precision would show.
func trainOn(t *testing.T, options training.Options) *dpa.Result {
	t.Helper()
	config := tiny()
	config.Model.Dropout = new(0.0)
	config.Model.Recompute = true // devices draw different masks
	config.Pretrain = append(config.Pretrain, training.Stage{
		Objective:    pretrain.AE{},
		Steps:        60,
		Batch:        8,
		LearningRate: 0.02,
	})
	result, err := dpa.Train(t.Context(), students(120), config, options)
	if err != nil {
		t.Fatal(err)
	}
	return result
}

func convergesAlike(t *testing.T, got, want *dpa.Result) {
	t.Helper()
	g, w := got.Stages[1], want.Stages[1]
	if g.After == w.After || math.Abs(g.After-w.After) > 0.05*(w.Before-w.After) {
		t.Errorf("the held-out loss went from %g to %g, and on the CPU in fp32 from %g to %g",
			g.Before, g.After, w.Before, w.After)
	}
}

func TestBFloat16Converges(t *testing.T) {
	want := trainOn(t, training.Options{Device: "cpu", Precision: "fp32"})
	convergesAlike(t, trainOn(t, training.Options{Precision: "bf16"}), want)
}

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
