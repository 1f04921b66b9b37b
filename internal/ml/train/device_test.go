package train

import (
	"bytes"
	"context"
	"errors"
	"log/slog"
	"slices"
	"strings"
	"testing"

	"github.com/edscore-go/edscore/internal/ml"
	"github.com/edscore-go/edscore/internal/ml/mltest"
	"github.com/edscore-go/edscore/internal/ml/nn"
	"github.com/edscore-go/edscore/training"
)

// regression fits a line to 400 rows, on the best device. Each row is a sequence of one position.
type regression struct {
	steps int
	// beforePart is called with each part's step and its number of rows, and may scale its loss.
	beforePart func(b ml.Backend, step, rows int) float64
	progress   func(training.Progress)
	log        bytes.Buffer
}

// soleHead is the Heads of a job with one loss.
var soleHead = []Head{{Name: "error", Weight: 1}}

func (r *regression) run(ctx context.Context) (weights nn.Arrays, err error) {
	const rows = 400
	options := training.Options{
		Precision: training.PrecisionFP32,
		Progress:  r.progress,
		Logger:    slog.New(slog.NewTextHandler(&r.log, nil)),
	}
	err = With(options, func(s *Session) error {
		params := NewParams(s.Device, 1)
		defer params.Close()
		layer := nn.NewLinear(params.Root(), 3, 1)
		x := uniform(1, rows*3)
		prepare := func(_ context.Context, step, partSize int) (Work, error) {
			work := Work{Tokens: rows}
			// The first part is small, so that it has left gradients by the time that a later one fails.
			for _, chunk := range ml.Chunks(rows, partSize, func(i int) int { return 1 + partSize*max(0, 1-i) }) {
				work.Parts = append(work.Parts, func(pass *nn.Pass) []Loss {
					n := chunk[1] - chunk[0]
					outputs := layer.Forward(pass.Floats(x[3*chunk[0]:3*chunk[1]], n, 3))
					loss := SquaredError(outputs, pass.Full(1, n, 1)).Sum()
					return []Loss{{
						Value:    loss.Scale(r.beforePart(pass, step+1, n)),
						Accuracy: BinaryAccuracy(outputs, slices.Repeat([]float32{1}, n)),
					}}
				})
			}
			return work, nil
		}
		weights, err = s.Run(ctx, Job{
			Name:         "line",
			Key:          "line",
			Params:       params,
			Steps:        r.steps,
			Heads:        soleHead,
			TokensPerGiB: rows,
			Prepare:      prepare,
			// With so large an epsilon, a step is in proportion to the gradient.
			Optimizer: Optimizer{Adam: ml.Adam{Beta1: 0.9, Beta2: 0.98, Epsilon: 100}, Rate: Noam(0.1, 1)},
		})
		return err
	})
	return weights, err
}

// roomFor runs out of memory, from the third step on, in a part of more than so many rows.
func roomFor(most int) func(ml.Backend, int, int) float64 {
	return func(b ml.Backend, step, rows int) float64 {
		if step >= 3 && rows > most {
			b.Full(0, 1<<25, 1<<25)
		}
		return 1
	}
}

func TestPartsAreHalvedWhenMemoryRunsOut(t *testing.T) {
	want, err := (&regression{steps: 6, beforePart: roomFor(400)}).run(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	tight := &regression{steps: 6, beforePart: roomFor(120)}
	got, err := tight.run(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	for name, array := range want {
		mltest.Near(t, name, got[name].Data, array.Data)
	}
	log := tight.log.String()
	if strings.Count(log, "ran out of memory") != 2 || !strings.Contains(log, "100 positions at a time") {
		t.Errorf("the log is:\n%s", log)
	}
	_, err = (&regression{steps: 6, beforePart: roomFor(0)}).run(t.Context())
	if !errors.Is(err, ml.ErrOutOfMemory) {
		t.Errorf("with no room at all: %v", err)
	}
}

func TestARunResumesAtThePrecisionThatItBeganWith(t *testing.T) {
	for _, began := range []string{"fp32", "bf16"} {
		want, err := (&toy{precision: began}).run()
		if err != nil {
			t.Fatal(err)
		}
		y := &toy{dir: t.TempDir(), precision: began, stopAt: 20}
		_, _ = y.run()
		y.precision, y.stopAt = "auto", 0
		got, err := y.run()
		if err != nil || !strings.Contains(y.log.String(), "resuming toy at step 20") {
			t.Fatalf("%s: %v\n%s", began, err, &y.log)
		}
		for name, array := range want {
			if !slices.Equal(got[name].Data, array.Data) {
				t.Errorf("%s: %s differs from that of a run left alone", began, name)
			}
		}
	}
}

func TestStepsPreparedAtOnceComeInOrder(t *testing.T) {
	const workers = 4
	// The first steps each end only after the one that follows them.
	ended := []chan struct{}{make(chan struct{}), make(chan struct{}), make(chan struct{}), make(chan struct{})}
	ahead := prefetch(t.Context(), workers, 0, 30, func(_ context.Context, step int) (Work, error) {
		if step < workers-1 {
			<-ended[step+1]
		}
		if step < workers {
			close(ended[step])
		}
		if step == 20 {
			panic("in an objective")
		}
		return Work{Tokens: step}, nil
	})
	defer ahead.stop()
	for step := range 20 {
		work, err := ahead.next()
		if err != nil || work.Tokens != step {
			t.Fatalf("step %d: got %d, %v", step, work.Tokens, err)
		}
	}
	if _, err := ahead.next(); err == nil || !strings.Contains(err.Error(), "in an objective") {
		t.Errorf("got %v", err)
	}
}
