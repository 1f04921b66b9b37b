package train

import (
	"context"
	"runtime"
	"sync"

	"github.com/edscore-go/edscore/internal/ml/devices"
	"github.com/edscore-go/edscore/internal/ml/schedule"
)

// prefetcher prepares steps ahead of the loop, and hands them over in order.
type prefetcher struct {
	ctx     context.Context
	cancel  context.CancelFunc
	queue   chan chan prepared
	running sync.WaitGroup
}

type prepared struct {
	work Work
	err  error
}

// preparers returns how many steps are prepared at once. A GPU takes a step in less time than one core
// prepares it, and leaves the other cores idle.
func preparers(d devices.Processor) int {
	if d == devices.CPU {
		return 1
	}
	return min(max(1, runtime.GOMAXPROCS(0)-2), 8)
}

// prepareFunc makes the work of a step.
type prepareFunc func(ctx context.Context, step int) (Work, error)

// prefetch prepares the steps from first up to end, so many at a time.
func prefetch(ctx context.Context, workers, first, end int, prepare prepareFunc) *prefetcher {
	p := &prefetcher{queue: make(chan chan prepared, workers+3)}
	p.ctx, p.cancel = context.WithCancel(ctx)
	busy := make(chan struct{}, workers)
	p.running.Go(func() {
		defer close(p.queue)
		for step := first; step < end && p.ctx.Err() == nil; step++ {
			result := make(chan prepared, 1)
			p.queue <- result
			busy <- struct{}{}
			p.running.Go(func() {
				work, err := schedule.Guarded(func() (Work, error) { return prepare(p.ctx, step) })
				result <- prepared{work, err}
				<-busy
			})
		}
	})
	return p
}

// next waits for the next step's work.
func (p *prefetcher) next() (Work, error) {
	var r prepared
	if result, ok := <-p.queue; ok {
		r = <-result
	}
	if err := p.ctx.Err(); err != nil {
		return Work{}, err
	}
	return r.work, r.err
}

// stop returns once nothing is being prepared.
func (p *prefetcher) stop() {
	p.cancel()
	for range p.queue { // the goroutine that fills it may be waiting for room
	}
	p.running.Wait()
}
