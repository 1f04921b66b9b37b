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

	"github.com/edscore-go/edscore/training"
)

// Settings are those that every benchmark has. One more pass than Passes is run, to warm up.
type Settings struct {
	Device    string `json:"device"`
	Precision string `json:"precision"`
	Batch     int    `json:"batch"`
	Steps     int    `json:"steps"`
	Passes    int    `json:"passes"`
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
}

// stopwatch holds the time and the count of positions at the start, and at the end of each pass.
type stopwatch struct {
	times  []time.Time
	counts []int64
}

func (w *stopwatch) lap(count int64) {
	w.times, w.counts = append(w.times, time.Now()), append(w.counts, count)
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

// totalSteps is the least length of a stage that is to be timed. The clock starts after its first step.
func (s Settings) totalSteps() int { return 1 + (1+s.Passes)*s.Steps }

// timeTraining times the first stage that train runs, and then cancels it.
func (s Settings) timeTraining(ctx context.Context, train func(context.Context, training.Options) error) (Timing, error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	var w stopwatch
	err := train(ctx, training.Options{Device: s.Device, Precision: s.Precision, Progress: func(p training.Progress) {
		if ctx.Err() == nil && (p.Step-1)%s.Steps == 0 {
			w.lap(p.Tokens)
		}
		if p.Step == s.totalSteps() {
			cancel()
		}
	}})
	if len(w.times) < 2+s.Passes {
		return Timing{}, errors.Join(errors.New("the benchmark did not finish"), err)
	}
	return w.timing(s.Steps), nil
}

// logNormal draws a length with the given median, inside limits.
func logNormal(rng *rand.Rand, median, sigma float64, least, most int) int {
	return min(max(int(math.Round(median*math.Exp(sigma*rng.NormFloat64()))), least), most)
}
