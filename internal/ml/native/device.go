// Package native is the operations of package ml in Go and assembly, forward only.
//
// A row's result depends only on its own sequence: not on the rest of the batch, and not on the number of threads.
package native

import (
	"cmp"
	"context"
	"errors"
	"runtime"
	"sync"

	"github.com/edscore-go/edscore/internal/ml"
	"github.com/edscore-go/edscore/internal/ml/native/kernel"
	"github.com/edscore-go/edscore/internal/panics"
)

// Device is the CPU, with a budget of threads.
type Device struct {
	*store
	precision ml.Precision
	// Each call in progress holds a place in workers and one in threads. Its helpers hold places in threads alone.
	workers, threads chan struct{}
	spares           spares
	closed           chan struct{}
	closing          sync.Once
}

// Open returns a device with the processor's fastest kernels.
func Open(o ml.Options) (ml.Device, error) {
	if o.Precision == ml.BF16 {
		return nil, errors.New("precision bf16 is meant for a GPU, and needs libtorch; use fp32 or int8")
	}
	return New(kernel.Best(), o), nil
}

// New returns a device with the given kernels. By default it has as many threads as GOMAXPROCS, and a worker for each.
func New(kernels *kernel.Set, o ml.Options) *Device {
	threads := cmp.Or(o.Threads, runtime.GOMAXPROCS(0))
	return &Device{
		store:     &store{kernels: kernels, packers: threads, mappings: mappings{}},
		precision: o.Precision,
		workers:   make(chan struct{}, min(cmp.Or(o.Workers, threads), threads)),
		threads:   make(chan struct{}, threads),
		closed:    make(chan struct{}),
	}
}

// Do implements [ml.Runner].
func (d *Device) Do(ctx context.Context, f func(ml.Backend)) error {
	if err := d.take(ctx, d.workers); err != nil {
		return err
	}
	defer func() { <-d.workers }()
	if err := d.take(ctx, d.threads); err != nil {
		return err
	}
	defer func() { <-d.threads }()
	select {
	case <-d.closed:
		return ml.ErrClosed
	default:
	}

	b := d.spares.take()
	if b == nil {
		b = &backend{kernels: d.kernels, threads: d.threads, arena: arena{mapped: mappings{}}}
	}
	defer d.spares.put(b)
	return panics.Catch(func() error {
		f(b)
		return nil
	})
}

// take waits for a place. Callers get places in the order in which they came.
func (d *Device) take(ctx context.Context, places chan<- struct{}) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	select {
	case places <- struct{}{}:
		return nil
	case <-d.closed:
		return ml.ErrClosed
	case <-ctx.Done():
		return ctx.Err()
	}
}

// Workers implements [ml.Runner].
func (d *Device) Workers() int { return cap(d.workers) }

// partRows is enough rows to pay for reading the weights, and few enough to stay in the caches.
const partRows = 288

// PartSize implements [ml.Runner].
func (d *Device) PartSize(int) int { return partRows }

// Precision implements [ml.Device].
func (d *Device) Precision() ml.Precision { return d.precision }

// Runtime implements [ml.Device].
func (d *Device) Runtime() ml.Runtime {
	return ml.Runtime{Device: "cpu", Precision: d.precision.String(), Kernels: d.kernels.Name, Threads: cap(d.threads)}
}

// Close implements [ml.Device].
func (d *Device) Close() {
	d.closing.Do(func() {
		close(d.closed)
		for range cap(d.threads) {
			d.threads <- struct{}{}
		}
		d.spares.free()
		d.freeAllBut(nil)
	})
}
