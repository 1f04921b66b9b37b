//go:build libtorch

package sciedbert

import (
	"math"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/edscore-go/edscore/internal/ml"
	"github.com/edscore-go/edscore/internal/ml/devices"
	"github.com/edscore-go/edscore/internal/ml/mltest"
	"github.com/edscore-go/edscore/internal/ml/native/kernel"
	"github.com/edscore-go/edscore/internal/ml/nn"
	"github.com/edscore-go/edscore/internal/ml/torch"
	"github.com/edscore-go/edscore/internal/ml/train"
	"github.com/edscore-go/edscore/training"
)

func TestAGPUsOperatorsConvergeOnTheCPU(t *testing.T) {
	want := trainOn(t, training.Options{Device: "cpu", Precision: "fp32"})
	for _, precision := range []string{"fp32", "bf16"} {
		torch.AsOnGPU(
			func() { convergesAlike(t, trainOn(t, training.Options{Device: "cpu", Precision: precision}), want) },
		)
	}
}

func TestAModelMovesBetweenGPUAndCPU(t *testing.T) {
	if torch.GPUs() == 0 {
		t.Skip("there is no GPU")
	}
	results := []*Result{
		trainOn(t, training.Options{Device: "cuda"}),
		trainOn(t, training.Options{Device: "cpu", Precision: "fp32"}),
	}
	convergesAlike(t, results[0], results[1])
	answers := answersOf(generate("", 40, 3))
	for _, result := range results {
		dir := save(t, result)
		onGPU := chances(t, open(t, dir, WithDevice("cuda")), answers...)
		onCPU := chances(t, open(t, dir), answers...)
		if !(floats.Distance(onGPU, onCPU, math.Inf(1)) < 1e-4) {
			t.Errorf("%v on the GPU, %v on the CPU", onGPU, onCPU)
		}
	}
}

// encoderGradients returns those of an MLM loss at some rows, and of the mean states. The two back ends drop the same
// values, except in attention.
func encoderGradients(t *testing.T, p devices.Processor, b *checkpoint) map[string][]float32 {
	t.Helper()
	params := train.NewParams(p, 1)
	defer params.Close()
	config := b.Config
	config.Dropout, config.AttentionDropout = 0.1, 0
	bert := nn.NewBERT(params.Root().Sub("bert").From(b.Weights.Encoder), config, 1)
	head := nn.NewMLMHead(params.Root().Sub("cls"), bert.BERTEmbedding, config, config.Hidden, nil)
	must(t, params.Err())
	ids := make([]int64, 60)
	for i := range ids {
		ids[i] = int64(i * i % config.Vocabulary)
	}
	mltest.Backward(t, params, ml.FP32, func(backend ml.Backend) ml.Tensor {
		pass, seqs := nn.NewPass(backend, true, 3), backend.Pack([]int64{0, 1, 8, 41, 60})
		masked := bert.Forward(pass, pass.Ints(ids), nil, seqs, pass.Ints([]int64{0, 5, 5, 30, 59}))
		pooled := seqs.Mean(bert.Forward(pass, pass.Ints(ids), nil, seqs, nil))
		return head.Forward(masked).CrossEntropy(pass.Ints(ids[1:6])).Sum().Add(pooled.Tanh().Sum())
	})
	gradients := map[string][]float32{}
	for _, param := range params.List {
		gradients[param.Name] = params.Gradient(param.Tensor)
	}
	return gradients
}

func TestEveryArchitectureHasLibtorchsGradients(t *testing.T) {
	compare := func(t *testing.T, dir string) {
		b := load(t, dir)
		want := encoderGradients(t, torch.CPU, b)
		for _, kernels := range kernel.Supported() {
			mltest.SameGradients(t, kernels.Name, encoderGradients(t, devices.WithKernels(kernels), b), want)
		}
	}
	compare(t, tinyBase)
	forEachArchitecture(t, compare)
}
