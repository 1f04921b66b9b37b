package torch

import (
	"cmp"
	"context"
	"runtime"
	"sync"

	"github.com/edscore-go/edscore/internal/ml"
	"github.com/edscore-go/edscore/internal/panics"
)

// Pool implements [ml.Device] on a fixed number of locked threads. Every thread that calls libtorch gets
// worker threads and scratch memory of its own, so their number must not grow with the number of callers.
type Pool struct {
	store     Weights
	precision ml.Precision
	size      int
	jobs      chan func()
	closed    chan struct{}
	closing   sync.Once
	workers   sync.WaitGroup
}

// NewDevice starts a thread for each worker. By default, they and libtorch's own fill the cores.
func (d Device) NewDevice(o ml.Options) ml.Device {
	d.SelfCheck()
	p := &Pool{
		store:     Weights{Device: d},
		precision: o.Precision,
		size:      cmp.Or(o.Workers, max(1, runtime.GOMAXPROCS(0)/threads())),
		jobs:      make(chan func()),
		closed:    make(chan struct{}),
	}
	for range p.size {
		p.workers.Go(func() {
			runtime.LockOSThread() // for good: the thread ends with the goroutine
			for {
				select {
				case job := <-p.jobs:
					job()
				case <-p.closed:
					return
				}
			}
		})
	}
	return p
}

// Do implements [ml.Runner].
func (p *Pool) Do(ctx context.Context, f func(ml.Backend)) error {
	done := make(chan error, 1)
	job := func() {
		done <- p.store.Device.predict(ctx, func(b ml.Backend) {
			WithBFloat16(p.precision == ml.BF16, func() { f(b) })
		})
	}
	select {
	case p.jobs <- job:
		return <-done
	case <-ctx.Done():
		return ctx.Err()
	case <-p.closed:
		return ml.ErrClosed
	}
}

// must runs f on one of the threads, and fails as f does.
func (p *Pool) must(f func()) {
	if err := p.Do(context.Background(), func(ml.Backend) { f() }); err != nil {
		panics.Fail("%w", err)
	}
}

// Workers implements [ml.Runner].
func (p *Pool) Workers() int { return p.size }

// PartSize implements [ml.Runner].
func (p *Pool) PartSize(perGiB int) (size int) {
	p.must(func() { size = p.store.Device.PartSize(perGiB) })
	return size
}

// Blank implements [ml.Store].
func (p *Pool) Blank(count int) []float32 { return p.store.Blank(count) }

// Weight implements [ml.Store].
func (p *Pool) Weight(values []float32, shape []int, _ bool) (weight ml.Tensor) {
	p.must(func() { weight = p.store.Weight(values, shape, false) })
	return weight
}

// LSTM implements [ml.Store].
func (p *Pool) LSTM(w ml.LSTMWeights, precision ml.Precision) ml.LSTM {
	return p.store.LSTM(w, precision)
}

// Linear implements [ml.Store]. It keeps the weights only in the given precision.
func (p *Pool) Linear(weight, bias ml.Tensor, precision ml.Precision) ml.Linear {
	w, b := Of(weight), Of(bias)
	s := &p.store
	layer := func(x Tensor) (y Tensor) {
		WithBFloat16(false, func() { y = x.Float().Linear(w, b) })
		return y
	}
	p.must(func() {
		switch precision {
		case ml.BF16:
			w16, b16 := s.keep(w.BFloat16), s.keep(b.BFloat16)
			s.release(w)
			layer = func(x Tensor) Tensor { return x.BFloat16().Linear(w16, b16) }
		case ml.Int8:
			levels, steps := w.levels()
			levels, steps = s.keep(levels.Detach), s.keep(steps.Detach)
			s.release(w)
			layer = func(x Tensor) Tensor { return x.linearInt8(levels, steps, b) }
		}
	})
	return linear(layer)
}

// Precision implements [ml.Device].
func (p *Pool) Precision() ml.Precision { return p.precision }

// Runtime implements [ml.Device].
func (p *Pool) Runtime() ml.Runtime {
	return ml.Runtime{
		Device:    p.store.Device.String(),
		Precision: p.precision.String(),
		Kernels:   "libtorch",
		Threads:   p.size * threads(),
	}
}

// Close implements [ml.Device].
func (p *Pool) Close() {
	p.closing.Do(func() {
		close(p.closed)
		p.workers.Wait()
		p.store.Free()
	})
}

// predict runs f on the calling goroutine, without gradients.
func (d Device) predict(ctx context.Context, f func(ml.Backend)) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	return Do(func() error {
		WithGrad(false, func() { f(&Backend{Device: d}) })
		return nil
	})
}
