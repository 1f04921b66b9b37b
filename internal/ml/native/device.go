// Package native is the operations of package ml in Go and assembly.
//
// A row's result depends only on its own sequence: not on the rest of the batch, and not on the number of threads.
package native

import (
	"cmp"
	"context"
	"runtime"
	"sync"

	"github.com/edscore-go/edscore/internal/ml"
	"github.com/edscore-go/edscore/internal/ml/native/kernel"
)

// Device predicts on the CPU, with a budget of threads.
type Device struct {
	*store
	precision ml.Precision
	// Each call in progress holds a place in workers and one in threads. Its helpers hold places in threads alone.
	workers, threads *threads
	spares           spares
	closed           chan struct{}
	closing          sync.Once
}

// New returns a device with the given kernels. By default it has as many threads as GOMAXPROCS, and a worker for each.
func New(kernels *kernel.Set, o ml.Options) *Device {
	threads := cmp.Or(o.Threads, runtime.GOMAXPROCS(0))
	return &Device{
		store:     &store{kernels: kernels, packers: threads, mappings: mappings{}},
		precision: o.Precision,
		workers:   newThreads(min(cmp.Or(o.Workers, threads), threads)),
		threads:   newThreads(threads),
		closed:    make(chan struct{}),
	}
}

// Do implements [ml.Runner].
func (d *Device) Do(ctx context.Context, f func(ml.Backend)) error {
	if err := d.workers.take(ctx, d.closed); err != nil {
		return err
	}
	defer d.workers.release()
	if err := d.threads.take(ctx, d.closed); err != nil {
		return err
	}
	defer d.threads.release()
	select {
	case <-d.closed:
		return ml.ErrClosed
	default:
	}

	b := d.spares.take()
	if b == nil {
		b = newBackend(d.kernels, d.threads)
	}
	defer d.spares.put(b)
	return b.call(func() { f(b) })
}

// Workers implements [ml.Runner].
func (d *Device) Workers() int { return d.workers.count() }

// partRows is enough rows to pay for reading the weights, and few enough to stay in the caches.
const partRows = 288

// PartSize implements [ml.Runner].
func (d *Device) PartSize(int) int { return partRows }

// Precision implements [ml.Device].
func (d *Device) Precision() ml.Precision { return d.precision }

// Runtime implements [ml.Device].
func (d *Device) Runtime() ml.Runtime {
	return ml.Runtime{
		Device:    "cpu",
		Precision: d.precision.String(),
		Kernels:   d.kernels.Name,
		Threads:   d.threads.count(),
	}
}

// Close implements [ml.Device].
func (d *Device) Close() {
	d.closing.Do(func() {
		close(d.closed)
		for range d.threads.count() {
			d.threads.places <- struct{}{}
		}
		d.spares.free()
		d.freeAll()
	})
}
