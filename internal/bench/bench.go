// Package bench times the product's public calls on the work that its PyTorch peers do.
// Batches are prepared inside the timed steps, as in any run.
package bench

import (
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/edscore-go/edscore/internal/ml/torch"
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
}

// Work is the mean of [torch.Counts] over the steps.
type Work struct {
	Operators float64 `json:"operators"`
	Uploads   float64 `json:"uploads"`
	Waits     float64 `json:"waits"`
}

// measure calls run, and with Count has its work counted.
func (s Settings) measure(run func() (Timing, error)) (t Timing, err error) {
	if !s.Count {
		t, err = run()
		t.Work = nil
		return t, err
	}
	torch.AsOnGPU(func() { torch.Counting(func() { t, err = run() }) })
	return t, err
}

// stopwatch holds the time and the count of positions at the start, and at the end of each pass.
type stopwatch struct {
	times  []time.Time
	counts []int64
	// passes has the work of each pass, and since the totals at the last lap.
	passes []torch.Counts
	since  torch.Counts
}

// lap first waits for the device, as the peers do. That wait is no part of a pass's work.
func (w *stopwatch) lap(device torch.Device, count int64) error {
	now := torch.Counted()
	w.passes = append(w.passes, torch.Counts{
		Operators: now.Operators - w.since.Operators,
		Uploads:   now.Uploads - w.since.Uploads,
		Waits:     now.Waits - w.since.Waits,
	})
	err := device.Wait()
	w.times, w.counts, w.since = append(w.times, time.Now()), append(w.counts, count), torch.Counted()
	return err
}

// work returns the mean for a step, over the passes after the first.
func (w *stopwatch) work(steps int) *Work {
	var total torch.Counts
	for _, pass := range w.passes[2:] {
		total.Operators += pass.Operators
		total.Uploads += pass.Uploads
		total.Waits += pass.Waits
	}
	n := float64(steps * len(w.passes[2:]))
	return &Work{float64(total.Operators) / n, float64(total.Uploads) / n, float64(total.Waits) / n}
}

func (w *stopwatch) timing(steps int) Timing {
	var seconds, rates []float64
	for i := 2; i < len(w.times); i++ {
		s := w.times[i].Sub(w.times[i-1]).Seconds()
		seconds, rates = append(seconds, s), append(rates, float64(w.counts[i]-w.counts[i-1])/s)
	}
	return Timing{
		PerSecond: math.Round(median(rates)), Step: math.Round(1e5*median(seconds)/float64(steps)) / 100,
		Warmup: math.Round(10*w.times[1].Sub(w.times[0]).Seconds()) / 10,
	}
}

func median(values []float64) float64 {
	slices.Sort(values)
	return (values[(len(values)-1)/2] + values[len(values)/2]) / 2
}

// totalSteps is the number of a stage's steps that are run. The clock starts after its first.
func (s Settings) totalSteps() int { return 1 + (1+s.Passes)*s.Steps }

// stageSteps is the length of the stage that is timed. It is that of a long run, which logs every hundredth step.
func (s Settings) stageSteps() int { return max(20_000, s.totalSteps()+1) }

// timeTraining times the first stage that train runs, and then cancels it.
func (s Settings) timeTraining(ctx context.Context, train func(context.Context, training.Options) error) (Timing, error) {
	device, err := torch.ParseDevice(s.Device)
	if err != nil {
		return Timing{}, err
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	var w stopwatch
	var lapErr error
	err = train(ctx, training.Options{Device: s.Device, Precision: s.Precision, Progress: func(p training.Progress) {
		if ctx.Err() == nil && (p.Step-1)%s.Steps == 0 {
			lapErr = errors.Join(lapErr, w.lap(device, p.Tokens))
		}
		if p.Step == s.totalSteps() {
			cancel()
		}
	}})
	if len(w.times) < 2+s.Passes || lapErr != nil {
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
