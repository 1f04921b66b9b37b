package bench

import (
	"math"
	"time"

	"gonum.org/v1/gonum/floats/scalar"

	"github.com/edscore-go/edscore/internal/eval/stats"
)

// stopwatch takes a lap at the start and at the end of each pass. The first pass only warms up.
type stopwatch struct {
	times []time.Time
	// counts has the number of positions up to each lap.
	counts []int64
	// passes has the work since the lap before, and since has the totals at the last lap.
	passes []Work
	since  Work
}

// firstTimedLap is the lap that ends the first pass after the warm-up.
const firstTimedLap = 2

// lap first waits for the device, as the peers do. That wait is no part of a pass's work.
func (w *stopwatch) lap(wait func() error, count int64) error {
	now := counted()
	w.passes = append(w.passes, Work{
		Operators: now.Operators - w.since.Operators,
		Uploads:   now.Uploads - w.since.Uploads,
		Waits:     now.Waits - w.since.Waits,
	})
	err := wait()
	w.times = append(w.times, time.Now())
	w.counts = append(w.counts, count)
	w.since = counted()
	return err
}

// work returns the mean for a step, over the timed passes.
func (w *stopwatch) work(steps int) *Work {
	timed := w.passes[firstTimedLap:]
	var total Work
	for _, pass := range timed {
		total.Operators += pass.Operators
		total.Uploads += pass.Uploads
		total.Waits += pass.Waits
	}
	n := float64(steps * len(timed))
	return &Work{Operators: total.Operators / n, Uploads: total.Uploads / n, Waits: total.Waits / n}
}

// timing returns the medians over the timed passes.
func (w *stopwatch) timing(steps int) Timing {
	var milliseconds, rates []float64
	for lap := firstTimedLap; lap < len(w.times); lap++ {
		seconds := w.times[lap].Sub(w.times[lap-1]).Seconds()
		positions := w.counts[lap] - w.counts[lap-1]
		milliseconds = append(milliseconds, 1000*seconds/float64(steps))
		rates = append(rates, float64(positions)/seconds)
	}
	warmup := w.times[1].Sub(w.times[0])
	return Timing{
		PerSecond: math.Round(stats.Median(rates)),
		Step:      scalar.Round(stats.Median(milliseconds), 2),
		Warmup:    scalar.Round(warmup.Seconds(), 1),
	}
}
