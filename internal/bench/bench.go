// Package bench times the product's public calls on the work that its PyTorch peers do.
// Batches are prepared inside the timed steps, as in any run.
package bench

import (
	"context"
	"errors"
	"log/slog"
	"math"
	"math/rand/v2"

	"github.com/edscore-go/edscore/internal/ml/devices"
	"github.com/edscore-go/edscore/training"
)

// Settings are those that every benchmark has. One more pass than Passes is run, to warm up.
type Settings struct {
	Device    string `json:"device"`
	Precision string `json:"precision"`
	Batch     int    `json:"batch"`
	Steps     int    `json:"steps"`
	Passes    int    `json:"passes"`
	// Count has the work counted too, which slows it. A CPU then takes a GPU's code path.
	Count bool `json:"count,omitempty"`
	// Logger, which may be nil, is told of a fast operator that failed its check.
	Logger *slog.Logger `json:"-"`
}

// Timing is the median over the passes after the first. Only real positions count.
type Timing struct {
	PerSecond float64 `json:"-"`
	Step      float64 `json:"ms_per_step"`
	Warmup    float64 `json:"warmup_s"`
	// For scoring: the time to open the model, and how long the last pass's calls took.
	Open float64 `json:"open_ms,omitempty"`
	P50  float64 `json:"p50_ms,omitempty"`
	P99  float64 `json:"p99_ms,omitempty"`
	// Work is set if it was counted.
	Work *Work `json:"per_step,omitempty"`
	// PeakGPU is null on a CPU.
	PeakGPU *int64 `json:"peak_gpu_mib"`
	// Kernels is set for scoring.
	Kernels string `json:"kernels,omitempty"`
}

// Work is what a device is given to do.
type Work struct {
	Operators float64 `json:"operators"`
	Uploads   float64 `json:"uploads"`
	Waits     float64 `json:"waits"`
}

// measure calls run, and with Count has its work counted.
func (s Settings) measure(run func() (Timing, error)) (t Timing, err error) {
	processor, err := devices.Find(s.Device)
	if err != nil {
		return t, err
	}
	if s.Count {
		err = counting(func() (err error) {
			t, err = run()
			return err
		})
	} else {
		t, err = run()
		t.Work = nil
	}
	if err != nil {
		return t, err
	}
	devices.WarnOfFailures(processor, s.Logger)
	t.PeakGPU, err = peakMiB(processor)
	return t, err
}

// wait returns once the device has done all that it was given.
func (s Settings) wait() error {
	processor, err := devices.Find(s.Device)
	if err != nil {
		return err
	}
	return waitFor(processor)
}

// totalSteps is the number of a stage's steps that are run. The clock starts after its first.
func (s Settings) totalSteps() int { return 1 + (1+s.Passes)*s.Steps }

// stageSteps is the length of the stage that is timed. It is that of a long run, which logs every hundredth step.
func (s Settings) stageSteps() int { return max(20_000, s.totalSteps()+1) }

// trainFunc is a pipeline's Train, with its data and settings given.
type trainFunc func(context.Context, training.Options) error

// timeTraining times the first stage that train runs, and then cancels it.
func (s Settings) timeTraining(ctx context.Context, train trainFunc) (Timing, error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	var w stopwatch
	var lapErr error
	options := training.Options{Device: s.Device, Precision: s.Precision}
	options.Progress = func(p training.Progress) {
		if ctx.Err() == nil && (p.Step-1)%s.Steps == 0 {
			lapErr = errors.Join(lapErr, w.lap(s.wait, p.Tokens))
		}
		if p.Step == s.totalSteps() {
			cancel()
		}
	}
	err := train(ctx, options)
	if len(w.times) < firstTimedLap+s.Passes || lapErr != nil {
		return Timing{}, errors.Join(errors.New("the benchmark did not finish"), lapErr, err)
	}
	t := w.timing(s.Steps)
	t.Work = w.work(s.Steps)
	return t, nil
}

// logNormal draws a length with the given median, inside limits.
func logNormal(rng *rand.Rand, median, sigma float64, least, most int) int {
	return min(max(int(math.Round(median*math.Exp(sigma*rng.NormFloat64()))), least), most)
}
