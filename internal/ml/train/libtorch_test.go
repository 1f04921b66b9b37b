//go:build libtorch

package train

import (
	"fmt"
	"math"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/edscore-go/edscore/internal/ml"
	"github.com/edscore-go/edscore/internal/ml/devices"
	"github.com/edscore-go/edscore/internal/ml/mltest"
	"github.com/edscore-go/edscore/internal/ml/native/kernel"
	"github.com/edscore-go/edscore/internal/ml/nn"
	"github.com/edscore-go/edscore/internal/ml/torch"
	"github.com/edscore-go/edscore/pretrain"
	"github.com/edscore-go/edscore/training"
)

func TestTheLossIsReadOnlyWhenLoggedAndDivergenceStillHasItsStep(t *testing.T) {
	var waitedAt []int
	var waits int64
	r := &regression{
		steps: 2000, // which logs every tenth
		beforePart: func(_ ml.Backend, step, _ int) float64 {
			if step == 34 {
				return math.NaN()
			}
			return 1
		},
		progress: func(p training.Progress) {
			now := torch.Counted().Waits
			if p.Step > 1 && now > waits {
				waitedAt = append(waitedAt, p.Step)
			}
			waits = now
		},
	}
	var err error
	torch.AsOnGPU(func() { torch.Counting(func() { _, err = r.run(t.Context()) }) })
	if !slices.Equal(waitedAt, []int{10, 20, 30}) {
		t.Errorf("it waited at the steps %v", waitedAt)
	}
	if err == nil || !strings.Contains(err.Error(), "line, step 34: training diverged") {
		t.Errorf("got %v", err)
	}
}

func TestPartsAreHalvedOnAGPUsPath(t *testing.T) {
	torch.AsOnGPU(func() { TestPartsAreHalvedWhenMemoryRunsOut(t) })
}

func TestLibtorchsAdamMatchesPyTorch(t *testing.T) {
	torch.AsOnGPU(func() { TestAdamAndNoamMatchPyTorch(t) })
}

func TestEveryObjectiveHasLibtorchsGradients(t *testing.T) {
	all := []string{pretrain.Response, pretrain.ElapsedTime}
	objectives := []pretrain.Objective{
		pretrain.DPA{Mask: all},
		pretrain.AM{Mask: all},
		pretrain.AE{},
		causal{pretrain.AE{}},
	}
	for _, encoder := range []string{nn.EncoderPerformer, nn.EncoderTransformer, nn.EncoderBiLSTM, nn.EncoderMLP} {
		for _, objective := range objectives {
			if _, isCausal := objective.(causal); isCausal &&
				(encoder == nn.EncoderBiLSTM || encoder == nn.EncoderMLP) {
				continue // these read a whole history
			}
			want := stepGradients(t, torch.CPU, encoder, objective, 1)
			for _, kernels := range kernel.Supported() {
				got := stepGradients(t, devices.WithKernels(kernels), encoder, objective, 1)
				mltest.SameGradients(
					t,
					fmt.Sprintf("%s, %T, %s", encoder, objective, kernels.Name),
					valuesOf(got),
					valuesOf(want),
				)
			}
		}
	}
}

func valuesOf(arrays nn.Arrays) map[string][]float32 {
	values := map[string][]float32{}
	for name, array := range arrays {
		values[name] = array.Data
	}
	return values
}

// The two back ends drop the same values here, so the run ends as one that stayed on either.
func TestACheckpointMovesBetweenTheBackEnds(t *testing.T) {
	want, err := (&toy{}).run()
	if err != nil {
		t.Fatal(err)
	}
	y := &toy{dir: t.TempDir(), stopAt: 15}
	_, _ = y.run()
	y.stopAt = 30
	torch.Plainly(func() { _, _ = y.run() })
	if !strings.Contains(y.log.String(), "resuming toy at step 15") {
		t.Errorf("on libtorch the log is:\n%s", &y.log)
	}
	y.stopAt = 0
	got, err := y.run()
	if err != nil || !strings.Contains(y.log.String(), "resuming toy at step 30") || reflect.DeepEqual(got, want) {
		t.Fatalf("back again: %v\n%s", err, &y.log)
	}
	for name, array := range want {
		mltest.Near(t, name, got[name].Data, array.Data)
	}
}
