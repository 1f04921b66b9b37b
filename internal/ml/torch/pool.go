package torch

import (
	"context"
	"errors"
	"runtime"
	"sync"
)

// ErrClosed is the error of a call on a pool, or its model, after Close.
var ErrClosed = errors.New("the model is closed")

// Pool runs inference on a fixed number of locked threads. Every thread that calls
// libtorch gets worker threads and scratch memory of its own, so their number
// must not grow with the number of callers.
type Pool struct {
	jobs    chan func()
	closed  chan struct{}
	once    sync.Once
	workers sync.WaitGroup
}

// Workers returns the size of a pool that fills the cores, with libtorch's own threads.
func Workers() int { return max(1, runtime.GOMAXPROCS(0)/Threads()) }

// NewPool starts n threads.
func NewPool(n int) *Pool {
	p := &Pool{jobs: make(chan func()), closed: make(chan struct{})}
	for range n {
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

// Do waits for a free thread, then runs f on it in a scope without gradients.
func (p *Pool) Do(ctx context.Context, f func() error) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	done := make(chan error, 1)
	job := func() {
		done <- Do(func() (err error) {
			WithGrad(false, func() { err = f() })
			return err
		})
	}
	select {
	case p.jobs <- job:
		return <-done
	case <-ctx.Done():
		return ctx.Err()
	case <-p.closed:
		return ErrClosed
	}
}

// Close waits for the calls in progress, and then runs release, once however often it is called.
func (p *Pool) Close(release func()) {
	p.once.Do(func() {
		close(p.closed)
		p.workers.Wait()
		release()
	})
}
