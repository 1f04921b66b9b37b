package train

import (
	"context"
	"encoding/json"
	"math"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/edscore-go/edscore/internal/ml"
	"github.com/edscore-go/edscore/internal/ml/devices"
	"github.com/edscore-go/edscore/internal/ml/devices/devicetest"
	"github.com/edscore-go/edscore/internal/ml/mltest"
	"github.com/edscore-go/edscore/internal/ml/nn"
	"github.com/edscore-go/edscore/training"
)

// The job has one weight, which a tiny learning rate leaves at 1. In step s its first head's loss is 2·s times the
// weight, from two parts. The second head has a loss of 5 in step 2, which is not logged, and in step 6, which is.
func TestMetricsMatchAClosedForm(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	var got []training.Metrics
	options := training.Options{Precision: training.PrecisionFP32, Progress: func(p training.Progress) {
		if p.Metrics != nil {
			got = append(got, *p.Metrics)
		}
		if p.Step == 9 {
			cancel()
		}
	}}
	began := time.Now()
	_ = With(options, func(s *Session) error {
		params := NewParams(s.Device, 1)
		defer params.Close()
		weight := params.Root().Weight("w", nn.Constant(1), 1)
		prepare := func(_ context.Context, index, _ int) (Work, error) {
			step := index + 1
			accuracy := func() Tally { return Tally{Right: step, Targets: 10} }
			part := func(head int, factor float64) Part {
				return func(pass *nn.Pass) []Loss {
					return []Loss{{Head: head, Value: pass.Full(factor, 1, 1).Mul(weight), Accuracy: accuracy}}
				}
			}
			work := Work{Parts: []Part{part(0, float64(step)), part(0, float64(step))}}
			if step == 2 || step == 6 {
				work.Parts = append(work.Parts, part(1, 5))
			}
			return work, nil
		}
		_, err := s.Run(ctx, Job{
			Params:  params,
			Steps:   600, // which logs every third
			Heads:   []Head{{Name: "often", Weight: 2}, {Name: "seldom", Weight: 0.5}},
			Prepare: prepare,
			Optimizer: Optimizer{
				Adam: ml.Adam{Beta1: 0.9, Beta2: 0.98, Epsilon: 1e-9, Clip: 1},
				Rate: func(step int) float64 { return 1e-12 * float64(step) },
			},
		})
		return err
	})

	want := []training.Metrics{
		{LearningRate: 3e-12, GradientNorm: (2 + 9 + 6) / 3.0, Heads: []training.HeadMetrics{
			{Name: "often", Loss: 2, Weight: 2, Accuracy: new(0.3)},
			{Name: "seldom", Loss: 10, Weight: 0.5},
		}},
		{LearningRate: 6e-12, GradientNorm: (8 + 10 + 17) / 3.0, Heads: []training.HeadMetrics{
			{Name: "often", Loss: 5, Weight: 2, Accuracy: new(0.6)},
			{Name: "seldom", Loss: 10, Weight: 0.5, Accuracy: new(0.6)},
		}},
		{LearningRate: 9e-12, GradientNorm: 16, Heads: []training.HeadMetrics{
			{Name: "often", Loss: 8, Weight: 2, Accuracy: new(0.9)},
		}},
	}
	times := cmpopts.IgnoreFields(training.Metrics{}, "Time", "Seconds")
	if diff := cmp.Diff(want, got, times, cmpopts.EquateApprox(1e-6, 0)); diff != "" {
		t.Fatal(diff)
	}
	if logged := got[2].Time; logged.Before(began.Truncate(time.Second)) || logged.After(time.Now()) {
		t.Errorf("the last point was logged at %v, in a run that began at %v", logged, began)
	}
}

// onEveryBackend runs f without gradients.
func onEveryBackend(t *testing.T, f func(*testing.T, ml.Backend)) {
	devicetest.OnEveryPath(t, "", func(t *testing.T, p devices.Processor) {
		device := p.NewDevice(ml.Options{})
		defer device.Close()
		mltest.Do(t, device, func(b ml.Backend) { f(t, b) })
	})
}

func TestAccuracies(t *testing.T) {
	onEveryBackend(t, func(t *testing.T, b ml.Backend) {
		logits := b.Floats([]float32{2, 1, -1, 3, 0, -4}, 3, 2)
		if got := ClassAccuracy(logits, []int64{0, 0, 0})(); got != (Tally{Right: 2, Targets: 3}) {
			t.Errorf("classes: %v", got)
		}
		// A logit of zero takes no side, so it is wrong.
		truth := []float64{1, 0.2, 0, 0.5, 1, math.NaN()}
		if got := BinaryAccuracy(logits, truth)(); got != (Tally{Right: 2, Targets: 4}) {
			t.Errorf("binary: %v", got)
		}
	})
}

func TestALossIsExactForAClassThatIsAllButImpossible(t *testing.T) {
	onEveryBackend(t, func(t *testing.T, b ml.Backend) {
		logits := b.Floats([]float32{100, -100, 0, 0}, 2, 2)
		mltest.Near(t, "losses", logits.CrossEntropy(b.Ints([]int64{1, 1})).Values(), []float32{200, math.Ln2})
		mltest.Near(t, "logarithms", logits.LogSoftmax().Values(), []float32{0, -200, -math.Ln2, -math.Ln2})
	})
}

func TestAStateOfTheFirstReleaseIsReadWhole(t *testing.T) {
	const stored = `{"Step":5,"Tokens":[40],"Done":false,"Updates":[5],` +
		`"Curve":[{"step":3,"loss":1.5,"validation":2}],"LossSum":2.25,"Idle":1,"BestError":2,"Stale":0}`
	var s state
	if err := json.Unmarshal([]byte(stored), &s); err != nil {
		t.Fatal(err)
	}
	if again, _ := json.Marshal(s); string(again) != stored {
		t.Errorf("it is written back as %s", again)
	}
	if p := s.Curve[0].progress(); p.Point.Loss != 1.5 || p.Metrics != nil {
		t.Errorf("its point is replayed as %+v", p)
	}
}
